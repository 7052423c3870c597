"""Gauges of problems, copied from the store. Titles hold users' text, so only ids are exported."""

from collections.abc import Iterable, Mapping
from typing import get_args

from prometheus_client import CollectorRegistry, Gauge

from saidwhy.proxy.problem import Status
from saidwhy.proxy.store.problems import Arrival

NEWS_SECONDS, MOST_NEWS = 24 * 3600, 50


class ProblemMetrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        self._routes: set[str] = set()
        self._counts = Gauge(
            "saidwhy_problems", "Problems, by status.", ["route", "status"], registry=registry
        )
        self._news = Gauge(
            "saidwhy_problem_opened_timestamp_seconds",
            "When a problem that is still open appeared or came back, if that was in the last day.",
            ["route", "detector", "problem", "event"],
            registry=registry,
        )

    def declare(self, route: str) -> None:
        self._routes.add(route)
        for status in get_args(Status):
            self._counts.labels(route, status)

    def set(self, counts: Mapping[tuple[str, Status], int], arrivals: Iterable[Arrival]) -> None:
        """Of the routes that the settings have named: a log file may bring any number of others."""
        for route in self._routes:
            for status in get_args(Status):
                self._counts.labels(route, status).set(counts.get((route, status), 0))
        self._news.clear()
        for one in arrivals:
            if one.route in self._routes:
                event = "reopened" if one.reopened else "new"
                self._news.labels(one.route, one.detector, one.id, event).set(one.moment)
