"""Copies of drawn exchanges, within a bound for each and a bound for all."""

import secrets
import time
from dataclasses import dataclass, field

from saidwhy.proxy.exchange import Exchange, Headers, Outcome, Trigger
from saidwhy.proxy.forwarding.plan import RoutePlan
from saidwhy.proxy.link import Link

_ROOM = 64 * 2**20


@dataclass
class Outbox:
    """The memory for copies: those still growing, and those that the supervisor has yet to take."""

    link: Link
    growing: int = 0

    def has_room(self, size: int, max_body: int) -> bool:
        return self.growing + self.link.backlog + size <= max(_ROOM, 4 * max_body)


@dataclass(repr=False)  # No repr: it holds text and keys.
class Copy:
    outbox: Outbox
    max_body: int
    route: RoutePlan
    trigger: Trigger
    path: str
    request_headers: Headers
    tags: dict[str, str]
    _request: bytearray = field(default_factory=bytearray)
    _response: bytearray = field(default_factory=bytearray)
    _lost: Outcome | None = None

    def add_request(self, chunk: bytes) -> None:
        self._add(self._request, chunk)

    def add_response(self, chunk: bytes) -> None:
        self._add(self._response, chunk)

    def give_up(self, why: Outcome) -> Outcome:
        """Free the copy, and name the request's outcome. The first reason stands."""
        self._free()
        self._lost = self._lost or (Outcome.NOT_KEPT if self.trigger == "kept" else why)
        return self._lost

    def hand_over(self, response_headers: Headers, caller_left: bool) -> Outcome | None:
        """Send the exchange to the supervisor, or else say why not."""
        if self._lost or not self.outbox.has_room(0, self.max_body):
            return self.give_up(Outcome.QUEUE_FULL)
        now = time.time()  # The queue ages a job from this, so the model's own time must not count.
        exchange = Exchange(
            id=f"{int(now * 1000):012x}{secrets.token_hex(10)}",
            received=now,
            route=self.route.name,
            trigger=self.trigger,
            probability=self.route.sample_rate if self.trigger == "sampled" else None,
            path=self.path,
            request_headers=self.request_headers,
            request_body=bytes(self._request),
            response_headers=response_headers,
            response_body=bytes(self._response),
            tags=self.tags,
            caller_left=caller_left,
            upstream=self.route.upstream,
        )
        self._free()
        self.outbox.link.send(exchange)
        return None

    def _add(self, body: bytearray, chunk: bytes) -> None:
        if self._lost:
            return
        if len(body) + len(chunk) > self.max_body:
            self.give_up(Outcome.TOO_LARGE)
        elif not self.outbox.has_room(len(chunk), self.max_body):
            self.give_up(Outcome.QUEUE_FULL)
        else:
            body += chunk
            self.outbox.growing += len(chunk)

    def _free(self) -> None:
        self.outbox.growing -= len(self._request) + len(self._response)
        self._request.clear()
        self._response.clear()
