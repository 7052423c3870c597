"""Edits that take passages out, and leave the request well formed."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.edits import Edit, Replace, splice
from saidwhy.detectors.reading.passages.passage import Passage

_AFTER_FIELD = re.compile(r"\s*+,\s*+")
_AFTER_TEXT = re.compile(r"[ \t]*+")
_LINE_OPENING = re.compile(r"[ \t]*+(?:(?:[-*•+]|\d{1,3}[.)])[ \t]++)?")
_CLOSES = re.compile(r"\s*+[}\]]")
_EMPTIED = "..."  # Providers refuse a turn with no text.


def without(conversation: Conversation, passages: Iterable[Passage]) -> list[Edit]:
    pieces = sorted({piece for one in passages for piece in one.pieces}, key=lambda p: (p.turn, p.start))
    edits: list[Edit] = []
    for turn, own in groupby(pieces, key=lambda piece: piece.turn):
        text = conversation[turn].content
        cuts = [Replace(turn, start, end) for start, end in _gaps(text, own)]
        edits += cuts if splice(text, cuts).strip() else [Replace(turn, 0, len(text), _EMPTIED)]
    return edits


def _gaps(text: str, pieces: Iterable[Passage]) -> Iterator[tuple[int, int]]:
    """What to cut: each run of neighbouring pieces, with the comma, bullet or line that it would strand."""
    runs: list[tuple[int, int, bool]] = []
    for piece in pieces:
        is_field = piece.kind == "field"
        after = (_AFTER_FIELD if is_field else _AFTER_TEXT).match(text, piece.end)
        joins = runs and runs[-1][1:] == (piece.start, is_field)
        runs.append((runs.pop()[0] if joins else piece.start, after.end() if after else piece.end, is_field))
    for start, end, is_field in runs:
        line = text.rfind("\n", 0, start) + 1
        if is_field and _CLOSES.match(text, end):
            yield len(text[:start].rstrip().removesuffix(",")), end
        elif not is_field and text[end : end + 1] in "\n" and _LINE_OPENING.fullmatch(text, line, start):
            yield line, min(end + 1, len(text))
        else:
            yield start, end
