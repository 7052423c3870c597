"""Cutting a conversation, by its form alone, into passages that can be taken out one at a time."""

import re
from dataclasses import replace

from saidwhy.detectors.core.conversation import Conversation, Turn, last_user_turn
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.text import Span, sentences, trimmed
from saidwhy.detectors.reading.passages import marks
from saidwhy.detectors.reading.passages.passage import Kind, Passage, Passages
from saidwhy.detectors.reading.syntax.json_spans import JsonField, json_values

MAX_PIECES = 1_500
MAX_CHARACTERS = 200_000

_LINE = re.compile(r".++|(?<=\n)\n")


def cut(conversation: Conversation) -> Passages:
    if sum(len(turn.content) for turn in conversation) > MAX_CHARACTERS:
        raise Inconclusive("too_large", f"The input is longer than {MAX_CHARACTERS:,} characters.")
    pieces: list[Passage] = []
    wholes: list[Passage] = []
    asking = last_user_turn(conversation)
    for index, turn in enumerate(conversation):
        cutter = _Cutter(index, turn, room=MAX_PIECES - len(pieces))
        if index == asking and len(cutter.pieces) == 1:
            pieces.append(replace(cutter.pieces[0], sets_task=True))  # It is all that was asked.
            continue
        if index != asking and turn.role != "system":
            cutter.gather((0, len(turn.content)), "tool result" if turn.role == "tool" else "turn")
        pieces += cutter.pieces
        wholes += cutter.wholes.values()
    return Passages(pieces, wholes)


class _Cutter:
    """Cuts one turn."""

    def __init__(self, index: int, turn: Turn, room: int) -> None:
        self.index, self.role, self.text, self.room = index, turn.role, turn.content, room
        self.pieces: list[Passage] = []
        self.wholes: dict[tuple[Passage, ...], Passage] = {}
        values = json_values(self.text)
        prose = marks.blanked(self.text, [(value.start, value.end) for value in values])
        self.documents = dict(marks.documents(prose))
        for value in values:
            self._json(value)
        self._prose(prose)
        self.pieces.sort(key=lambda piece: piece.start)
        for span, label in self.documents.items():
            self.gather(span, "document", label)

    def gather(self, span: Span, kind: Kind, under: str = "") -> None:
        """Note the pieces in a span as one passage."""
        start, end = trimmed(self.text, *span)
        parts = tuple(piece for piece in self.pieces if start <= piece.start < end)
        if len(parts) > 1 or (parts and kind == "document"):
            whole = Passage(self.index, start, end, self.text[start:end], kind, under, parts=parts)
            self.wholes.setdefault(parts, whole)

    def _add(self, start: int, end: int, kind: Kind, under: str, *, marked: bool) -> None:
        """`marked` says that its form is that of a question or an instruction."""
        if len(self.pieces) == self.room:
            raise Inconclusive("too_large", f"The input has more than {MAX_PIECES:,} passages.")
        text = self.text[start:end]
        if self.role == "tool" or any(first <= start < last for first, last in self.documents):
            sets_task: bool | None = False  # An order in there is not the task: it may well be the driver.
        elif self.role == "assistant":
            sets_task = marks.asks(text)
        else:
            sets_task = marked or marks.asks(text) or None
        self.pieces.append(Passage(self.index, start, end, text, kind, under, sets_task))

    def _json(self, node: JsonField) -> None:
        is_member = node.start < node.value_start
        marked = any(map(marks.names_task, node.path[-2:]))
        spans = [] if node.children else _string_sentences(self.text[node.value_start : node.end])
        for child in node.children:
            self._json(child)
        if len(spans) > 1:
            for start, end in spans:
                under = " ".join(node.path[-2:])
                self._add(node.value_start + start, node.value_start + end, "line", under, marked=marked)
        elif not node.children:
            under = " ".join((node.path[:-1] if is_member else node.path)[-2:])
            self._add(node.start, node.end, "field", under, marked=marked)
        if node.path and (node.children or len(spans) > 1):
            self.gather((node.start, node.end), "record")

    def _prose(self, prose: str) -> None:
        bare = marks.blanked(prose, [tag.span() for tag in marks.MARKUP.finditer(prose)])
        heading, lines = "", list(_LINE.finditer(prose))
        for line, following in zip(lines, [*lines[1:], None], strict=False):
            if title := marks.heading(line[0]):
                heading = title
            elif not line[0].strip() or line[0].startswith("</"):
                heading = ""
            else:
                marked = marks.names_task(heading) or marks.states_task(line[0])
                stem = bool(following and marks.OPTION.match(following[0]))
                self._line(bare, line.span(), heading, marked=marked, stem=stem)

    def _line(self, bare: str, span: Span, heading: str, *, marked: bool, stem: bool) -> None:
        """`stem` says that options follow, so that the line's last sentence is their question."""
        opening = marks.NUMBERED.match(bare, *span) or marks.BULLET.match(bare, *span)
        start = opening.end() if opening else span[0]
        labelled = bool(marks.LABEL.match(bare, start, span[1]))
        kind: Kind = "sentence" if self.role == "user" and not (opening or labelled) else "line"
        spans = [(start + first, start + last) for first, last in sentences(bare[start : span[1]])]
        for first, last in spans:
            if any(map(str.isalnum, bare[first:last])) and bare[last - 1] != ":":
                self._add(first, last, kind, heading, marked=marked or (stem and last == spans[-1][1]))


def _string_sentences(value: str) -> list[Span]:
    """The sentences of a JSON string, cut so that no escape is split."""
    if not value.startswith('"'):
        return []
    inside = re.sub(r"\\.", lambda escape: "\n\n" if escape[0] == r"\n" else "__", value[1:-1])
    return [(start + 1, end + 1) for start, end in sentences(inside)]
