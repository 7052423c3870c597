"""Candidates as data: members of a JSON object, objects of a list, or elements of one tag."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import NamedTuple

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.syntax.candidates.lineup import Block, Candidate, Lineup
from saidwhy.detectors.reading.syntax.candidates.ordinals import MOST_CANDIDATES, ORDINAL, count_up, named
from saidwhy.detectors.reading.syntax.json_spans import JsonField, json_values
from saidwhy.detectors.reading.syntax.words import spoken

_IDENTIFIES = re.compile(r"\b(?:id|identifier|index|idx|number|key|label|name|title|model|candidate)$")
_TRIPLE_QUOTED = re.compile(r'(?<=": )"""|"""(?=,?\s{0,40}+(?:\}|"\w{1,40}": ))')
_TAG = re.compile(r"<(/?)([^\W\d][\w-]{0,40}+)((?: [^<>]{0,400}+)?)>")
_ATTRIBUTE = re.compile(r"""([\w-]{1,40})=["']?((?<=["'])[^"']*+|[^\s"']++)""")
_CHILD = re.compile(r"\s*+<([\w-]{1,40})>([^<\n]{1,80})</\1>")
_LONGEST_NAME = 80


class _Record(NamedTuple):
    span: Span
    values: dict[str, tuple[str, Span]]
    """By key: each value that could identify it, and where that stands."""


def record_lineups(conversation: Conversation) -> Iterator[Lineup]:
    for at, turn in enumerate(conversation):
        if turn.role != "assistant":
            yield from _in_json(at, turn.content)
            for tag, records in _elements(turn.content).items():
                yield from _identified(at, tag, records)


def _in_json(turn: int, text: str) -> Iterator[Lineup]:
    text = _without_triple_quotes(text)
    values = json_values(text)
    fields = [field for value in values for field in value.walk()]
    objects = [field for field in fields if text[field.value_start] == "{"]
    yield from _by_key(turn, text, objects)
    lists = [(field.path, field.children) for field in fields if text[field.value_start] == "["]
    for path, items in (*lists, ((), tuple(values))):
        records = [_record(text, item) for item in items if text[item.value_start] == "{"]
        yield from _identified(turn, "".join(path[-1:]), records)


def _without_triple_quotes(text: str) -> str:
    """Templates paste raw text between them. A plain string of the same length makes it JSON."""
    pieces, position, is_open = [], 0, False
    for quotes in _TRIPLE_QUOTED.finditer(text):
        opens = text.endswith('": ', 0, quotes.start())
        if opens and not is_open:
            pieces.append(text[position : quotes.start()])
            position, is_open = quotes.start(), True
        elif is_open and not opens:
            pieces.append(f'"{"-" * (quotes.end() - position - 2)}"')
            position, is_open = quotes.end(), False
    return "".join(pieces) + text[position:]


def _by_key(turn: int, text: str, objects: list[JsonField]) -> Iterator[Lineup]:
    """`response_a` and `response_b`. Their `model_a` and `model_b` go with them, as do later rounds."""
    blocks: dict[tuple[str, ...], dict[str, list[Block]]] = defaultdict(lambda: defaultdict(list))
    names: dict[tuple[str, ...], dict[str, dict[str, str]]] = defaultdict(dict)
    for one in objects:
        frames: dict[str, dict[str, tuple[re.Match[str], JsonField]]] = defaultdict(dict)
        for member in one.children:
            for found in ORDINAL.finditer(key := member.path[-1][:_LONGEST_NAME]):
                frames[f"{key[: found.start()]}\0{key[found.end() :]}"][found[0]] = found, member
        verdicts = {member.read(text).lower() for member in one.children if not member.children}
        for members in filter(count_up, frames.values()):
            labels = {ordinal: member.path[-1] for ordinal, (_, member) in members.items()}
            if verdicts & {name.lower() for name in (*labels, *labels.values()) if not name.isdigit()}:
                continue  # A worked example.
            kind = (*one.path, *sorted(members))
            noun = named(next(iter(members.values()))[0])[0] or _noun("".join(one.path[-1:]))
            names[kind].setdefault(noun, labels)
            for ordinal, (_, member) in members.items():
                blocks[kind][ordinal].append(Block(turn, member.value_start, member.end))
    for kind, nouns in names.items():
        for noun, labels in nouns.items():
            yield Lineup(tuple(Candidate(labels[o], o, tuple(blocks[kind][o])) for o in labels), noun)


def _record(text: str, item: JsonField) -> _Record:
    plain = (one for one in item.children if not one.children)
    return _Record(
        (item.start, item.end), {one.path[-1]: (one.read(text), (one.value_start, one.end)) for one in plain}
    )


def _elements(text: str) -> dict[str, list[_Record]]:
    """By tag. An element is identified by its attributes, or by its first child."""
    opened, elements = {}, defaultdict(list)
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened[tag[2]] = tag
        elif opening := opened.pop(tag[2], None):
            found = [*_ATTRIBUTE.finditer(text, *opening.span(3)), _CHILD.match(text, opening.end())]
            values = {one[1]: (one[2], one.span(2)) for one in found if one}
            elements[tag[2]].append(_Record((opening.start(), tag.end()), values))
    return elements


def _identified(turn: int, name: str, records: Sequence[_Record]) -> Iterator[Lineup]:
    """A lineup for each key that tells the records apart, since the verdict may use any."""
    if not 1 < len(records) <= MOST_CANDIDATES:
        return
    keys = [
        k for k in records[0].values if _IDENTIFIES.search(spoken(k)) and all(k in r.values for r in records)
    ]
    labels = {key: [record.values[key][0] for record in records] for key in keys}
    labels = {key: one for key, one in labels.items() if len(set(filter(None, one))) == len(records)}
    places = {key: ordinals for key, names in labels.items() if (ordinals := _ordinals(names))}
    around = [_around(turn, one.span, [one.values[key][1] for key in places]) for one in records]
    for key, names in labels.items():
        if max(map(len, names)) <= _LONGEST_NAME:
            noun = _noun(name) or _noun(re.sub(r" ?id(?:entifier)?$", "", spoken(key)))
            yield Lineup(tuple(map(Candidate, names, places.get(key) or repeat(None), around)), noun)


def _ordinals(labels: list[str]) -> list[str] | None:
    """If the labels only number places, as "c1" and "c2" do, or are single letters."""
    if all(len(label) == 1 and label.isalpha() for label in labels):
        return labels
    found = [last for label in labels for last in list(ORDINAL.finditer(label[:_LONGEST_NAME]))[-1:]]
    frames = {(one.string[: one.start()], one.string[one.end() :]) for one in found}
    ordinals = [one[0] for one in found]
    return ordinals if len(found) == len(labels) and len(frames) == 1 and count_up(ordinals) else None


def _around(turn: int, span: Span, kept: list[Span]) -> tuple[Block, ...]:
    edges = sorted([*span, *(edge for one in kept for edge in one)])
    return tuple(Block(turn, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True))


def _noun(key: str) -> str:
    """Of "model_outputs", "outputs". A quiz's options have none."""
    noun = "".join(spoken(key).split()[-1:])
    return "" if noun in ("option", "options", "choice", "choices") else noun
