"""The one Prometheus registry of a `serve` or a `worker`.

A counter that an alert reads has only labels that the settings fix, and starts at zero:
`increase()` cannot see the event that creates a series.
"""

from collections.abc import Collection, Iterable
from typing import Literal, get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    disable_created_metrics,
    generate_latest,
)

from saidwhy import __version__
from saidwhy.proxy.budget.pace import Pace, Unit
from saidwhy.proxy.exchange import Outcome, TrafficReport
from saidwhy.proxy.record import Audit
from saidwhy.proxy.telemetry.backends import BACKENDS
from saidwhy.proxy.telemetry.findings import FindingMetrics
from saidwhy.proxy.telemetry.labels import LabelLimit
from saidwhy.proxy.telemetry.problems import ProblemMetrics
from saidwhy.proxy.telemetry.samples import SampleMetrics
from saidwhy.proxy.telemetry.traffic import TrafficMetrics

_LAG_BUCKETS = (0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3600)
_BUDGET = {
    "cap": "Each daily cap. The scope is `all` or `route:NAME`.",
    "left": "What is left today.",
    "enough": "The cap that would have paid for every check in the last day, or the actual cap if higher.",
}
_STATES = {
    "ready": "1 while traffic is accepted.",
    "auditor_up": "0 while this process's auditor is down.",
    "store_up": "0 while the store cannot be used.",
    "replays_paused": "1 while replays are paused.",
    "config_ok": "0 if the last reload was refused.",
}


class Metrics:
    def __init__(self, routes: Iterable[str], detectors: Iterable[str], admin_url: str = "") -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]  # They would double the series.
        self._registry = registry = CollectorRegistry()

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"saidwhy_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(f"saidwhy_{name}", meaning, labels, registry=registry)

        detectors = tuple(detectors)
        self._models = LabelLimit(shared=20, assured=3)
        self._traffic = TrafficMetrics(registry)
        self._outcomes = counter("outcomes", "What became of each request.", "route", "outcome", "sampled")
        self._findings = FindingMetrics(registry, detectors)
        self._samples = SampleMetrics(registry, detectors)
        self.problems = ProblemMetrics(registry)
        self._lag = Histogram(
            "saidwhy_audit_lag_seconds",
            "The time from a reply to its findings.",
            buckets=_LAG_BUCKETS,
            registry=registry,
        )
        self._readers = counter(
            "readers", "Audits, by who read their prose or why nobody did.", "route", "status"
        )
        self._waiting = gauge("queue_waiting", "Audits in the queue.")
        self._oldest = gauge("queue_oldest_seconds", "How long the oldest of them has waited.")
        spender = ("route", "model", "purpose")
        self._tokens = counter(
            "replay_tokens", "Tokens spent on replays and readings.", *spender, "direction"
        )
        self._dollars = counter("replay_dollars", "What they cost, where the model has a price.", *spender)
        self._budget: dict[Unit, list[Gauge]] = {
            unit: [gauge(f"budget_{name}_{unit}", meaning, "scope") for name, meaning in _BUDGET.items()]
            for unit in get_args(Unit)
        }
        self._yielded = counter(
            "yield_seconds", "How long replays and readings have waited for their turn.", "route", "cause"
        )
        self._scores = counter(
            "scores", "Scores for Langfuse or Phoenix: `sent`, `failed` or `no_span`.", "backend", "result"
        )
        self._ingested = counter(
            "ingested", "Calls in posted traces and logs: `new`, `repeat`, or `rejected`.", "source", "result"
        )
        self._restarts = counter("restarts", "Child processes that had to be started again.", "process")
        self._shortages = counter(
            "descriptor_shortages", "Times that a forwarder ran out of file descriptors."
        )
        self._states = {name: gauge(name, meaning) for name, meaning in _STATES.items()}
        build = Info("saidwhy_build", "The running version, and where alerts link to.", registry=registry)
        build.info({"version": __version__, "admin_url": admin_url})

        for process in ("forwarder", "auditor", "ingest"):
            self._restarts.labels(process)
        for backend in BACKENDS:
            self.scored(backend, "failed", 0)
        self.rejected(0)
        self.state(auditor_up=True, store_up=True, config_ok=True)
        self.declare(routes)

    def declare(self, routes: Iterable[str]) -> None:
        """Start these routes' counters at zero. Those that exist keep their counts."""
        for route in routes:
            for part in (self._traffic, self._findings, self._samples, self.problems):
                part.declare(route)
            for outcome in Outcome:
                self.outcome(route, outcome, 0)
            for status in ("served", "judge", "reader_unfit"):
                self._readers.labels(route, status)

    def traffic(self, forwarder: int, report: TrafficReport) -> None:
        """Add a report. An empty one says that a dead forwarder's streams are closed."""
        self._traffic.count(forwarder, report)
        for (route, outcome), count in report.outcomes.items():
            self.outcome(route, outcome, count)

    def outcome(self, route: str, outcome: Outcome, count: int = 1) -> None:
        self._outcomes.labels(route, outcome.value, str(outcome.sampled).lower()).inc(count)

    def audit(self, audit: Audit, lag: float) -> None:
        """Count a finished audit's findings. Its request's outcome is counted by `outcome`."""
        self._lag.observe(lag)
        if audit.reading:
            self._readers.labels(audit.route, audit.reading.status).inc()
        model = self._models.label(audit.route, audit.model)
        for finding in audit.findings:
            self._findings.count(audit.route, model, finding)
            self._samples.count(audit, model, finding)

    def spend(
        self,
        route: str,
        model: str,
        purpose: Literal["replay", "read", "judge"],
        input_tokens: int,
        output_tokens: int,
        dollars: float | None,
    ) -> None:
        labels = (route, self._models.label(route, model), purpose)
        self._tokens.labels(*labels, "input").inc(input_tokens)
        self._tokens.labels(*labels, "output").inc(output_tokens)
        if dollars is not None:
            self._dollars.labels(*labels).inc(dollars)

    def yielded(self, route: str, cause: str, seconds: float) -> None:
        self._yielded.labels(route, cause).inc(seconds)

    def scored(self, backend: str, result: str, count: int) -> None:
        self._scores.labels(backend, result).inc(count)

    def ingested(self, source: str, route: str, *, is_new: bool) -> None:
        self._ingested.labels(source, "new" if is_new else "repeat").inc()
        if is_new:
            self._traffic.ingested(route)

    def rejected(self, records: int) -> None:
        self._ingested.labels("unknown", "rejected").inc(records)

    def queue(self, waiting: int, oldest_seconds: float) -> None:
        self._waiting.set(waiting)
        self._oldest.set(oldest_seconds)

    def budget(self, caps: Collection[Pace]) -> None:
        """A cap that is gone must leave no series to alert on."""
        for unit, gauges in self._budget.items():
            for gauge in gauges:
                gauge.clear()
            for pace in caps:
                if (limit := getattr(pace.cap, unit)) is not None:
                    values = (limit, getattr(pace.cap.left(pace.spent), unit), pace.enough(unit) or limit)
                    for gauge, value in zip(gauges, values, strict=True):
                        gauge.labels(pace.cap.scope).set(value)

    def descriptor_shortage(self) -> None:
        self._shortages.inc()

    def restart(self, process: str) -> None:
        self._restarts.labels(process).inc()

    def state(self, **states: bool) -> None:
        """Set any of `ready`, `auditor_up`, `store_up`, `replays_paused` and `config_ok`."""
        for name, value in states.items():
            self._states[name].set(value)

    def render(self) -> bytes:
        return generate_latest(self._registry)
