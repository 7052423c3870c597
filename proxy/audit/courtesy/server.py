"""One upstream server: whether our calls delay its live ones, and how to keep out of their way.

Until it is seen to serve calls side by side, ours go one at a time, in the gaps of live traffic.
"""

import math
from collections import deque
from statistics import median

from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.courtesy.gaps import Gaps
from saidwhy.proxy.audit.courtesy.latency import Latency
from saidwhy.proxy.audit.courtesy.overlaps import SLACK, Overlaps
from saidwhy.proxy.live import Span

_REST = 40
"""Live calls that are left alone for each that we made late, which keeps those well under one in twenty."""
_LONGEST_REST = 240
_CALM_BATCHES = 5
"""Batches of live calls that must go well, after a slow one, before more of ours run at once."""


class Server:
    def __init__(self) -> None:
        self.gaps = Gaps()
        self._overlaps, self._latency = Overlaps(), Latency()
        self._flying: set[OwnCall] = set()
        self._ended: deque[Span] = deque(maxlen=16)
        self._durations: deque[float] = deque(maxlen=10)
        self._width: int | None = None
        """How many of our calls may run at once, where live latency has had a say."""
        self._wary = 0
        self._peak = 0
        """The most that ran at once since then."""
        self._rest, self._rest_until = 0, -math.inf
        self._late_until = -math.inf
        """The end of the last live call that we made late. Those queued behind it are our doing too."""
        self._gave_way_at: float | None = None
        self._giving_way_helped: deque[bool] = deque([True], maxlen=9)

    def has_room(self, now: float) -> bool:
        latency, gaps, overlaps = self._latency.quantile(0.5) or 0, self.gaps, self._overlaps
        if overlaps.parallel and self._width is None:
            return True
        if gaps.has_stopped(now, 30 * latency) and not overlaps.serial:
            return True
        if gaps.has_stopped(now, 5 * latency):
            return not self._flying
        if self._rest and now < self._rest_until:
            return False
        if self._width and not overlaps.serial:
            return len(self._flying) < self._width
        if self._flying:
            return False
        if gaps.are_none:  # So each call waits to see what the last one did.
            return not self._ended or gaps.last_end > self._ended[-1].end
        return gaps.is_good_start(now, self._duration)

    def is_in_the_way(self, call: OwnCall, now: float) -> bool:
        """Whether to hang up on a call: that wastes it, and only some servers then stop working on it."""
        return (
            self._overlaps.serial
            and self.gaps.is_busy(now)
            and not self.gaps.are_none
            and self.gaps.often_fit(self._duration)
            and median(self._giving_way_helped) >= 0.5
            and abs(call.sent + self._duration - now) > 0.2 * (self._latency.quantile(0.95) or 0)
        )

    def begin(self, call: OwnCall) -> None:
        self._flying.add(call)
        self._peak = max(self._peak, len(self._flying))

    def gave_way(self, now: float) -> None:
        self._gave_way_at = now

    def end(self, call: OwnCall, now: float) -> None:
        self._flying.discard(call)
        span = Span(call.sent, now)
        if call.made:
            self._ended.append(span)
        if call.used:
            self._overlaps.add_ours(span)
            self._durations.append(span.seconds)

    def served_live(self, span: Span) -> None:
        flying = [Span(call.sent, math.inf) for call in self._flying if call.sent < span.end]
        met = bool(flying) or any(one.end > span.start and one.start < span.end for one in self._ended)
        queued = self._overlaps.add_live(span, flying, alone=not met)
        self.gaps.add(span)
        self._rest = max(0, self._rest - 1)
        if self._gave_way_at and span.start < self._gave_way_at < span.end:
            self._giving_way_helped.append(span.seconds < 1.3 * (self._overlaps.usual or 0) + SLACK)
            self._gave_way_at = None
        behind = span.start < self._late_until and span.end < self._rest_until
        if (met or behind) and self._was_held_up(span, queued or behind):
            self._late_until = span.end
            self._rest_for(span.end, anew=met)
        elif not met:
            self._latency.add_undisturbed(span.seconds)
        if met and not self._overlaps.serial and (slowed := self._latency.add_met(span.seconds)) is not None:
            self._adjust_width(slowed, span.end)

    @property
    def _duration(self) -> float:
        """Of our next call, going by the last ones."""
        return median(self._durations) if self._durations else self._latency.quantile(0.5) or 0

    def _was_held_up(self, span: Span, queued: bool) -> bool:
        overlaps = self._overlaps
        return (overlaps.serial or (queued and not overlaps.parallel)) and self._latency.is_late(span.seconds)

    def _rest_for(self, now: float, *, anew: bool) -> None:
        sure = self._overlaps.serial or self._width
        self._rest = (_REST if sure else _REST // 4) + self._rest * (now < self._rest_until)
        if anew:
            self._rest_until = now + _LONGEST_REST

    def _adjust_width(self, slowed: bool, now: float) -> None:
        if slowed:
            running = min(self._width or math.inf, self._peak)
            self._width, self._wary = max(1, int(running) // 2), _CALM_BATCHES
            if running <= 1:
                self._rest_for(now, anew=True)
        elif self._wary:
            self._wary -= 1
        elif self._width or not self._overlaps.parallel:
            self._width = min(2 * (self._width or 1), 2**16)
        self._peak = len(self._flying)
