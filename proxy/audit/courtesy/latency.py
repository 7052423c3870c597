"""Whether live calls that meet ours take longer than those that do not."""

from collections import deque

from saidwhy.proxy.audit.courtesy.overlaps import SLACK

_TOLERATED = 1.15
_BATCH = 20


class Latency:
    def __init__(self) -> None:
        self._undisturbed: deque[float] = deque(maxlen=100)
        self._ordered: list[float] = []
        self._met: list[float] = []

    def quantile(self, share: float) -> float | None:
        ordered = self._ordered = self._ordered or sorted(self._undisturbed)
        return ordered[int(share * (len(ordered) - 1))] if ordered else None

    def is_late(self, seconds: float, share: float = 0.95) -> bool:
        usual = self.quantile(share)
        return usual is not None and seconds > _TOLERATED * usual + SLACK

    def add_undisturbed(self, seconds: float) -> None:
        self._undisturbed.append(seconds)
        self._ordered = []

    def add_met(self, seconds: float) -> bool | None:
        """Whether a batch was slowed, once that can be said. Noise alone seldom makes so many late."""
        self._met.append(seconds)
        slowed = len(self._undisturbed) >= _BATCH / 2 and (
            sum(map(self.is_late, self._met[-5:])) >= 3
            or sum(self.is_late(one, 0.5) for one in self._met) >= 0.8 * _BATCH
        )
        if not slowed and len(self._met) < _BATCH:
            return None
        self._met.clear()
        return slowed
