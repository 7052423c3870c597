"""What is known of each key's limits: from headers, and from 429s."""

import math
from dataclasses import dataclass, field

from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.courtesy.gauge import Gauge
from saidwhy.proxy.audit.courtesy.limits import Limit, Tier
from saidwhy.proxy.live import Span

_FIRST_PAUSE, _LONGEST_PAUSE = 2, 900
_LONGEST_LIVE_PAUSE = 60
_WIDEST_SPACING = 30
_HALF_LIFE = 120
"""Seconds in which spacing halves, while no live request is refused."""


class Allowance:
    """One key's limits, for the models of one tier."""

    def __init__(self) -> None:
        self.gauges: dict[str, Gauge] = {}
        self.refused_until = -math.inf
        self._refused_at = self._called_at = -math.inf
        self._spacing = 0.0

    def read(self, limits: list[Limit], span: Span, *, live: bool) -> None:
        for limit in limits:
            self.gauges.setdefault(limit.unit, Gauge(limit)).read(limit, span, live=live)

    def refused_live(self, now: float, asked: float) -> None:
        """If that may be our doing, and no header says how much is too much, calls are spaced out."""
        spacing = self._spacing_at(now)
        if not self.gauges and self._called_at > max(self._refused_at, now - _LONGEST_LIVE_PAUSE):
            spacing = min(_WIDEST_SPACING, max(_FIRST_PAUSE, 2 * spacing))
        self._spacing, self._refused_at = spacing, now
        pause = min(_LONGEST_LIVE_PAUSE, max(_FIRST_PAUSE, spacing, asked))
        self.refused_until = max(self.refused_until, now + pause)

    def fits(self, call: OwnCall, now: float) -> bool:
        spaced = now >= self._called_at + self._spacing_at(now)
        return spaced and all(gauge.fits(call, now) for gauge in self.gauges.values())

    def book(self, call: OwnCall) -> None:
        self._called_at = call.sent
        for gauge in self.gauges.values():
            gauge.book(call)

    def is_apart_from(self, limits: list[Limit], now: float) -> bool:
        """Whether a reply to another key shows far more room than this one can have had."""
        return any(
            limit.remaining > self.gauges[limit.unit].most_at(now) + (limit.size or limit.remaining) / 4
            for limit in limits
            if limit.unit in self.gauges
        )

    def _spacing_at(self, now: float) -> float:
        return self._spacing * math.exp2((self._refused_at - now) / _HALF_LIFE)


@dataclass
class Lane:
    """Our calls with one key to one model."""

    tier: Tier = ()
    """As their replies give it."""
    apart: set[str] = field(default_factory=set)
    """Callers whose limits this key is known not to share."""
    tried: bool = False
    gave_up: bool = False
    """A call has waited in vain, and none has gone since."""
    paused_until: float = -math.inf
    _pause: float = 0

    def ended(self, call: OwnCall, now: float) -> None:
        """The pause doubles until a call is served, but only once for calls that were in flight together."""
        sat_it_out = call.sent >= self.paused_until
        if call.pause is not None:
            seconds = max(_FIRST_PAUSE, self._pause * (2 if sat_it_out else 1), call.pause)
            self._pause = min(_LONGEST_PAUSE, seconds)
            self.paused_until = max(self.paused_until, now + self._pause)
        elif call.used and sat_it_out:
            self._pause = 0
