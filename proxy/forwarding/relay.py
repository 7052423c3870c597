"""What the requests of one forwarder share."""

import os
from time import monotonic
from typing import TYPE_CHECKING

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.forwarding.copies import Outbox
from saidwhy.proxy.forwarding.failures import NO_ROUTE, UNKNOWN_ROUTE, Failure
from saidwhy.proxy.forwarding.headers import ROUTE_KEY
from saidwhy.proxy.forwarding.message import Message
from saidwhy.proxy.forwarding.plan import Plan, RoutePlan, Shortage
from saidwhy.proxy.forwarding.sampling import match_route, named_route
from saidwhy.proxy.forwarding.tally import Tally
from saidwhy.proxy.forwarding.upstream import Upstream
from saidwhy.proxy.link import Link

if TYPE_CHECKING:
    from saidwhy.proxy.forwarding.caller import Caller

_CALM_SECONDS = 2


class Relay:
    def __init__(self, link: Link, plan: Plan) -> None:
        self._link, self.tally, self.outbox = link, Tally(link), Outbox(link)
        self.callers: set[Caller] = set()
        self.upstreams: dict[str | None, Upstream] = {}
        self.short, self._short_until = False, 0.0
        self.draining = self.out_of_time = False
        """Out of time: the drain is over, and we are cutting what is still open."""
        self.follow(plan)

    def follow(self, plan: Plan) -> None:
        self.plan = plan
        for route in plan.routes:
            if route.upstream and route.upstream not in self.upstreams:
                self.upstreams[route.upstream] = Upstream(route.upstream)

    def route(self, request: Message) -> RoutePlan | Failure:
        plan, route = self.plan, None
        if plan.trust_headers and (name := request.values.get(ROUTE_KEY)):
            if route := named_route(plan, name, request):
                self.tally.report.overrides[route.name, "route"] += 1
            elif len({route.upstream for route in plan.routes}) > 1:
                return UNKNOWN_ROUTE  # A guess could send the caller's key to the wrong provider.
        route = route or match_route(plan, request)
        return route if route.upstream else NO_ROUTE

    def count_refusal(self, failure: Failure) -> None:
        self.tally.opened()
        self.tally.closed(self.plan.routes[-1].name, failure.status, Outcome.UNKNOWN_API, 0, 0)

    def check_descriptors(self, failed: bool = False) -> None:
        """Say when they run out, and when that has passed. The loop drops new connections without a word."""
        try:
            os.close(os.open(os.devnull, os.O_RDONLY))
        except OSError:
            failed = True
        if failed:
            self._short_until = monotonic() + _CALM_SECONDS
        if self.short != (monotonic() < self._short_until):
            self.short = not self.short
            self._link.send(Shortage(self.short))
