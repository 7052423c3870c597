"""Metrics of the live path, added up from the forwarders' reports."""

from collections.abc import Iterator
from http import HTTPStatus
from itertools import accumulate
from operator import add

from prometheus_client import CollectorRegistry, Counter, Gauge
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector

from saidwhy.proxy.exchange import LATENCY_BUCKETS, Latencies, TrafficReport

# 499 is ours, for a caller who left; 529 is Anthropic's "overloaded".
_STATUSES = {*HTTPStatus, 499, 529}


class _Histogram(Collector):
    """Takes whole buckets, which the client's own histogram cannot."""

    def __init__(self, name: str, meaning: str, registry: CollectorRegistry) -> None:
        self._name, self._meaning = name, meaning
        self._routes: dict[str, Latencies] = {}
        registry.register(self)

    def add(self, route: str, more: Latencies) -> None:
        total = self._routes.setdefault(route, Latencies())
        total.counts = list(map(add, total.counts, more.counts))
        total.seconds += more.seconds

    def collect(self) -> Iterator[HistogramMetricFamily]:
        family = HistogramMetricFamily(self._name, self._meaning, labels=["route"])
        bounds = [*map(str, LATENCY_BUCKETS), "+Inf"]
        for route, total in list(self._routes.items()):
            family.add_metric(
                [route], list(zip(bounds, accumulate(total.counts), strict=True)), total.seconds
            )
        yield family


class TrafficMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, meaning: str, label: str) -> Counter:
            return Counter(f"saidwhy_{name}", meaning, ["route", label], registry=registry)

        self._requests = counter(
            "requests", "Requests, by status: 499 if the caller left, or `ingested`.", "status"
        )
        self._errors = counter("request_errors", "Failures that were not the provider's own answer.", "kind")
        self._overrides = counter("overrides", "X-Saidwhy headers that were obeyed.", "override")
        self._duration = _Histogram(
            "saidwhy_request_duration_seconds", "The time until a reply's last byte.", registry
        )
        self._first_byte = _Histogram(
            "saidwhy_first_byte_seconds", "The time until a reply's first byte.", registry
        )
        self._open = Gauge("saidwhy_open_streams", "Requests in flight.", registry=registry)
        self._open_by_forwarder: dict[int, int] = {}

    def declare(self, route: str) -> None:
        for status in ("200", "502", "ingested"):
            self._requests.labels(route, status)
        for kind in ("unreachable", "tls", "cut", "out_of_descriptors"):
            self._errors.labels(route, kind)
        for override in ("always", "never", "route"):
            self._overrides.labels(route, override)
        self._duration.add(route, Latencies())
        self._first_byte.add(route, Latencies())

    def ingested(self, route: str) -> None:
        """The dashboards and alerts go by requests, however those reached us."""
        self._requests.labels(route, "ingested").inc()

    def count(self, forwarder: int, report: TrafficReport) -> None:
        for (route, status), count in report.requests.items():
            self._requests.labels(route, status if status in _STATUSES else f"{status // 100}xx").inc(count)
        for counter, counts in ((self._errors, report.errors), (self._overrides, report.overrides)):
            for labels, count in counts.items():
                counter.labels(*labels).inc(count)
        for histogram, routes in ((self._duration, report.duration), (self._first_byte, report.first_byte)):
            for route, latencies in routes.items():
                histogram.add(route, latencies)
        self._open_by_forwarder[forwarder] = report.open_streams
        self._open.set(sum(self._open_by_forwarder.values()))
