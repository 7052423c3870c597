"""When a server has no live call in flight, and how long that is likely to last."""

import math
from collections import deque
from statistics import fmean

from saidwhy.proxy.live import Span

_SHORTEST_GAP = 0.2
_STEADY = 30
_LONGEST_LULL = 60
_SILENT_SECONDS = 600
"""After this long, a forwarder that last had calls in flight is taken to be gone."""


class Gaps:
    def __init__(self) -> None:
        self._open: dict[str, tuple[int, float]] = {}
        self._lengths: deque[float] = deque(maxlen=40)
        self._unbroken = 0
        """Live calls since the last gap worth the name."""
        self.last_end = -math.inf

    def count(self, forwarder: str, in_flight: int, now: float) -> None:
        self._open.pop(forwarder, None)
        if in_flight:
            self._open[forwarder] = in_flight, now

    def add(self, span: Span) -> None:
        gap = span.start - self.last_end
        if 0 < gap < math.inf:
            self._lengths.append(gap)
        self._unbroken = 0 if gap > _SHORTEST_GAP else self._unbroken + 1
        self.last_end = max(self.last_end, span.end)

    def is_busy(self, now: float) -> bool:
        return any(now - at < _SILENT_SECONDS for _, at in self._open.values())

    def has_stopped(self, now: float, at_least: float) -> bool:
        lull = min(_LONGEST_LULL, max(at_least, 2 * max(self._lengths, default=0)))
        return not self.is_busy(now) and now - self.last_end > lull

    @property
    def are_none(self) -> bool:
        """Whether traffic is so steady that waiting for a gap is no use."""
        return self._unbroken >= _STEADY

    def often_fit(self, seconds: float) -> bool:
        return sum(gap > seconds for gap in self._lengths) > len(self._lengths) / 4

    def is_good_start(self, now: float, seconds: float) -> bool:
        """Whether a call of this length is about as harmless now as at the very start of a gap."""
        idle = now - self.last_end
        return (
            not self.is_busy(now) and self._delay(idle, seconds) <= self._delay(0, seconds) + 0.15 * seconds
        )

    def _delay(self, idle: float, seconds: float) -> float:
        """What the next live call can expect to wait, going by the gaps that lasted this long."""
        delays = [max(0, idle + seconds - gap) for gap in self._lengths if gap > idle]
        return fmean(delays) if delays else seconds if self._lengths else idle
