"""Finding what the reader quotes. A ruling whose grounds are not in the text deserves no trust."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice

from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.reader.task import Misread

_ESCAPE_OR_CHARACTER = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]|.", re.DOTALL)
_ELLIPSIS = re.compile(r"\.{3}|…")
_INSIDE_A_WORD = re.compile(r"(?<=\w)\w")
_MOST_PLACES = 1_000


def find_quote(quote: str, text: str, *, last: bool = False) -> Span | None:
    """Where it stands. In copying, models drop emphasis, straighten quotes and undo JSON escapes."""
    if not (quote := quote.strip()):
        return None
    exact = [found.span() for found in re.finditer(re.escape(quote), text)]
    # "No" is not to be found in "know", if it also stands by itself.
    if not (spans := _whole_words(exact, text)):
        loose = list(_loosely(quote, text))
        spans = _whole_words(loose, text) or exact or loose
    return spans[-last] if spans else None


def quoted(quote: str, text: str) -> str:
    """As it stands in the text. Raises `Misread` if it does not."""
    if not (span := find_quote(quote, text)):
        raise Misread("quoted words that are not in the text")
    return text[slice(*span)]


def _loosely(quote: str, text: str) -> Iterator[Span]:
    letters, places = _letters(text)
    first, *others = [piece for part in _ELLIPSIS.split(quote) if (piece := _letters(part)[0])] or [""]
    for found in islice(re.finditer(re.escape(first), letters), _MOST_PLACES if first else 0):
        end = found.end()
        for piece in others:
            if (end := letters.find(piece, end)) < 0:
                return
            end += len(piece)
        yield places[found.start()][0], places[end - 1][1]


def _whole_words(spans: list[Span], text: str) -> list[Span]:
    return [span for span in spans if not any(_INSIDE_A_WORD.match(text, edge) for edge in span)]


def _letters(text: str) -> tuple[str, list[Span]]:
    """The letters and digits alone, in one case and form, and where each came from."""
    letters, places = [], []
    for found in _ESCAPE_OR_CHARACTER.finditer(text):
        character = chr(int(found[1], 16)) if found[1] else found[0] if len(found[0]) == 1 else ""
        for letter in filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold()):
            letters.append(letter)
            places.append(found.span())
    return "".join(letters), places
