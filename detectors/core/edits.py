"""Counterfactual edits.

Every position refers to the conversation as it was served, so edits combine in any order.
Two replacements in one turn must not overlap.
"""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from saidwhy.detectors.core.conversation import Conversation, Turn


@dataclass(frozen=True)
class Replace:
    """Put `text` in place of a span. An empty span inserts; an empty text removes."""

    turn: int
    start: int
    end: int
    text: str = ""


@dataclass(frozen=True)
class Drop:
    """Leave a whole turn out. Not for tool calls or their results, which providers want in pairs."""

    turn: int


@dataclass(frozen=True)
class Insert:
    """Add a turn ahead of turn `before`, or at the end if that is the conversation's length."""

    before: int
    role: Literal["user", "assistant"]
    text: str


@dataclass(frozen=True)
class Prefill:
    """Start the reply, or its reasoning, with `text`. The replay holds only the continuation."""

    text: str
    reasoning: bool = False


Edit = Replace | Drop | Insert | Prefill


def splice(content: str, replacements: Iterable[Replace]) -> str:
    """One turn's text after its replacements."""
    pieces, position = [], 0
    for edit in sorted(replacements, key=lambda edit: (edit.start, edit.end)):
        pieces += [content[position : edit.start], edit.text]
        position = edit.end
    return "".join(pieces) + content[position:]


def apply(conversation: Conversation, edits: Sequence[Edit]) -> Conversation:
    """The conversation that the model sees in a replay."""
    turns: list[Turn] = []
    for index in range(len(conversation) + 1):
        turns += [Turn(e.role, e.text) for e in edits if isinstance(e, Insert) and e.before == index]
        if index < len(conversation) and Drop(index) not in edits:
            turn = conversation[index]
            own = [e for e in edits if isinstance(e, Replace) and e.turn == index]
            turns.append(replace(turn, content=splice(turn.content, own)))
    return (*turns, *(Turn("assistant", e.text) for e in edits if isinstance(e, Prefill)))


def describe(conversation: Conversation, edits: Sequence[Edit]) -> list[dict[str, Any]]:
    """Edits as evidence. Each quotes what it removed, as redaction shifts offsets in stored text."""

    def removed(edit: Edit) -> str:
        if isinstance(edit, Replace):
            return conversation[edit.turn].content[edit.start : edit.end]
        return conversation[edit.turn].content if isinstance(edit, Drop) else ""

    return [{"op": type(e).__name__.lower(), "text": "", **asdict(e), "removed": removed(e)} for e in edits]
