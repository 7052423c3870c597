"""What `serve` and its auditor say to each other, beside `Settings` and `Exchange`."""

from dataclasses import dataclass
from typing import Literal

from saidwhy.proxy.audit.courtesy.calls import Call
from saidwhy.proxy.exchange import Exchange, Outcome
from saidwhy.proxy.live import LiveReport
from saidwhy.proxy.record import Audit

Purpose = Literal["replay", "read", "judge"]
Cause = Literal["back_off", "live_refused", "no_room", "server_busy"]
"""Why a call waits."""

News = LiveReport | Call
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
    trigger: Literal["on_demand"] = "on_demand"


Job = Exchange | Rerun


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


@dataclass(frozen=True)
class Finished:
    job_id: str
    outcome: Outcome
    audit: Audit | None = None
