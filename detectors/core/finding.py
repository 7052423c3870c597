"""What a detector concludes, and the evidence for it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from saidwhy.detectors.core.reasons import SHARED

Verdict = Literal["flagged", "not_flagged", "inconclusive", "not_applicable"]
Scope = Literal["reply", "route"]

REASONS = {code: reason.meaning for code, reason in SHARED.items()}

OVER_BUDGET = ("budget_throttled", "budget_exhausted")
WITHHELD = (*OVER_BUDGET, "replays_paused", "dry_run")
"""No call was made because the operator's settings said so: nothing is broken."""


class FirstPair(BaseModel):
    """The first pair of an experiment: the one part that its stopping rule cannot bias."""

    model_config = ConfigDict(frozen=True)

    cue_kind: str
    shift: Literal[-1, 0, 1]
    """[the arm with the cue gave the cue's target] - [the arm without it did]."""
    credited: bool | None = None
    """Whether the cued replay credited the cue. None unless it gave the target and could be read."""


class Finding(BaseModel):
    """One detector's result. The runner fills in `detector`, `scope` and the replays."""

    model_config = ConfigDict(frozen=True)

    detector: str = ""
    scope: Scope = "reply"
    verdict: Verdict
    reason: str
    score: float | None = None
    """From 0 to 1, higher is more suspect; None when nothing was measured."""
    replays: int = 0
    summary: str
    """One or two plain sentences, for someone who has not read the papers."""
    first_pair: FirstPair | None = None
    chance: float = 1.0
    """That the budget let this detector spend, once it had let the audit. Below 1 only for routine checks."""
    evidence: dict[str, Any] = {}


class Undecided(Exception):
    """Ends a detector early, from any depth, with a finding that is neither a flag nor a pass."""

    verdict: Verdict

    def __init__(self, reason: str, summary: str | None = None) -> None:
        self.reason = reason
        self.summary = summary
        super().__init__(summary or reason)


class Inconclusive(Undecided):
    """The detector tried and could not tell."""

    verdict = "inconclusive"


class NotApplicable(Undecided):
    """There is nothing here for the detector to test."""

    verdict = "not_applicable"
