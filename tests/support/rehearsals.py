"""The courtesy policy beside made-up live traffic, on a made-up clock."""

import heapq
import itertools
import math
from dataclasses import dataclass, field
from random import Random

from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.courtesy.limits import read_limits
from saidwhy.proxy.audit.courtesy.policy import Policy
from saidwhy.proxy.live import LimitReport, LiveReport, Load, Span

ORIGINS = {"default": "host"}


def report(policy, now, **load):
    policy.see(LiveReport({"default": Load(**load)}), ORIGINS, now, 0)


@dataclass(eq=False)
class Visit:
    start: float
    work: float
    call: OwnCall | None = None
    headers: tuple = ()


@dataclass
class Rehearsal:
    """A server with `slots`, and an auditor that wants `calls` served, `at_once` at a time."""

    gap: object
    """Gives the seconds to the next live request, from a `Random`."""
    work: object = lambda random: 0.5
    slots: float = math.inf
    stops_work: bool = False
    """When a caller hangs up."""
    limiter: object = None
    replay_limiter: object = None
    key: str = "caller"
    states_limits: bool = True
    sample_rate: float | None = None
    live_tokens: int = 0
    tokens: int = 0
    calls: int = 20
    at_once: int = 4
    begins: float = 0
    seed: int = 0
    step: float = 0.05
    latencies: list = field(default_factory=list)
    refused: int = 0
    gave_way: int = 0
    served: int = 0
    took: float = math.inf

    def run(self, seconds):
        self._policy, self._queue, self._running, self._ours = Policy(), [], [], set()
        self._order, self._tier, self._waited = itertools.count(), None, 0
        traffic, self._random = Random(self.seed), Random(self.seed)
        arrival = 1000 + traffic.random() * 60
        first = now = arrival
        while now < first + seconds:
            while arrival <= now:
                self._arrive(Visit(arrival, self.work(traffic)), self.limiter, self.live_tokens, now)
                arrival += self.gap(traffic)
            self._serve(now)
            if now >= first + self.begins and self._tier is not None:
                self._audit(now)
            if self.served >= self.calls:
                self.took = min(self.took, now - first - self.begins)
            now += self.step
        return self

    @property
    def p95(self):
        return sorted(self.latencies)[int(0.95 * len(self.latencies))]

    def _report(self, now, **load):
        visits = [*self._queue, *(visit for *_, visit in self._running)]
        report(self._policy, now, open=sum(not visit.call for visit in visits), **load)

    def _arrive(self, visit, limiter, tokens, now):
        admitted, headers = limiter.admit(tokens, visit.start) if limiter else (True, {})
        visit.headers = tuple(headers.items()) if self.states_limits else ()
        if admitted:
            self._queue.append(visit)
        elif visit.call:
            visit.call.pause = 0
            self._end(visit, now)
        else:
            self.refused += 1
        if not visit.call:
            refusal = LimitReport("caller", True, visit.headers, Span(visit.start, now))
            self._report(now, limit_reports=[refusal] * (not admitted))

    def _serve(self, now):
        while self._running and self._running[0][0] <= now:
            visit = heapq.heappop(self._running)[-1]
            if not visit.call:
                span, self._tier = Span(visit.start, now), read_limits(visit.headers, 0)
                self.latencies.append(span.seconds)
                self._report(
                    now, served=[span], limit_reports=[LimitReport("caller", False, visit.headers, span)]
                )
            elif visit in self._ours:
                visit.call.used, self.served = (self.tokens, 0), self.served + 1
                self._end(visit, now)
        while self._queue and len(self._running) < self.slots:
            visit = self._queue.pop(0)
            heapq.heappush(self._running, (now + visit.work, next(self._order), visit))

    def _end(self, visit, now):
        self._ours.remove(visit)
        visit.call.made, visit.call.limits = True, read_limits(visit.headers, 0)
        self._policy.end(visit.call, now)

    def _audit(self, now):
        server = self._policy.servers["host"]
        for visit in [one for one in self._ours if server.is_in_the_way(one.call, now)]:
            self.gave_way += 1
            server.gave_way(now)
            self._end(visit, now)
            if self.stops_work:
                self._running = [one for one in self._running if one[-1] is not visit]
                self._queue = [one for one in self._queue if one is not visit]
        if len(self._ours) < min(self.at_once, self.calls - self.served):
            call = OwnCall(
                "host", "m", self.key, "caller", self.tokens, 0, sample_rate=self.sample_rate, id=""
            )
            self._policy.start_from(call, self._tier, now)
            self._waited += self.step
            if not self._policy.why_wait(call, now, self._waited):
                self._policy.begin(call, now)
                self._ours.add(visit := Visit(now, self.work(self._random), call))
                self._arrive(visit, self.replay_limiter or self.limiter, self.tokens, now)
