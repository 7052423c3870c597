"""Where each replay and reading waits for its turn."""

import asyncio
import contextlib
import itertools
import random
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Mapping
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.courtesy.limits import read_limits
from saidwhy.proxy.audit.courtesy.policy import Policy
from saidwhy.proxy.audit.courtesy.turn import POLL_SECONDS, Turn
from saidwhy.proxy.audit.messages import Cause, Yielded
from saidwhy.proxy.exchange import Headers
from saidwhy.proxy.live import LiveReport

_LONGEST_WAIT = 600
_SHORT_WAIT = 30
"""Seconds, where the provider has asked for a pause or the last call waited in vain."""
_MOST_WAITING = 64
"""Calls with one key to one model. More could not be served in time, and would crowd out other keys."""
_PARKED_AFTER = 1

_GIVING_UP: dict[Cause, tuple[str, str | None]] = {
    "back_off": ("rate_limited", None),
    "live_refused": ("rate_limited", "Live requests with this key are being refused with 429."),
    "no_room": ("rate_limited", "The key's rate limit had no room to spare beside live traffic."),
    "server_busy": ("server_busy", None),
}


@dataclass(eq=False)
class _Waiter:
    call: OwnCall
    rank: int
    since: float
    cause: Cause | None = None


class Gate:
    def __init__(
        self, at_once: int | None = None, report: Callable[[Yielded | OwnCall], None] = lambda _: None
    ):
        """`report` is also told of each call as it begins and ends, for the other workers of a fleet."""
        self._policy, self._at_once, self._report = Policy(), at_once, report
        self._ranks: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        self._next_rank = itertools.count()
        self._waiting: list[_Waiter] = []
        self._flying = 0

    @property
    def parked(self) -> int:
        """Audits that are only waiting, and so need not keep others from starting."""
        now = time.monotonic()
        return len({one.rank for one in self._waiting if one.cause and now - one.since > _PARKED_AFTER})

    def see(self, report: LiveReport, origins: Mapping[str, str]) -> None:
        self._policy.see(report, origins, time.monotonic(), time.time())

    def hear(self, call: OwnCall) -> None:
        self._policy.hear(call, time.monotonic())

    @contextlib.asynccontextmanager
    async def turn(
        self, call: OwnCall, route: str, audit: object, served: Headers = ()
    ) -> AsyncIterator[Turn]:
        """Around one call, or raises `Inconclusive`. `served` are the audited reply's headers."""
        self._policy.start_from(call, read_limits(served, time.time()), time.monotonic())
        await self._wait(call, route, self._ranks.setdefault(audit, next(self._next_rank)))
        self._policy.begin(call, time.monotonic())
        self._flying += 1
        self._report(call)
        try:
            yield Turn(call, self._policy.servers[call.origin])
        finally:
            self._flying -= 1
            self._policy.end(call, time.monotonic())
            self._report(call)

    async def _wait(self, call: OwnCall, route: str, rank: int) -> None:
        self._waiting.append(waiter := _Waiter(call, rank, time.monotonic()))
        yielded: defaultdict[Cause, float] = defaultdict(float)

        def account_for_it() -> None:
            while yielded:
                self._report(Yielded(route, *yielded.popitem()))

        try:
            while True:
                now = time.monotonic()
                waiter.cause = cause = self._why_wait(waiter, now)
                if not cause and (self._at_once is None or self._flying < self._at_once):
                    return
                await asyncio.sleep(self._next_look(waiter, now))
                if cause:
                    yielded[cause] += time.monotonic() - now
                    if yielded[cause] > _PARKED_AFTER:
                        account_for_it()
        finally:
            self._waiting.remove(waiter)
            account_for_it()

    def _why_wait(self, waiter: _Waiter, now: float) -> Cause | None:
        """The oldest audit goes first, so that its replays follow each other while the prompt is cached."""
        call = waiter.call
        if now >= self._policy.lane(call).paused_until:
            for other in self._waiting:
                if other.rank < waiter.rank and other.cause and _competes(other, call):
                    return other.cause
        return self._policy.why_wait(call, now, now - waiter.since)

    def _next_look(self, waiter: _Waiter, now: float) -> float:
        """Seconds until then. Raises `Inconclusive` if it is time to give up."""
        lane = self._policy.lane(waiter.call)
        if cause := waiter.cause:
            pause = lane.paused_until - now
            ahead = self._waiting[: self._waiting.index(waiter)]
            crowded = sum(one.call.lane == waiter.call.lane for one in ahead) >= _MOST_WAITING
            if now - waiter.since > (_SHORT_WAIT if lane.gave_up else _LONGEST_WAIT):
                lane.gave_up = True
                raise Inconclusive(*_GIVING_UP[cause])
            if crowded or pause > _SHORT_WAIT:
                raise Inconclusive(*_GIVING_UP[cause])
            if pause > 0:
                return pause
        return POLL_SECONDS * random.uniform(0.5, 1.5)  # So that workers do not all start on the same news.


def _competes(ahead: _Waiter, call: OwnCall) -> bool:
    if ahead.cause == "server_busy":
        return ahead.call.origin == call.origin
    if ahead.call.sample_rate and not call.sample_rate:  # A forced audit does not queue behind paced ones.
        return False
    return (ahead.call.lane, ahead.call.caller) == (call.lane, call.caller)
