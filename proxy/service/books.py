"""Counts what became of every request: at once in the metrics, and every few seconds in the store."""

import asyncio
import logging
import threading
import time
from collections import Counter

from saidwhy.detectors import registry
from saidwhy.proxy.audit.progress import STALE_SECONDS
from saidwhy.proxy.budget.caps import standing
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Outcome, TrafficReport
from saidwhy.proxy.store import Store, StoreError, open_store
from saidwhy.proxy.telemetry.metrics import Metrics

log = logging.getLogger(__name__)

_PRUNE_SECONDS = 60


class Books:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.metrics = Metrics(settings.all_routes, registry.names(), settings.admin_url)
        self._unsaved: Counter[tuple[str, Outcome]] = Counter()
        self._store: Store | None = None
        self._opening = threading.Lock()
        self._complaint = ""
        self._pruned = -float("inf")

    @property
    def store(self) -> Store:
        """Opened at first use, and tried again if that fails: traffic does not wait for a database."""
        with self._opening:
            if self._store is None:
                self._store = open_store(self._settings)
            return self._store

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self.metrics.declare(settings.all_routes)
        if self._store:
            self._store.reconfigure(settings)

    def traffic(self, forwarder: int, report: TrafficReport) -> None:
        self.metrics.traffic(forwarder, report)
        self._unsaved.update(report.outcomes)

    def ended(self, route: str, trigger: str, outcome: Outcome) -> None:
        """Count the end of a job. An audit on demand is no request, so it has no outcome."""
        if trigger == "kept" and outcome is not Outcome.KEPT:
            outcome = Outcome.NOT_KEPT
        if trigger != "on_demand":
            self.metrics.outcome(route, outcome)
            self._unsaved[route, outcome] += 1

    async def tend(self) -> None:
        """Bring the store and the gauges that come from it up to date."""
        try:
            await self.save()
            await self._read_budget()
            await asyncio.to_thread(self._tidy)
        except StoreError as error:
            if str(error) != self._complaint:
                log.error("%s; traffic is still forwarded", error)
            self._complaint = str(error)
        else:
            self._complaint = ""
        self.metrics.state(store_up=not self._complaint)

    async def save(self) -> None:
        counts, self._unsaved = self._unsaved, Counter()
        try:
            await asyncio.to_thread(lambda: self.store.stats.add_outcomes(counts))
        except StoreError:
            self._unsaved += counts
            raise

    async def _read_budget(self) -> None:
        ledger = self.store.ledger
        paused, caps = await asyncio.to_thread(lambda: (ledger.paused(), standing(ledger, self._settings)))
        self.metrics.state(replays_paused=paused)
        self.metrics.budget(caps.values())

    def _tidy(self) -> None:
        self.store.audits.close_stale(STALE_SECONDS)
        if time.monotonic() - self._pruned > _PRUNE_SECONDS:
            self._pruned = time.monotonic()
            self.store.prune()
