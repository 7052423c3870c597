"""Counts what became of every request: at once in the metrics, and every few seconds in the store."""

import asyncio
from collections import Counter

from saidwhy.proxy.exchange import Outcome, TrafficReport
from saidwhy.proxy.store import Store, StoreError
from saidwhy.proxy.store.jobs import JobNote
from saidwhy.proxy.telemetry.metrics import Metrics


class OutcomeCounter:
    def __init__(self, metrics: Metrics) -> None:
        self.metrics = metrics
        self._unsaved: Counter[tuple[str, Outcome]] = Counter()
        self.unsaved_jobs: dict[str, JobNote] = {}
        """By id. `Losses` saves them."""

    def traffic(self, forwarder: int, report: TrafficReport) -> None:
        self.metrics.traffic(forwarder, report)
        self._unsaved.update(report.outcomes)

    def ended(self, job_id: str, route: str, trigger: str, outcome: Outcome) -> None:
        self.count(route, trigger, outcome)
        # A flood of samples that never got in must not become a flood of rows.
        if outcome is not Outcome.QUEUE_FULL or trigger == "on_demand":
            self.unsaved_jobs[job_id] = JobNote(job_id, route, trigger, outcome)

    def count(self, route: str, trigger: str, outcome: Outcome) -> None:
        if counted := outcome.counted_as(trigger):
            self.metrics.outcome(route, counted)
            self._unsaved[route, counted] += 1

    async def save(self, store: Store) -> None:
        counts, self._unsaved = self._unsaved, Counter()
        try:
            await asyncio.to_thread(store.stats.add_outcomes, counts)
        except StoreError:
            self._unsaved += counts
            raise
