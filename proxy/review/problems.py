"""What a person can ask of problems and do to them. Pages and API both come through here."""

from typing import Literal

from pydantic import BaseModel, Field

from saidwhy.proxy.problem import Problem, Status
from saidwhy.proxy.record import Review
from saidwhy.proxy.review import site
from saidwhy.proxy.review.inputs import Input, Judgement, Text
from saidwhy.proxy.store import Store


class Choice(Input):
    route: Text | None = None
    status: Status | None = None
    limit: int = Field(100, ge=1, le=1000)
    offset: int = Field(0, ge=0, le=10**9)


class Decision(Input):
    status: Status | None = None
    """A `fixed` problem reopens when a later reply is flagged for it. Left out, the status stays."""
    note: str | None = Field(None, max_length=10_000)
    """Left out, the note stays."""


class FlagsJudgement(Judgement):
    label: Literal["confirmed", "false_alarm"]


class Problems(BaseModel):
    items: list[Problem]
    total: int
    """How many match, whatever the `limit`."""


def listing(store: Store, choice: Choice) -> Problems:
    total = sum(store.problems.counts(choice.route, choice.status).values())
    return Problems(items=store.problems.page(**choice.model_dump()), total=total)


def fetch(store: Store, problem_id: str) -> Problem:
    if (problem := store.problems.get(problem_id)) is None:
        raise site.TurnedDown(404, "There is no such problem. Its flags may all have been deleted.")
    return problem


def decide(store: Store, problem_id: str, decision: Decision) -> Problem:
    store.problems.decide(problem_id, decision.status, decision.note)
    return fetch(store, problem_id)


def label_all(store: Store, problem_id: str, judgement: FlagsJudgement, batch: str) -> int:
    """Label each of its flags that has no label, and count them. `batch` lets it be taken back."""
    review = Review(**judgement.model_dump(), detector=fetch(store, problem_id).detector, batch=batch)
    return store.audits.add_reviews(dict.fromkeys(store.problems.unreviewed(problem_id), (review,)))
