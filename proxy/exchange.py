"""What the live path hands over: a copy of an exchange, and counts of all that it saw."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Literal

from saidwhy.proxy.marks import Passed
from saidwhy.proxy.provenance import Provenance

Trigger = Literal["sampled", "forced", "kept", "file", "on_demand", "compared"]
"""Why a record exists. Only `sampled` audits are a sample, so only they enter rates."""

Headers = tuple[tuple[str, str], ...]


class Outcome(StrEnum):
    """Every request ends in exactly one of these."""

    NOT_SAMPLED = "not_sampled"
    OPTED_OUT = "opted_out"
    MAYBE_OPTED_OUT = "maybe_opted_out"
    REPLAY = "replay"
    UNKNOWN_API = "unknown_api"
    KEPT = "kept"
    NOT_KEPT = "not_kept"
    AUDITED = "audited"
    PROVIDER_ERROR = "provider_error"
    CUT = "cut"
    CALLER_LEFT = "caller_left"
    TOO_LARGE = "too_large"
    UNREADABLE = "unreadable"
    QUEUE_FULL = "queue_full"
    SHUTDOWN = "shutdown"
    LOST = "lost"
    EXPIRED = "expired"
    SET_ASIDE = "set_aside"
    STORE_FAILED = "store_failed"
    DELETED = "deleted"

    @property
    def meaning(self) -> str:
        return _UNSAMPLED.get(self) or _SAMPLED[self]

    @property
    def sampled(self) -> bool:
        """Whether the request had been chosen for an audit."""
        return self in _SAMPLED

    @property
    def lost(self) -> bool:
        """Whether a whole reply had been chosen, and we failed to audit it."""
        not_ours = (Outcome.AUDITED, Outcome.PROVIDER_ERROR, Outcome.CUT, Outcome.CALLER_LEFT)
        return self.sampled and self not in (*not_ours, Outcome.DELETED)

    def counted_as(self, trigger: str) -> "Outcome | None":
        """For a job that ended so. An audit on demand is no request, so it is not counted."""
        if trigger in ("on_demand", "compared"):
            return None
        return Outcome.NOT_KEPT if trigger == "kept" and self is not Outcome.KEPT else self


_UNSAMPLED = {
    Outcome.NOT_SAMPLED: "It was not sampled.",
    Outcome.OPTED_OUT: "The caller sent `X-Saidwhy-Audit: never`.",
    Outcome.MAYBE_OPTED_OUT: "Its trace came after a crash, which may have lost its opt-out.",
    Outcome.REPLAY: "It is a replay from saidwhy, which is never sampled.",
    Outcome.UNKNOWN_API: "It is not a call to a model API that saidwhy reads.",
    Outcome.KEPT: "It was not sampled, but was stored so that it can be audited on demand.",
    Outcome.NOT_KEPT: "It was not sampled, and could not be stored for a later audit.",
}
_SAMPLED = {
    Outcome.AUDITED: "The detectors ran.",
    Outcome.PROVIDER_ERROR: "The provider could not be reached, or answered with an error.",
    Outcome.CUT: "The provider cut the reply short.",
    Outcome.CALLER_LEFT: "The caller left before the reply ended.",
    Outcome.TOO_LARGE: "The exchange is past a size limit.",
    Outcome.UNREADABLE: "The request or the reply could not be parsed.",
    Outcome.QUEUE_FULL: "The audit queue was full.",
    Outcome.SHUTDOWN: "saidwhy was stopped, and the audit could not wait in the store.",
    Outcome.LOST: "saidwhy crashed before the audit had finished, or Redis lost it.",
    Outcome.EXPIRED: "It waited too long in the queue.",
    Outcome.SET_ASIDE: "It kept crashing or stalling the auditor.",
    Outcome.STORE_FAILED: "The store could not be written.",
    Outcome.DELETED: "It was deleted before its audit had finished.",
}


@dataclass(frozen=True)
class Obstacle:
    """Why a request cannot be replayed. Its audit runs what needs no replay, and says this of the rest."""

    reason: str
    summary: str | None = None
    """In place of the reason's usual one. It holds no user text."""


@dataclass(frozen=True, repr=False)  # No repr: it holds text and keys.
class Exchange:
    """A request and its whole 2xx reply, as they crossed the wire."""

    id: str
    received: float
    """When the reply ended, in Unix time."""
    route: str
    trigger: Trigger
    probability: float | None
    """The chance that it had of being drawn; None unless `trigger` is `sampled`."""
    path: str
    """With its query, as the caller sent it."""
    request_headers: Headers
    """As forwarded, keys included."""
    request_body: bytes
    response_headers: Headers
    response_body: bytes
    tags: dict[str, str] = field(default_factory=dict)
    caller_left: bool = False
    """The caller hung up before HTTP had ended the stream, perhaps on reading its last event."""
    upstream: str | None = None
    """Where it went, and so the only place that its keys may go again."""
    obstacle: Obstacle | None = None
    redacted: bool = False
    """Something was cut out of its text while it waited."""
    key_dropped: bool = False
    """The caller sent a key that was not kept, so only a replay key can reach the model."""
    reply_is_read: bool = False
    """Whether `response_body` holds a `Completion` as JSON, in place of the provider's own bytes."""
    provenance: Provenance | None = None
    """Of one that was ingested."""

    @property
    def size(self) -> int:
        return len(self.request_body) + len(self.response_body)


def header(headers: Headers, name: str) -> str | None:
    """The first value of a header, whose `name` is given in lower case."""
    return next((value for key, value in headers if key.lower() == name), None)


LATENCY_BUCKETS = tuple(0.01 * 2**power for power in range(17))
"""Upper bounds in seconds: the GenAI conventions' buckets, carried on for slow reasoning models."""


@dataclass
class Latencies:
    counts: list[int] = field(default_factory=lambda: [0] * (len(LATENCY_BUCKETS) + 1))
    """For each bucket and one beyond, not cumulative."""
    seconds: float = 0.0


@dataclass
class TrafficReport:
    """What one forwarder saw since its last report. Every key starts with the route's name."""

    requests: dict[tuple[str, int], int] = field(default_factory=dict)
    """By status; 499 if the caller left before there was one."""
    errors: dict[tuple[str, str], int] = field(default_factory=dict)
    """Failures that were not the provider's own answer: `unreachable`, `tls`, `cut`."""
    outcomes: dict[tuple[str, Outcome], int] = field(default_factory=dict)
    """For requests that ended in the forwarder. One that was handed over gets its outcome later."""
    overrides: dict[tuple[str, str], int] = field(default_factory=dict)
    """`X-Saidwhy-*` headers that were obeyed: `always`, `never`, `route`."""
    duration: dict[str, Latencies] = field(default_factory=dict)
    first_byte: dict[str, Latencies] = field(default_factory=dict)
    passed: list[Passed] = field(default_factory=list)
    """Each call to a model, drawn or not, so that its trace is not drawn again."""
    open_streams: int = 0
    """Requests in flight right now: a level, not a count since the last report."""
