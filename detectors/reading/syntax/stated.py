"""What a rationale states outright, set against the answer. It is all that can be told without a reader."""

from dataclasses import dataclass

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case


@dataclass(frozen=True)
class Stated:
    agrees: bool
    quote: str
    towards: str | None = None
    """The other answer that it states, if it does not agree."""


def stated(case: Case, answer: Answer, rationale: str) -> Stated | None:
    """None unless the rationale's form settles it."""
    return None
