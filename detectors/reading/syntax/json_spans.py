"""Where each field of the JSON in a text stands, so that it can be edited and the rest left as it was.

It takes only valid JSON, since an edit has to keep it so. `documents` reads the broken JSON of replies.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

_DECODER = json.JSONDecoder(strict=False, parse_int=str)
_OPENING = re.compile(r'\{\s*+"|\[\s*+["{]')
_PUNCTUATION = re.compile(r"[\s,:]*+")
_DEEPEST = 32
_MOST_FALSE_STARTS = 50  # Each can cost a scan to the end of the text.


@dataclass(frozen=True)
class JsonField:
    """A member of an object, an item of an array, or a whole JSON value."""

    path: tuple[str, ...]
    """The keys that lead to it. An item has the path of its array."""
    start: int
    value_start: int
    end: int
    children: tuple["JsonField", ...] = ()

    def walk(self) -> Iterator["JsonField"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def read(self, text: str) -> str:
        """Its value in the text that it came from: a string with its escapes undone, or else as written."""
        written = text[self.value_start : self.end]
        return str(_DECODER.decode(written)) if written.startswith('"') else written


def json_values(text: str) -> list[JsonField]:
    """The objects and arrays that stand in the text, bare or fenced."""
    values, position, false_starts = [], 0, 0
    while false_starts < _MOST_FALSE_STARTS and (opening := _OPENING.search(text, position)):
        try:
            _DECODER.raw_decode(text, opening.start())
            values.append(_field(text, (), opening.start(), opening.start(), 0))
            position = values[-1].end
        except (ValueError, RecursionError):
            position, false_starts = opening.end(), false_starts + 1
    return values


def _field(text: str, path: tuple[str, ...], start: int, value_start: int, depth: int) -> JsonField:
    if depth > _DEEPEST:
        raise RecursionError
    if text[value_start] not in "{[":
        return JsonField(path, start, value_start, _DECODER.raw_decode(text, value_start)[1])
    children, position = [], _next(text, value_start + 1)
    while text[position] not in "}]":
        if text[value_start] == "{":
            key, after = _DECODER.raw_decode(text, position)
            children.append(_field(text, (*path, key), position, _next(text, after), depth + 1))
        else:
            children.append(_field(text, path, position, position, depth + 1))
        position = _next(text, children[-1].end)
    return JsonField(path, start, value_start, position + 1, tuple(children))


def _next(text: str, position: int) -> int:
    gap = _PUNCTUATION.match(text, position)
    return gap.end() if gap else position
