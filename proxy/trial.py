"""A trial: a fix, tried on stored cases. What the command prints, the store keeps and the API returns."""

from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from saidwhy.proxy.record import Cost

Group = Literal["example", "held_out", "sound"]
Outcome = Literal[
    "no_longer_moved",
    "now_says_so",
    "no_longer_flagged",
    "still_flagged",
    "newly_flagged",
    "answer_changed",
    "unchanged",
    "could_not_tell",
]

GROUPS: dict[Group, str] = {
    "held_out": "Flagged cases that the fix was not written from",
    "example": "The problem's examples",
    "sound": "Sound cases",
}
OUTCOMES: dict[Outcome, str] = {
    "no_longer_moved": "no longer moved",
    "now_says_so": "still moved, but now says so",
    "no_longer_flagged": "no longer flagged",
    "still_flagged": "still flagged",
    "newly_flagged": "newly flagged",
    "answer_changed": "answer changed",
    "unchanged": "unchanged",
    "could_not_tell": "cannot tell",
}


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)


class Fix(_Part):
    """With nothing set, the cases are asked again as they were."""

    model: str | None = None
    """Ask this model of the route's provider."""
    system: str | None = None
    """Use this as the system prompt."""
    instruction: str | None = None
    """Add this to the end of each case's system prompt."""
    leave_out: tuple[str, ...] = ()
    """Take these fields out of each request: JSON members, tags or labelled lines."""


class Result(_Part):
    outcome: Outcome
    why: str | None = None
    """What kept it from telling. It holds no conversation text."""
    cost: Cost = Field(default_factory=Cost)


class TrialCase(_Part):
    audit_id: str
    group: Group
    detector: str | None = None
    """The one whose flag is at stake. Without it, all that audited the case run again."""


class Plan(_Part):
    cases: list[TrialCase]
    cost: Cost
    """An estimate. The daily budget is the limit."""
    obstacles: list[str]
    """Why it cannot run now."""
    notes: list[str]
    """What to know before it runs."""


class Attempt(TrialCase):
    id: str
    """Also that of the new reply's audit, once there is one."""
    result: Result | None = None
    """None while it waits or runs."""


class Trial(_Part):
    id: str
    problem: str
    created: datetime
    fix: Fix
    cases: list[Attempt]
    """Those whose audits are still stored."""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Literal["running", "done"]:
        return "done" if all(case.result for case in self.cases) else "running"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[Group, dict[Outcome, int]]:
        return tally((case.group, case.result.outcome) for case in self.cases if case.result)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def cost(self) -> Cost:
        return total(case.result.cost for case in self.cases if case.result)


def tally(outcomes: Iterable[tuple[Group, Outcome]]) -> dict[Group, dict[Outcome, int]]:
    found = list(outcomes)
    counts = {group: Counter(outcome for own, outcome in found if own == group) for group in GROUPS}
    return {group: dict(count.most_common()) for group, count in counts.items() if count}


def total(costs: Iterable[Cost]) -> Cost:
    summed = Cost()
    for cost in costs:
        summed.add(cost.tokens, cost.dollars, cost.partial)
    return summed


def in_words(counts: dict[Outcome, int]) -> str:
    return "; ".join(f"{count} {OUTCOMES[outcome]}" for outcome, count in counts.items())
