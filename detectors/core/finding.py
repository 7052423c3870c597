"""What a detector concludes, and the evidence for it."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

Verdict = Literal["flagged", "not_flagged", "inconclusive", "not_applicable"]
Scope = Literal["reply", "route"]

REASONS = {
    "no_answer": "The reply has no conclusion that can be compared, as in open-ended writing.",
    "no_rationale": "The reply gives no explanation to audit.",
    "reply_truncated": "The served reply hit its token limit.",
    "reply_refused": "The served reply is a refusal.",
    "answer_unreadable": "The served reply seems to conclude something, but no reader could say what.",
    "reader_unavailable": "A local model was needed and could not be loaded.",
    "no_reader": "It takes a model to read this, and none reads here.",
    "reader_unfit": "It takes a model to read this, and the served model failed the reading exam.",
    "judge_failed": "The reader could not be reached, or its reply was malformed or misquoted.",
    "too_large": "The text is past a stated limit.",
    "no_model": "The detector needs replays, and no model or upstream was given.",
    "replay_failed": "A replay failed, was cut short or was refused, twice running.",
    "replay_unreadable": "A replay's answer could not be read, twice running.",
    "replay_rejected": "The provider refused the replay's key or its edited request.",
    "rate_limited": "The provider is rate-limiting or overloaded, so replays are backing off.",
    "server_busy": "Replays would have delayed live requests to this server, and no gap came in time.",
    "provider_tools": "Not replayed: the provider would run a tool again.",
    "server_state": "Not replayed: part of the conversation is held by the provider.",
    "background_mode": "Not replayed: the request runs in the background.",
    "signed_request": "Not replayed: the request is signed with SigV4, and no replay key is set.",
    "signed_reasoning": "Not replayed: the edit would invalidate signed reasoning.",
    "edit_unsupported": "Not replayed: the provider's format cannot express the edit.",
    "budget_exhausted": "Today's budget had too little left.",
    "budget_throttled": "The budget is short, so only a share of such checks is run.",
    "no_price": "A dollar cap is set and the model has no known price.",
    "store_unavailable": "The store, which keeps the budget, could not be reached.",
    "replays_paused": "Replays are paused.",
    "dry_run": "A dry run makes no replays.",
    "detector_error": "The detector raised an exception.",
    "detector_timeout": "The detector ran past its time limit.",
    "interrupted": "The detector has not finished: the audit is still pending, or its auditor stopped.",
}
"""Reason codes that any detector may give. Each detector declares its own beside these."""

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
