"""Keeps label values few and well formed, whatever callers and providers send."""

from collections import defaultdict
from collections.abc import Hashable

OTHER = "other"


def tidy(text: str, longest: int = 200) -> str:
    """A caller's text, made safe to export: one lone surrogate would fail the whole scrape or batch."""
    return text[:longest].encode(errors="replace").decode()


class LabelLimit:
    """Admits the first `shared` values over all routes, and `assured` for each route whatever others took."""

    def __init__(self, shared: int, assured: int) -> None:
        self._free = shared
        self._assured = assured
        self._taken: defaultdict[str, set[Hashable]] = defaultdict(set)

    def admits(self, route: str, value: Hashable) -> bool:
        taken = self._taken[route]
        if value not in taken and (self._free > 0 or len(taken) < self._assured):
            taken.add(value)
            self._free -= 1
        return value in taken

    def label(self, route: str, name: str) -> str:
        name = tidy(name) or "unknown"
        return name if self.admits(route, name) else OTHER
