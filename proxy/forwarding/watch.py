"""Notes when live calls run, and what their replies say of rate limits.

A request costs a few look-ups. Headers are sifted and keys digested once a report, for each key's last reply.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping
from time import monotonic

from saidwhy.proxy.live import LiveReport, Load, Sighting, Span, about_limits, digest, key_of

_MOST_SPANS = 16
_MOST_SIGHTINGS = 256

AnyCase = Mapping[str, str]
"""Headers, found by a name in lower case however it was spelled."""


class Watch:
    def __init__(self) -> None:
        self._open: Counter[str] = Counter()
        self._served: defaultdict[str, deque[tuple[float, float]]] = defaultdict(
            lambda: deque(maxlen=_MOST_SPANS)
        )
        self._replies: dict[tuple[str, str, bool, str | None], tuple[AnyCase, float, float]] = {}

    def opened(self, route: str) -> None:
        self._open[route] += 1

    def answered(self, route: str, path: str, sent: AnyCase, status: int, got: AnyCase, start: float) -> bool:
        """Whether there is anything to report."""
        limit = got.get("x-ratelimit-limit-tokens") or got.get("anthropic-ratelimit-input-tokens-limit")
        if not (limit or status == 429 or "ratelimit-" in "".join(got).lower()):
            return False
        if len(self._replies) < _MOST_SIGHTINGS:
            # Bodies are not read here, so a key's models are told apart by their limits.
            self._replies[route, key_of(sent.get, path), status == 429, limit] = got, start, monotonic()
        return True

    def closed(self, route: str, start: float, *, served: bool) -> None:
        self._open[route] -= 1
        if served:
            self._served[route].append((start, monotonic()))

    def take(self) -> LiveReport:
        loads = defaultdict(Load, {route: Load(count) for route, count in self._open.items() if count})
        for route, spans in self._served.items():
            loads[route].served = [Span(*span) for span in spans]
        for (route, key, refused, _), (got, start, end) in self._replies.items():
            sighting = Sighting(digest(key), refused, about_limits(got.items()), Span(start, end))
            loads[route].sightings.append(sighting)
        self._served.clear()
        self._replies.clear()
        return LiveReport(dict(loads))
