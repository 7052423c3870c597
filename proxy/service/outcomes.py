"""Counts what became of every request: at once in the metrics, and every few seconds in the store."""

import asyncio
from collections import Counter

from saidwhy.proxy.exchange import Outcome, TrafficReport
from saidwhy.proxy.store import Store, StoreError
from saidwhy.proxy.telemetry.metrics import Metrics


class OutcomeCounter:
    def __init__(self, metrics: Metrics) -> None:
        self.metrics = metrics
        self._unsaved: Counter[tuple[str, Outcome]] = Counter()

    def traffic(self, forwarder: int, report: TrafficReport) -> None:
        self.metrics.traffic(forwarder, report)
        self._unsaved.update(report.outcomes)

    def ended(self, route: str, trigger: str, outcome: Outcome) -> None:
        """Count the end of a job. An audit on demand is no request, so it has no outcome."""
        if trigger == "kept" and outcome is not Outcome.KEPT:
            outcome = Outcome.NOT_KEPT
        if trigger not in ("on_demand", "compared"):
            self.metrics.outcome(route, outcome)
            self._unsaved[route, outcome] += 1

    async def save(self, store: Store) -> None:
        counts, self._unsaved = self._unsaved, Counter()
        try:
            await asyncio.to_thread(store.stats.add_outcomes, counts)
        except StoreError:
            self._unsaved += counts
            raise
