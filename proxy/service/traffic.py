"""The traffic port, and the forwarders that share it."""

import asyncio
import logging
import secrets
import socket
import time
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from saidwhy.proxy.config import DEFAULT_ROUTE, Settings
from saidwhy.proxy.exchange import Exchange, TrafficReport
from saidwhy.proxy.forwarding.plan import Drain, Plan, Ready, RoutePlan, Shortage
from saidwhy.proxy.live import LiveReport
from saidwhy.proxy.marks import of_forwarded
from saidwhy.proxy.providers import AUDITABLE
from saidwhy.proxy.service.child import Child

if TYPE_CHECKING:
    from saidwhy.proxy.service.outcomes import OutcomeCounter

log = logging.getLogger(__name__)


class Forwarders:
    """We hold the listening socket, so connections wait for a forwarder that is being restarted."""

    def __init__(self, settings: Settings, listener: socket.socket) -> None:
        self._listener, self._name = listener, secrets.token_hex(8)
        self.port: int = listener.getsockname()[1]
        self._children = [
            Child("forwarder", "saidwhy.proxy.forwarding", _plan(settings), listener)
            for _ in range(settings.workers)
        ]
        self._ready: set[int] = set()
        self._short: set[int] = set()
        """Out of file descriptors. Even one such forwarder drops its share of new connections."""

    @property
    def ready(self) -> bool:
        return bool(self._ready) and not self._short

    async def start(self) -> None:
        for child in self._children:
            await child.start()

    def configure(self, settings: Settings) -> None:
        for child in self._children:
            child.configure(_plan(settings))

    async def supervise(
        self,
        outcomes: "OutcomeCounter",
        hand_over: Callable[[Exchange], object],
        tell: Callable[[LiveReport], None],
        note: Callable[[Iterable[int]], None],
        note_opt_outs: Callable[[Iterable[int]], None],
    ) -> None:
        """Returns when every forwarder has drained."""

        def receive(forwarder: int, message: object) -> None:
            match message:
                case Exchange():
                    hand_over(message)
                case TrafficReport():
                    outcomes.traffic(forwarder, message)
                    note(of_forwarded(message.passed, time.time()))
                    note_opt_outs(of_forwarded((call for call in message.passed if call[-1]), time.time()))
                case LiveReport(loads):
                    tell(LiveReport(loads, f"{self._name}/{forwarder}"))
                case Ready():
                    self._ready.add(forwarder)
                case Shortage(True):
                    self._short.add(forwarder)
                    outcomes.metrics.descriptor_shortage()
                    log.error(
                        "a forwarder has run out of file descriptors: raise the hard limit on open files"
                    )
                case Shortage(False):
                    self._short.discard(forwarder)
                    log.info("the forwarder has file descriptors again")

        def died(forwarder: int) -> None:
            self._ready.discard(forwarder)
            self._short.discard(forwarder)
            outcomes.traffic(forwarder, TrafficReport())
            receive(forwarder, LiveReport({}))
            outcomes.metrics.restart("forwarder")

        await asyncio.gather(
            *(
                child.supervise(partial(receive, forwarder), partial(died, forwarder))
                for forwarder, child in enumerate(self._children)
            )
        )

    def drain(self) -> None:
        for child in self._children:
            child.stop(Drain())
        self._listener.close()

    def kill(self) -> None:
        for child in self._children:
            child.kill()


def _plan(settings: Settings) -> Plan:
    routes = tuple(
        RoutePlan(
            name=route.name,
            upstream=route.upstream,
            sample_rate=route.sample_rate,
            path=route.match.path if route.match else None,
            headers=route.match.headers if route.match else {},
            named_only=route.match is None and route.name != DEFAULT_ROUTE,
        )
        for route in settings.all_routes.values()
        if route.match is None or route.match.takes_forwarded
    )
    return Plan(
        routes=routes,
        auditable=AUDITABLE,
        trust_headers=settings.trust_headers,
        keep_everything=settings.keep == "everything",
        max_body=settings.max_body,
        drain_seconds=settings.drain_seconds,
    )
