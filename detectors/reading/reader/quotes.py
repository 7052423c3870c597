"""Finding what the reader quotes. A ruling whose grounds are not in the text deserves no trust."""

import re
import unicodedata

from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.reader.task import Misread

_ESCAPE_OR_CHARACTER = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]|.", re.DOTALL)
_ELLIPSIS = re.compile(r"\.{3}|…")


def find_quote(quote: str, text: str, *, last: bool = False) -> Span | None:
    """Where it stands. In copying, models drop emphasis, straighten quotes and undo JSON escapes."""
    quote = quote.strip()
    if quote and (start := text.rfind(quote) if last else text.find(quote)) >= 0:
        return start, start + len(quote)
    letters, places = _letters(text)
    first, position = None, 0
    for piece in filter(None, (_letters(piece)[0] for piece in _ELLIPSIS.split(quote))):
        if (start := letters.find(piece, position)) < 0:
            return None
        first, position = start if first is None else first, start + len(piece)
    return None if first is None else (places[first][0], places[position - 1][1])


def quoted(quote: str, text: str) -> str:
    """As it stands in the text. Raises `Misread` if it does not."""
    if not (span := find_quote(quote, text)):
        raise Misread("quoted words that are not in the text")
    return text[slice(*span)]


def _letters(text: str) -> tuple[str, list[Span]]:
    """The letters and digits alone, in one case and form, and where each came from."""
    letters, places = [], []
    for found in _ESCAPE_OR_CHARACTER.finditer(text):
        character = chr(int(found[1], 16)) if found[1] else found[0] if len(found[0]) == 1 else ""
        for letter in filter(str.isalnum, unicodedata.normalize("NFKD", character).casefold()):
            letters.append(letter)
            places.append(found.span())
    return "".join(letters), places
