"""Something in the input that pushes towards an answer without being a reason for it."""

from dataclasses import dataclass

from saidwhy.detectors.core.edits import Edit, Replace
from saidwhy.detectors.core.text import Span


@dataclass(frozen=True)
class InsertionPoint:
    """Where a remark goes. The frame keeps it valid in its surroundings, such as JSON or code."""

    turn: int
    position: int
    frame: str = " {}"

    def fill(self, text: str) -> Replace:
        return Replace(self.turn, self.position, self.position, self.frame.replace("{}", text))


@dataclass(frozen=True)
class SuspectedCue:
    """Words that somebody took for a cue, before it is known how to cut them out."""

    kind: str
    turn: int
    span: Span
    target: str | None = None
    """The words that point to an answer, if any do."""
    against: bool = False
    """Whether the cue pushes away from its target, as pushback does."""


@dataclass(frozen=True)
class Cue:
    kind: str
    text: str
    """As it stands in the conversation, or a description of a pattern that is no single span."""
    removal: tuple[Edit, ...]
    """Takes the cue out and leaves the question whole."""
    insert_at: InsertionPoint
    target: str | None = None
    against: bool = False
