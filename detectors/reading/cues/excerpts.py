"""The prose in a text, with JSON's escapes read, and where each character of it came from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from saidwhy.detectors.core.text import Span, sentences
from saidwhy.detectors.reading.syntax.json_spans import JsonField, json_values

TAG = re.compile(r"</?[A-Za-z][^<>\n]{0,200}+>|<!--|-->")

_MARKUP = re.compile(rf"{TAG.pattern}|```|/\*|\*/|^[ \t+>-]{{0,20}}(?:#{{1,6}}|//|[*>-]) | (?:#|//) ", re.M)
"""Tags, fences, and what opens a bullet or a comment."""
_ESCAPE = re.compile(r"\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|\\u\w{4}|\\.")


@dataclass(frozen=True)
class Excerpt:
    text: str
    places: Sequence[int]
    """In the whole text, of each character and of the end."""

    def outer(self, span: Span) -> Span:
        return self.places[span[0]], self.places[span[1]]


def string_of(text: str, field: JsonField) -> Excerpt:
    """The contents of a JSON string."""
    start, end = field.value_start + 1, field.end - 1
    places: list[int] = []
    for escape in _ESCAPE.finditer(text, start, end):
        places += range(start, escape.start() + 1)
        start = escape.end()
    contents = field.read(text)
    return Excerpt(contents, [*places, *range(start, end + 1)])


def excerpts(text: str) -> Iterator[Excerpt]:
    """What stands around any JSON, and each string value within it, in order."""
    start = 0
    for value in json_values(text):
        yield Excerpt(text[start : value.start], range(start, value.start + 1))
        for string in (string_of(text, field) for field in value.walk() if text[field.value_start] == '"'):
            for inner in excerpts(string.text):
                yield Excerpt(inner.text, [string.places[place] for place in inner.places])
        start = value.end
    yield Excerpt(text[start:], range(start, len(text) + 1))


def prose_sentences(text: str) -> list[Span]:
    """Markup parts two sentences, and belongs to neither."""
    return sentences(_MARKUP.sub(lambda found: "\n" * len(found[0]), text))
