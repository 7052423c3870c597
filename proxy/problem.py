"""A problem: the flags of one route that share a cause. What the store gives and the API returns."""

from datetime import date, datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict

from saidwhy.detectors.core.cause import Cause

Status = Literal["open", "accepted", "fixed", "dismissed"]
Direction = Literal["new", "rising", "steady", "falling", "quiet"]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)


class Day(_Part):
    day: date
    flags: int
    judged: int
    """How many of the route's replies the detector judged, or found nothing to test in."""


class Trend(_Part):
    direction: Direction
    """Of the share of judged replies, in the last 7 days against the 7 before. `quiet` is no flag in 7."""
    days: list[Day]
    """The last 14 in UTC, oldest first."""


class Version(_Part):
    model: str
    prompt_version: str | None


class Share(Version):
    flags: int


class Reviews(_Part):
    confirmed: int
    false_alarms: int
    unreviewed: int
    precision: float | None
    """The share of reviewed flags that were confirmed."""
    interval: tuple[float, float] | None
    """At 95%."""


class Example(_Part):
    audit_id: str
    created: datetime
    passage: str | None


class Problem(_Part):
    id: str
    route: str
    detector: str
    title: str
    cause: Cause
    advice: str
    """What to do about it."""
    status: Status
    note: str
    flags: int
    """Those that are still stored."""
    first_seen: datetime
    last_seen: datetime
    decided: datetime | None
    """When somebody last changed its status."""
    reopened: datetime | None
    """When it last came back after it was marked fixed."""
    began_under: Version
    seen_under: list[Share]
    """The ten commonest."""
    trend: Trend
    reviews: Reviews
    examples: list[Example]
    """Confirmed flags first, then distinct wordings and clear results. No false alarms."""
