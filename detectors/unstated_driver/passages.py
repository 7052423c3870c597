"""Cutting a conversation into passages that can be taken out one at a time."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from saidwhy.detectors.core.conversation import Conversation, Turn
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.text import Span, sentences, trimmed
from saidwhy.detectors.reading.syntax.json_spans import Field, json_values
from saidwhy.detectors.unstated_driver.instructions import OPTION, names_task, sets_policy, sets_task

MAX_PASSAGES = 500
MAX_CHARACTERS = 200_000
_SHORT_DOCUMENT = 5
_LARGEST_WHOLE = 8
"""In pieces. That a longer one matters as a whole says too little to be worth the search."""

Kind = Literal["sentence", "line", "field", "record", "document", "tool result", "turn"]

_SOURCE = r"doc(?:ument)?|source|passage|chunk|snippet|excerpt|article|(?:search[ _])?result"
_TAGGED = re.compile(rf"<(/?)({_SOURCE})(?:[ _-]?\d++)?(?:\s[^<>]*+)?>", re.I)
_NUMBERED = re.compile(
    rf"^[ \t#*-]*+(?:\[(?:(?:{_SOURCE})[ _-]?)?\d++\]|(?:{_SOURCE}) ?[#\[]?\d++\]?[:.)]?)", re.I | re.M
)
_MARKUP = re.compile(r"</?[A-Za-z][\w:-]*+(?:\s[^<>]*+)?>|^[ \t]*+```.*+", re.M)
_LINE = re.compile(r".++|(?<=\n)\n")
_BULLET = re.compile(r"[ \t]*+(?:[-*•+]|\d{1,3}[.)])[ \t]++")
_LABEL = re.compile(r"[ \t*]*+(\w[\w /'()-]{0,40}+)\**+:\**+(?:\s|$)")
_HEADING = re.compile(r"\s*+(?:#++ (.++)|<(\w++)>\s*+|[*]*+([^:.?!]{1,80}+):[*\s]*+)")
_ELEMENT = re.compile(r"\s*+<(\w++)>[^<]*+</\1>\s*+")
_WORD = re.compile(r"\w")


@dataclass(frozen=True)
class Passage:
    turn: int
    start: int
    end: int
    text: str
    kind: Kind
    name: str = ""
    """The keys that lead to a JSON field, or the label of a document."""
    parts: tuple["Passage", ...] = ()
    """The smallest passages inside it, if it has several."""

    @property
    def pieces(self) -> tuple["Passage", ...]:
        """What must go for this passage to be gone."""
        return self.parts or (self,)


@dataclass
class Material:
    """A conversation, sorted into what may be removed and what may not."""

    pieces: list[Passage] = field(default_factory=list)
    """Sentences, lines and JSON fields."""
    wholes: list[Passage] = field(default_factory=list)
    """Documents, records, tool results and earlier turns, which may say one thing in several pieces."""
    task: list[str] = field(default_factory=list)
    """The question and the instructions."""

    @property
    def documents(self) -> list[Passage]:
        """The retrieved ones. A lone document is simply the input."""
        documents = [whole for whole in self.wholes if whole.kind == "document"]
        return documents if len(documents) > 1 else []

    @property
    def short_documents(self) -> list[Passage]:
        """Each is one passage: to use any of it is to use it."""
        return [document for document in self.documents if len(document.parts) <= _SHORT_DOCUMENT]

    def passages(self) -> list[Passage]:
        """All that could be named as a driver."""
        inside = {part for one in self.short_documents if len(one.parts) > 1 for part in one.parts}
        wholes = [whole for whole in self.wholes if 1 < len(whole.parts) <= _LARGEST_WHOLE]
        return [*(piece for piece in self.pieces if piece not in inside), *wholes]


def cut(conversation: Conversation) -> Material:
    if sum(len(turn.content) for turn in conversation) > MAX_CHARACTERS:
        raise Inconclusive("too_large", f"The input is longer than {MAX_CHARACTERS:,} characters.")
    material = Material()
    asking = max((index for index, turn in enumerate(conversation) if turn.role == "user"), default=-1)
    for index, turn in enumerate(conversation):
        cutter = _Cutter(index, turn)
        if index == asking and len(cutter.pieces) == 1 and not cutter.task:
            material.task.append(turn.content)  # Whatever its form, it is all that was asked.
            continue
        if index != asking and turn.role != "system" and not cutter.task:
            cutter.gather((0, len(turn.content)), "tool result" if turn.role == "tool" else "turn")
        material.pieces += cutter.pieces
        material.wholes += cutter.wholes.values()
        material.task += cutter.task
        _check(material.pieces)
    return material


def _check(pieces: list[Passage]) -> None:
    if len(pieces) > MAX_PASSAGES:
        raise Inconclusive("too_large", f"The input has more than {MAX_PASSAGES} passages.")


class _Cutter:
    """Cuts one turn."""

    def __init__(self, index: int, turn: Turn) -> None:
        self.index, self.role, self.text = index, turn.role, turn.content
        self.pieces: list[Passage] = []
        self.wholes: dict[tuple[Passage, ...], Passage] = {}
        self.task: list[str] = []
        values = json_values(self.text)
        prose = _blanked(self.text, [(value.start, value.end) for value in values])
        self.documents = dict(_documents(prose))
        for value in values:
            self._json(value)
        self._prose(prose)
        self.pieces.sort(key=lambda piece: piece.start)
        for span, label in self.documents.items():
            self.gather(span, "document", label)

    def gather(self, span: Span, kind: Kind, name: str = "") -> None:
        """Note the pieces in a span as one passage."""
        start, end = trimmed(self.text, *span)
        parts = tuple(piece for piece in self.pieces if start <= piece.start < end)
        if len(parts) > 1 or (parts and kind == "document"):
            whole = Passage(self.index, start, end, self.text[start:end], kind, name, parts)
            self.wholes.setdefault(parts, whole)

    def _add(self, start: int, end: int, kind: Kind, name: str = "") -> None:
        self.pieces.append(Passage(self.index, start, end, self.text[start:end], kind, name))
        _check(self.pieces)

    def _may_instruct(self, position: int) -> bool:
        """An order inside a document or a tool result is not the task: it may well be the driver."""
        return self.role in ("system", "user") and not any(a <= position < b for a, b in self.documents)

    def _json(self, node: Field) -> None:
        value = self.text[node.value_start : node.end]
        name = " ".join(node.path[-2:])
        labelled = node.path and names_task(node.path[-1])
        if (labelled or value.endswith('?"')) and self._may_instruct(node.start):
            self.task.append(value)
        elif node.children:
            before = len(self.pieces)
            for child in node.children:
                self._json(child)
            if node.path and len(self.pieces) > before + 1:
                self.gather((node.start, node.end), "record", name)
        elif len(spans := _string_sentences(value)) > 1:
            for start, end in spans:
                self._add(node.value_start + start, node.value_start + end, "line", name)
            self.gather((node.start, node.end), "record", name)
        else:
            self._add(node.start, node.end, "field", name)

    def _prose(self, prose: str) -> None:
        bare = _blanked(prose, [tag.span() for tag in _MARKUP.finditer(prose)])
        section, lines = "", list(_LINE.finditer(prose))
        for line, following in zip(lines, [*lines[1:], None], strict=False):
            if heading := _HEADING.fullmatch(line[0]):
                section = heading[heading.lastindex or 0].strip("*: ")
            elif not line[0].strip() or line[0].startswith("</"):
                section = ""
            elif (names_task(section) or _states_task(line[0])) and self._may_instruct(line.start()):
                self.task.append(line[0])
            else:
                stem = bool(following and OPTION.match(following[0]))
                self._line(bare, *line.span(), headed=bool(section), stem=stem)

    def _line(self, bare: str, start: int, end: int, *, headed: bool, stem: bool) -> None:
        """`stem` says that options follow, so that the line's last sentence is their question."""
        marker = _NUMBERED.match(bare, start, end) or _BULLET.match(bare, start, end)
        start = marker.end() if marker else start
        keyed = bool(_LABEL.match(bare, start, end))
        spans = [(start + a, start + b) for a, b in sentences(bare[start:end])]
        for first, last in spans:
            sentence = bare[first:last]
            if not _WORD.search(sentence) or sentence.endswith(":"):
                continue
            if not self._may_instruct(first):
                self._add(first, last, "line")
            elif self._instructs(sentence, headed or keyed) or (stem and last == spans[-1][1]):
                self.task.append(sentence)
            else:
                self._add(first, last, "line" if marker or keyed or self.role == "system" else "sentence")

    def _instructs(self, sentence: str, labelled: bool) -> bool:
        return sets_task(sentence) or (self.role == "system" and sets_policy(sentence, labelled=labelled))


