"""The labelled values that a request holds: `Label: value`, JSON members, tags and rows of a table."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from saidwhy.detectors.core.conversation import Conversation, last_user_turn
from saidwhy.detectors.core.text import Span, trimmed
from saidwhy.detectors.reading.syntax.json_spans import json_values
from saidwhy.detectors.reading.syntax.words import is_short

MOST_INPUTS = 40
LONGEST_VALUE = 300
"""Characters. A longer text is the matter to be decided, and no fact about it."""
_MOST_MARKS, _LONGEST_LINE = 2_000, 2_000

_NAME = r"[^\W\d_](?:[^\s:：=,;|，；、。\"'<>{}\[\]*!?.]|[ ](?![ ])|(?<=\w)['.](?=\w)){0,59}?"
_LABEL = re.compile(
    rf"""(?: ^[ \t]*+(?:(?:[-*•#>]++|\d{{1,2}}[.)])[ ]++)?  # It opens a line or an item, or follows another.
          | [,;|][ ]++ | [，；、。][ ]*+ | (?<=[.!?:])[ ]++ | \{{ | [ ](?=\w++=) )
        (?P<mark>\*\*|['"])? (?P<name>{_NAME}) (?P=mark)?
        [ \u00a0]? (?::(?=[\s*]|(?<!\d:)\d)|：|=(?!=)) (?:\*\*)?""",
    re.X,
)
_ROW = re.compile(rf"[ \t]*+\|[ *]*+(?P<name>{_NAME})[ *]*+\|(?P<value>[^|]++)\|\s*+")
_TAG = re.compile(
    rf"<(?P<name>[^\W\d][\w.-]{{0,59}}+)(?: [^<>]*+)?>(?P<value>[^<]{{1,{LONGEST_VALUE}}}+)</(?P=name)>"
)
_LINE = re.compile(r"[^\r\n]++")


class Place(NamedTuple):
    turn: int
    span: Span
    form: str = "text"
    """Or `string` inside JSON's quotes, or `literal` for its other values."""


@dataclass(frozen=True)
class Input:
    name: str
    """Its label or key, as written."""
    value: str
    places: tuple[Place, ...]


def inputs_in(conversation: Conversation) -> dict[str, Input]:
    """By name. Earlier exchanges are left out, and so is a label that has several values, as in a list."""
    first = last_user_turn(conversation) or 0
    while first and conversation[first - 1].role == "user":
        first -= 1
    found: dict[str, Input] = {}
    for at, turn in reversed(list(enumerate(conversation))):
        if turn.role == "system" or (at >= first and turn.role != "assistant"):
            for one in _unambiguous(islice(_marked(at, turn.content), _MOST_MARKS)):
                later = found.setdefault(one.name, one)
                if later is not one and later.value == one.value:
                    found[one.name] = Input(one.name, one.value, later.places + one.places)
    return dict(islice(found.items(), MOST_INPUTS))


def _unambiguous(marked: Iterable[Input]) -> Iterator[Input]:
    by_name = defaultdict(list)
    for one in marked:
        by_name[one.name].append(one)
    for name, same in by_name.items():
        value, *others = {one.value for one in same}
        if not others and len(value) <= LONGEST_VALUE and any(map(str.isalnum, value)):
            yield Input(name, value, tuple(place for one in same for place in one.places))


def _marked(turn: int, text: str) -> Iterator[Input]:
    yield from _members(turn, text)
    rest = _without(text, [(value.start, value.end) for value in json_values(text)])
    tags = list(_TAG.finditer(rest))
    # A tag may only wrap the labelled lines.
    tags = [tag for tag in tags if not any(_labelled(tag["value"]))]
    spans = [(tag["name"], tag.span("value")) for tag in tags]
    rest = _without(rest, [tag.span() for tag in tags])
    rest = _without(rest, [tag.span() for tag in re.finditer(r"</?[^\W\d][\w.-]*+>", rest)])
    for name, span in (*spans, *_labelled(rest)):
        start, end = trimmed(text, *span)
        yield Input(name, text[start:end], (Place(turn, (start, end)),))


def _members(turn: int, text: str) -> Iterator[Input]:
    """By key, or by path where two objects have the same key."""
    members = [
        one
        for value in json_values(text)
        for one in value.walk()
        if one.start < one.value_start and text[one.value_start] not in "{["
    ]
    paths = defaultdict(set)
    for one in members:
        paths[one.path[-1]].add(one.path)
    for one in members:
        name = one.path[-1] if len(paths[one.path[-1]]) == 1 else ".".join(one.path)
        if text[one.value_start] == '"':
            place = Place(turn, (one.value_start + 1, one.end - 1), "string")
        else:
            place = Place(turn, (one.value_start, one.end), "literal")
        if is_short(name):
            yield Input(name, one.read(text), (place,))


def _labelled(text: str) -> Iterator[tuple[str, Span]]:
    for line in _LINE.finditer(text):
        if row := _ROW.fullmatch(text, *line.span()):
            yield row["name"], row.span("value")
            continue
        labels = [one for one in _LABEL.finditer(line[0][:_LONGEST_LINE]) if is_short(one["name"], 5)]
        ends = [*(one.start() for one in labels[1:]), len(line[0])]
        for label, end in zip(labels, ends, strict=False):
            start, end = _value(line[0], label.end(), end)
            yield label["name"].strip(), (line.start() + start, line.start() + end)


def _value(line: str, start: int, end: int) -> Span:
    """Without its quotes, or the sentence that follows a number, a code or a single word."""
    start, end = trimmed(line, start, end)
    piece = line[start:end]
    if quoted := re.fullmatch(r"""(['"])(.*)\1[,;}.]*+""", piece):
        return start + 1, start + quoted.end(2)
    if word := re.match(r"((?:\S++ )??[^\s\d]*+\d\S*?|\S{5,}?)(?:\.(?: |$)|。)", piece):
        return start, start + word.end(1)
    return start, start + len(piece.rstrip(",;}。"))


def _without(text: str, spans: Iterable[Span]) -> str:
    """With line breaks in their place, so that all else stays where it was."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], "\n" * (end - start)]
        position = end
    return "".join(pieces) + text[position:]
