"""Counts of what the forwarder saw. A request leaves one note, and notes are added up once a report."""

import asyncio
from bisect import bisect_left
from collections import defaultdict
from time import monotonic
from typing import Any

from saidwhy.proxy.exchange import LATENCY_BUCKETS, Latencies, Outcome, TrafficReport
from saidwhy.proxy.forwarding.watch import Times, Watch
from saidwhy.proxy.link import Link

_REPORT_SECONDS = 0.08


class Tally:
    def __init__(self, link: Link) -> None:
        self._link, self.watch, self.report = link, Watch(), _blank()
        self._open, self._due, self._tried = 0, False, 0.0
        self._ends: dict[tuple[str, int, Outcome | None], list[Times]] = defaultdict(list)

    def opened(self) -> None:
        self._open += 1
        if not self._due:
            self.report_soon()

    def closed(self, route: str, status: int, outcome: Outcome | None, start: float, first: float) -> None:
        """`first` is when the reply's body began. A request that was handed over has no outcome yet."""
        self._ends[route, status, outcome].append((start, first, monotonic()))
        if not self._due:
            self.report_soon()

    def report_soon(self) -> None:
        """At once after a lull, when an audit may be in a new request's way, or waiting for one to end."""
        if not self._due:
            self._due = True
            wait = max(0, self._tried + _REPORT_SECONDS - monotonic())
            asyncio.get_running_loop().call_later(wait, self.send)

    def send(self, last: bool = False) -> None:
        self._due, self._tried, report = False, monotonic(), self.report
        for (route, status, outcome), times in self._ends.items():
            self._open -= len(times)
            report.requests[route, status] += len(times)
            if outcome:
                report.outcomes[route, outcome] += len(times)
            _observe(report.first_byte[route], [first - start for start, first, _ in times if first])
            _observe(report.duration[route], [end - start for start, first, end in times if first])
            if outcome != "unknown_api":
                self.watch.ended(route, status, times)
        report.open_streams = self._open
        self._ends.clear()
        if self._link.backlog and not last:  # The supervisor is behind. Counts add up at no cost in memory.
            self.report_soon()
        else:
            self._link.send(report)
            self._link.send(self.watch.take())
            self.report = _blank()


def _blank() -> TrafficReport:
    counts: list[Any] = [defaultdict(kind) for kind in (int, int, int, int, Latencies, Latencies)]
    return TrafficReport(*counts)


def _observe(latencies: Latencies, seconds: list[float]) -> None:
    for one in seconds:
        latencies.counts[bisect_left(LATENCY_BUCKETS, one)] += 1
    latencies.seconds += sum(seconds)