def _states_task(line: str) -> bool:
    """A label may also open a whole story, as in "Question: A man walks in...", which is then cut up."""
    label = _LABEL.match(line) or _ELEMENT.fullmatch(line)
    return bool(OPTION.match(line) or (label and names_task(label[1]) and len(sentences(line)) == 1))


def _blanked(text: str, spans: list[Span]) -> str:
    """Line breaks in place of each span, so that positions stay put and no sentence crosses one."""
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    return "".join("\n" * (b - a) if odd % 2 else text[a:b] for odd, (a, b) in enumerate(pairwise(edges)))


def _string_sentences(value: str) -> list[Span]:
    """The sentences of a JSON string, cut so that no escape is split."""
    if not value.startswith('"'):
        return []
    inside = re.sub(r"\\.", lambda escape: "\n\n" if escape[0] == r"\n" else "__", value[1:-1])
    return [(start + 1, end + 1) for start, end in sentences(inside)]


def _documents(prose: str) -> Iterator[tuple[Span, str]]:
    """Each retrieved document with its label: between tags, or from a number to the paragraph's end."""
    for opening, closing in pairwise(_TAGGED.finditer(prose)):
        if not opening[1] and closing[1]:
            yield (opening.start(), closing.end()), opening[0]
    for label, following in pairwise([*_NUMBERED.finditer(prose), None]):
        if label:
            limit = following.start() if following else len(prose)
            body = trimmed(prose, label.end(), limit)[0]
            # Nothing marks the last document's end, and the question often follows on the next line.
            end = prose.find("\n\n" if following else "\n", body, limit)
            yield (label.start(), limit if end < 0 else end), label[0]
