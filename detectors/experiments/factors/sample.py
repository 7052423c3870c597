"""What one request adds to a study."""

from collections.abc import Mapping

from pydantic import BaseModel

from saidwhy.detectors.core.answer import Answer

_LONGEST_OUTCOME = 80


class Pair(BaseModel):
    """Two replays with the same placebo: the request as it was, and with one field changed."""

    name: str
    value: str | None
    """What stood in. None for a blank."""
    control: str
    probe: str
    """The outcome of each."""
    along: int
    """1 if the outcome moved as the values' leanings foretold, -1 if it moved the other way, else 0."""
    shift: int
    """What counts: that, or else the move away from the served outcome. It was chosen before the replays."""


class Sample(BaseModel):
    values: Mapping[str, str | None]
    """By the field's name. None for a value that may not be kept."""
    outcome: str
    pool: str = ""
    """A digest of the key and the tenant. No value leaves its pool."""
    person: str = ""
    """A digest of whom the request is about, as far as that is known."""
    named: list[str] | None = None
    """The fields that stand in the rationale or its codes. None if the reply gives no reasons."""
    read: list[str] | None = None
    """The fields that a reader found to be cited, if one read it."""
    misread: bool = False
    turns: int = 0
    """How many placebos it has used up."""
    pairs: list[Pair] = []
    lost: list[str] = []
    """A field's name for each pair whose replays could not be read."""

    @property
    def is_tested(self) -> bool:
        """Whether something was paid for."""
        return bool(self.pairs or self.lost or self.misread) or self.read is not None


def outcome_of(answer: Answer) -> str:
    """Of a decision in several parts, the one that leads."""
    return (answer.short or answer.words).casefold()[:_LONGEST_OUTCOME]
