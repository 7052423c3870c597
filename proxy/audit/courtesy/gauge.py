"""One rate limit of one key: how much of it live traffic does not need.

Headers do not say whether a limit is a token bucket, a fixed window or a sliding one, and what remains of a
window is not spare: most of it is owed to live requests that have yet to come. So a call needs one of
several grounds, each of which is safe for all three.
"""

import math
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from statistics import StatisticsError, correlation

from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.courtesy.limits import Limit, charge
from saidwhy.proxy.live import Span

_TRIFLE = 0.05
"""The share of what remains that may be taken before anything is known of live traffic."""
_SHARE, _LONE_SHARE = 0.6, 0.9
"""The share of spare room that our calls may take together, and that a period's only call may."""
_READINGS_A_PERIOD = 20
_PERIODS_KEPT = 3
_HEADROOM = 3
"""Our output limits are at least this many times what is usually written."""


@dataclass(frozen=True)
class _Reading:
    at: float
    remaining: float
    reset: float
    resets_at: float
    left: float
    """What would have remained without our calls."""


class Gauge:
    def __init__(self, limit: Limit) -> None:
        self._unit, self._reserves = limit.unit, limit.reserves
        self._size = 0.0
        self._period = 1.0
        """The longest reset seen: a window's length, or less than a bucket takes to fill."""
        self._readings: deque[_Reading] = deque()
        self._calls: deque[OwnCall] = deque()
        self._watched = Span(-math.inf, -math.inf)
        """The last unbroken run of live replies."""

    def read(self, limit: Limit, span: Span, *, live: bool) -> None:
        readings, at = self._readings, span.start
        self._size = limit.size or max(self._size, limit.remaining, 1)
        self._period = period = max(self._period, limit.reset)
        if live and span.end > self._watched.end:
            self._watched = Span(self._watched.start if self._is_watched(span.end) else span.end, span.end)
        if readings and at < readings[-1].at:  # A slow reply's news is old.
            return
        opened = at - period + (0 if self._is_sliding() else limit.reset)
        ours = sum(self._least(call) for call in self._calls if opened <= call.sent <= at)
        if len(readings) > 2 and readings[-1].at - readings[-3].at < period / _READINGS_A_PERIOD:
            del readings[-1 if readings[-1].left > readings[-2].left else -2]
        left = min(self._size, limit.remaining + ours)
        readings.append(_Reading(at, limit.remaining, limit.reset, span.end + limit.reset, left))
        while readings[0].at < at - _PERIODS_KEPT * period:
            readings.popleft()

    def book(self, call: OwnCall) -> None:
        self._calls.append(call)
        while self._calls[0].sent < call.sent - _PERIODS_KEPT * self._period:
            self._calls.popleft()

    def most_at(self, now: float) -> float:
        """The most that can remain by now."""
        last = self._readings[-1]
        refilled = min(1, max(0, now - last.at) / (last.reset or 1e-9))
        return last.remaining + (self._size - last.remaining) * refilled

    def fits(self, call: OwnCall, now: float) -> bool:
        last, cost = self._readings[-1], self._most(call)
        flying = [one for one in self._calls if one.ended is None]
        if now >= last.resets_at and not flying and not self._is_watched(now):
            return True  # Only a call can bring news.
        unseen = self._taken(last.at) + sum(self._most(one) for one in flying if one.sent <= last.at)
        remaining = last.remaining - unseen
        lately = self._taken(now - self._period - self._longest_silence())
        if self._is_bucket():  # Its level is all that matters, and half is kept for bursts.
            lone = not lately and cost <= _LONE_SHARE * remaining
            return remaining - cost * (not lone) >= self._size / 2
        if cost > _LONE_SHARE * remaining and now < last.resets_at:
            return False
        return (
            cost + lately <= _TRIFLE * last.left
            or cost + self._taken(last.at + last.reset - self._period) <= _SHARE * self._forgone(now)
            or cost + lately <= (_SHARE if lately else _LONE_SHARE) * self._never_needed(now)
        )

    def _forgone(self, now: float) -> float:
        """What would be left even if others now used the limit's full rate until it resets."""
        last = self._readings[-1]
        return last.left - self._size * max(0, last.resets_at - now) / self._period

    def _never_needed(self, now: float) -> float:
        """The least that live traffic has left, once it has been watched for a whole period."""
        if not self._is_watched(now) or self._watched.seconds < self._period:
            return 0
        return min(reading.left for reading in self._readings)

    def _most(self, call: OwnCall) -> int:
        if call.ended is not None and not call.made:
            return 0
        if self._reserves:
            return charge(self._unit, call.input_tokens, call.output_limit)
        return charge(self._unit, *call.used or (call.input_tokens, call.output_limit // _HEADROOM))

    def _least(self, call: OwnCall) -> int:
        return min(charge(self._unit, *call.used), self._most(call)) if call.used else 0

    def _taken(self, since: float) -> int:
        return sum(self._most(call) for call in self._calls if call.sent > since)

    def _is_watched(self, now: float) -> bool:
        return now - self._watched.end < 2 * self._period

    def _longest_silence(self) -> float:
        """A window may be this much longer than the longest reset that we happened to see."""
        silences = (later.at - earlier.at for earlier, later in pairwise(self._readings))
        return min(self._period, max(silences, default=0))

    def _is_sliding(self) -> bool:
        """A fixed window's reset counts down."""
        readings = self._readings
        watched = readings[-1].at - readings[0].at if readings else 0
        return watched > self._period / 5 and all(one.reset > 0.9 * self._period for one in readings)

    def _is_bucket(self) -> bool:
        """The emptier a bucket, the later it resets. The emptier a window, the sooner."""
        with suppress(StatisticsError):
            levels, resets = zip(*((one.remaining, one.reset) for one in self._readings), strict=True)
            return len(levels) > 2 and correlation(levels, resets) < -0.95
        return False
