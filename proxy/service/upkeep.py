"""Looks after the store while the service runs, and says when it cannot be used."""

import asyncio
import logging
import threading
import time
from collections.abc import Callable

from saidwhy.proxy.audit.progress import STALE_SECONDS
from saidwhy.proxy.budget.caps import standing
from saidwhy.proxy.config import Settings
from saidwhy.proxy.service.outcomes import OutcomeCounter
from saidwhy.proxy.store import Store, StoreError, open_store
from saidwhy.proxy.telemetry.problems import MOST_NEWS, NEWS_SECONDS

log = logging.getLogger(__name__)

_PRUNE_SECONDS = 60


class StoreUpkeep:
    def __init__(self, settings: Settings, outcomes: OutcomeCounter, held: Callable[[], set[str]]) -> None:
        """`held` gives the ids of our jobs. Their records stay pending, however busy the auditor is."""
        self._held = held
        self._settings, self._outcomes, self._metrics = settings, outcomes, outcomes.metrics
        self._store: Store | None = None
        self._opening = threading.Lock()
        self._complaint = ""
        self._pruned = -float("inf")

    @property
    def store(self) -> Store:
        """Opened at first use, and tried again if that fails: traffic does not wait for a database."""
        with self._opening:
            if self._store is None:
                self._store = open_store(self._settings, create=False)
            return self._store

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        if self._store:
            self._store.reconfigure(settings)

    async def tend(self) -> None:
        """Bring the store and the gauges that come from it up to date."""
        try:
            await self.save_outcomes()
            await self._read_budget()
            await self._read_problems()
            await asyncio.to_thread(self._tidy, self._held())
        except StoreError as error:
            if str(error) != self._complaint:
                log.error("%s; traffic is still forwarded", error)
            self._complaint = str(error)
        else:
            self._complaint = ""
        self._metrics.state(store_up=not self._complaint)

    async def save_outcomes(self) -> None:
        await self._outcomes.save(await asyncio.to_thread(lambda: self.store))

    async def _read_budget(self) -> None:
        store = self.store
        paused, caps = await asyncio.to_thread(
            lambda: (store.ledger.paused(), standing(store, self._settings))
        )
        self._metrics.state(replays_paused=paused)
        self._metrics.budget(caps.values())

    async def _read_problems(self) -> None:
        problems, since = self.store.problems, time.time() - NEWS_SECONDS
        found = await asyncio.to_thread(lambda: (problems.counts(), problems.arrivals(since, MOST_NEWS)))
        self._metrics.problems.set(*found)

    def _tidy(self, held: set[str]) -> None:
        self.store.audits.close_stale(STALE_SECONDS, held)
        if time.monotonic() - self._pruned > _PRUNE_SECONDS:
            self._pruned = time.monotonic()
            self.store.prune()
