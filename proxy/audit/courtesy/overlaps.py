"""Whether a server takes calls one at a time, as shown by the calls that overlap."""

from collections import deque
from collections.abc import Sequence
from statistics import median

from saidwhy.proxy.live import Span

SLACK = 0.03
"""Seconds within which two events may have reached the server in either order."""
_MEMORY_SECONDS = 1800


class Overlaps:
    def __init__(self) -> None:
        self._recent: deque[Span] = deque(maxlen=16)
        self._alone: deque[float] = deque(maxlen=30)
        self._queued: deque[tuple[float, bool]] = deque(maxlen=20)
        """For each telling overlap: when, and whether the later call had to wait for the earlier."""

    @property
    def parallel(self) -> bool:
        """A few may mislead: a cache can answer at once, and our own clock readings can be late."""
        together = sum(not queued for _, queued in self._queued)
        return together >= max(2, len(self._queued) / 4)

    @property
    def serial(self) -> bool:
        return sum(queued for _, queued in self._queued) >= 2 and not self.parallel

    @property
    def usual(self) -> float | None:
        """Seconds that a live call takes when it has the server to itself."""
        return median(self._alone) if self._alone else None

    def add_ours(self, span: Span) -> None:
        self._recent.append(span)

    def add_live(self, span: Span, flying: Sequence[Span], *, alone: bool) -> bool:
        """Whether it seems to have queued. It was `alone` if it met no call of ours, even a failed one."""
        others = [one for one in self._recent if one.end > span.start and one.start < span.end]
        self._recent.append(span)
        if alone and not others:
            self._alone.append(span.seconds)
        queued = self._judge(span, [*others, *flying])
        if queued is not None:
            self._queued.append((span.end, queued))
        while self._queued and self._queued[0][0] < span.end - _MEMORY_SECONDS:
            self._queued.popleft()
        return bool(queued)

    def _judge(self, span: Span, others: Sequence[Span]) -> bool | None:
        if any(_overtook(span, other) or _overtook(other, span) for other in others):
            return False
        turn = max((one.end for one in others if one.start < span.start), default=span.start)
        if not (usual := self.usual) or turn - span.start < max(SLACK, 0.3 * usual):
            return None
        if span.end - turn < min(self._alone) / 2:  # Too soon after the one ahead to have waited for it.
            return False
        return True if span.end - turn > 0.8 * usual else None


def _overtook(one: Span, other: Span) -> bool:
    return one.start > other.start + SLACK and one.end < other.end - SLACK
