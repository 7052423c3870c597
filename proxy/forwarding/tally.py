"""Counts of what the forwarder saw, sent to the supervisor in batches."""

import asyncio
from bisect import bisect_left
from time import monotonic
from typing import TypeVar

from saidwhy.proxy.exchange import LATENCY_BUCKETS, Latencies, Outcome, TrafficReport
from saidwhy.proxy.forwarding.watch import Watch
from saidwhy.proxy.link import Link

_REPORT_SECONDS = 0.08

Label = TypeVar("Label")


class Tally:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._report = TrafficReport()
        self._open = 0
        self._due = False
        self._tried = 0.0
        self.watch = Watch()

    def opened(self) -> None:
        self._open += 1
        self.report_soon()

    def override(self, route: str, kind: str) -> None:
        _count(self._report.overrides, route, kind)

    def error(self, route: str, kind: str) -> None:
        _count(self._report.errors, route, kind)

    def timed(self, route: str, first_byte: float, duration: float) -> None:
        _observe(self._report.first_byte, route, first_byte)
        _observe(self._report.duration, route, duration)

    def closed(self, route: str, status: int, outcome: Outcome | None) -> None:
        """A request that was handed over has no outcome yet."""
        self._open -= 1
        _count(self._report.requests, route, status)
        if outcome is not None:
            _count(self._report.outcomes, route, outcome)
        self.report_soon()

    def send(self) -> None:
        report, self._report = self._report, TrafficReport()
        report.open_streams = self._open
        self._link.send(report)
        self._link.send(self.watch.take())

    def report_soon(self) -> None:
        """At once after a lull, when an audit may be in a new request's way, or waiting for one to end."""
        if not self._due:
            self._due = True
            wait = max(0, self._tried + _REPORT_SECONDS - monotonic())
            asyncio.get_running_loop().call_later(wait, self._report_now)

    def _report_now(self) -> None:
        self._due, self._tried = False, monotonic()
        if self._link.backlog:  # The supervisor is behind. Counts add up here at no cost in memory.
            self.report_soon()
        else:
            self.send()


def _count(counts: dict[tuple[str, Label], int], route: str, label: Label) -> None:
    key = route, label
    counts[key] = counts.get(key, 0) + 1


def _observe(histograms: dict[str, Latencies], route: str, seconds: float) -> None:
    latencies = histograms.get(route) or histograms.setdefault(route, Latencies())
    latencies.counts[bisect_left(LATENCY_BUCKETS, seconds)] += 1
    latencies.seconds += seconds
