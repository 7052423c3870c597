"""Notices when live calls run, and what their replies say of rate limits.

A request costs a few look-ups. Headers are sifted and keys digested once a report, for each key's last reply.
"""

from collections import defaultdict
from time import monotonic

from saidwhy.proxy.forwarding.message import Message, text
from saidwhy.proxy.live import LimitReport, LiveReport, Load, Span, about_limits, digest, key_of

Times = tuple[float, float, float]  # A call's start, its reply's first byte, and its end.

_MOST_SPANS = 16
_MOST_REPORTS = 256


class Watch:
    def __init__(self) -> None:
        self.open: dict[str, int] = defaultdict(int)
        self._served: dict[str, list[Span]] = defaultdict(list)
        self._replies: dict[object, tuple[str, Message, Message, float, float]] = {}

    def answered(self, route: str, request: Message, reply: Message, start: float) -> bool:
        """Whether there is anything to report."""
        sent, got, refused = request.values, reply.values, reply.status == 429
        limit = got.get(b"x-ratelimit-limit-tokens") or got.get(b"anthropic-ratelimit-input-tokens-limit")
        if not (limit or refused or b"ratelimit-" in reply.lines.lower()):
            return False
        if len(self._replies) < _MOST_REPORTS:
            # Bodies are not read here, so a key's models are told apart by their limits.
            key = sent.get(b"x-api-key") or sent.get(b"api-key") or sent.get(b"x-goog-api-key")
            kind = route, refused, limit, key or sent.get(b"authorization") or request.start
            self._replies[kind] = route, request, reply, start, monotonic()
        return True

    def ended(self, route: str, status: int, times: list[Times]) -> None:
        self.open[route] -= len(times)
        if 200 <= status < 300:
            spans = self._served[route] + [Span(start, end) for start, _, end in times[-_MOST_SPANS:]]
            self._served[route] = sorted(spans, key=lambda span: span.end)[-_MOST_SPANS:]

    def take(self) -> LiveReport:
        loads = defaultdict(Load, {route: Load(count) for route, count in self.open.items() if count})
        for route, spans in self._served.items():
            loads[route].served = spans
        for route, request, reply, start, end in self._replies.values():
            sent = {text(key): text(value) for key, value in request.values.items()}
            key, limits = digest(key_of(sent.get, text(request.start))), about_limits(reply.headers())
            loads[route].limit_reports.append(LimitReport(key, reply.status == 429, limits, Span(start, end)))
        self._served.clear()
        self._replies.clear()
        return LiveReport(dict(loads))
