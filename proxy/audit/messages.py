"""What `serve` and its auditor say to each other, beside `Settings` and `Exchange`."""

from dataclasses import dataclass, field
from typing import Literal

from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.exchange import Exchange, Outcome
from saidwhy.proxy.live import LiveReport
from saidwhy.proxy.providers import Unreadable, storable
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store import deletions

Purpose = Literal["replay", "read", "judge"]
Cause = Literal["back_off", "live_refused", "no_room", "server_busy"]
"""Why a call waits."""

News = LiveReport | OwnCall
"""What an auditor hears of the others who use its providers."""


@dataclass(frozen=True)
class Rerun:
    """Audit a stored reply on demand."""

    id: str
    received: float
    route: str
    source: str
    """The id of the stored record."""
    detectors: tuple[str, ...] | None
    trigger: Literal["on_demand", "compared"] = "on_demand"
    """If `compared`, it is asked again with a fix, which the store holds under this job's id."""
    tags: dict[str, str] = field(default_factory=dict)


Job = Exchange | Rerun


def names_of(job: Job) -> list[str]:
    """All by which a delete can name it."""
    ids = (job.id, job.source) if isinstance(job, Rerun) else (job.id,)
    return deletions.names(ids, {storable(name): storable(value) for name, value in job.tags.items()})


def outcome_of(job: Job, error: Unreadable) -> Outcome:
    return Outcome.CALLER_LEFT if isinstance(job, Exchange) and job.caller_left else error.outcome


@dataclass(frozen=True)
class Deleted:
    """Tells the auditor to give up a job."""

    job_id: str


@dataclass(frozen=True)
class Alive:
    parked: int = 0
    """Audits that are waiting for live traffic to leave room."""


@dataclass(frozen=True)
class Yielded:
    route: str
    cause: Cause
    seconds: float


@dataclass(frozen=True)
class Spent:
    route: str
    model: str
    purpose: Purpose
    input_tokens: int
    output_tokens: int
    dollars: float | None
    reply_id: str | None = None
    """By which a gateway's record of this call is known as ours."""


@dataclass(frozen=True)
class Finished:
    job_id: str
    outcome: Outcome
    audit: Audit | None = None
