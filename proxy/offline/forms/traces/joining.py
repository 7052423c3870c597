"""Joins a call's span to the log records that hold its messages. They come apart, in any order."""

from collections import OrderedDict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from saidwhy.proxy.offline.forms.traces import awaits_logs
from saidwhy.proxy.offline.forms.traces.genai_logs import CHOICE
from saidwhy.proxy.offline.forms.traces.span import Span

_Key = tuple[str, str]

_SECONDS_WITHOUT_LOGS = 10
"""That a span waits, if its service has sent none: then the likely cause is that capture is off."""
_SECONDS_FOR_PARTNER = 60
_SECONDS_FOR_REPLY = 900
"""A call's messages are logged as it starts, and a model may think for long."""
_MOST_WAITING, _MOST_SERVICES = 20_000, 1000
_MOST_CHARACTERS = 64 * 2**20


@dataclass
class _Waiting:
    until: float = 0.0
    size: int = 0
    span: Span | None = None
    logs: list[Span] = field(default_factory=list)
    has_reply: bool = False
    arrivals: dict[int, float] = field(default_factory=dict)
    """When each record first came. Equal records in one post are two turns; in two posts, a resend."""

    def joined(self) -> Span:
        in_order = sorted(self.logs, key=lambda log: log.ended)
        return replace(
            self.span or in_order[-1], events=tuple(event for log in in_order for event in log.events)
        )


class Joiner:
    """Gives back each call once it is whole, or has waited long enough. Other spans pass straight through."""

    def __init__(self) -> None:
        self._waiting: OrderedDict[_Key, _Waiting] = OrderedDict()
        self._whole: dict[_Key, None] = {}
        self._size = 0
        self._logging_services: set[str] = set()

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, span: Span, now: float) -> Iterator[Span]:
        """`now` is the same for all of one post. A bad attribute raises, and changes nothing."""
        key = span.trace_id, span.span_id
        if not span.events and (span.is_log or not awaits_logs(span)):
            if key in self._waiting and (span.failed or "gen_ai.operation.name" in span.attributes):
                self._take(key)  # This record holds the whole call.
            yield span
            return
        # Lazy attributes would keep their whole batch in memory.
        span = replace(span, attributes=dict(span.attributes))
        waiting = self._waiting.setdefault(key, _Waiting())
        written = repr((span.ended, span.attributes, span.events))
        if waiting.arrivals.setdefault(hash(written), now) != now:
            return
        if not span.is_log:
            waiting.span = span
        else:
            waiting.logs.append(span)
            waiting.has_reply |= span.events[0][0] == CHOICE
            if len(self._logging_services) < _MOST_SERVICES:
                self._logging_services.add(span.service)
        waiting.size += len(written)
        self._size += len(written)
        waiting.until = now + self._seconds_to_wait(waiting)
        if waiting.span and waiting.has_reply and len(waiting.logs) > 1:
            self._whole[key] = None
        while len(self._waiting) > _MOST_WAITING or self._size > _MOST_CHARACTERS:
            yield from self._give_up([next(iter(self._waiting))])

    def whole(self) -> Iterator[Span]:
        """Ask at the end of a post, whose last record may be one more turn."""
        return self._give_up(list(self._whole))

    def due(self, now: float) -> Iterator[Span]:
        """Those that wait no longer. At infinity, all."""
        return self._give_up([key for key, waiting in self._waiting.items() if waiting.until <= now])

    def _seconds_to_wait(self, waiting: _Waiting) -> float:
        if waiting.span and waiting.span.service not in self._logging_services:
            return _SECONDS_WITHOUT_LOGS
        return _SECONDS_FOR_PARTNER if waiting.span or waiting.has_reply else _SECONDS_FOR_REPLY

    def _give_up(self, keys: list[_Key]) -> Iterator[Span]:
        for waiting in [self._take(key) for key in keys]:
            if waiting.span or waiting.has_reply:
                yield waiting.joined()

    def _take(self, key: _Key) -> _Waiting:
        waiting = self._waiting.pop(key)
        self._whole.pop(key, None)
        self._size -= waiting.size
        return waiting
