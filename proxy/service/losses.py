"""Counts the jobs that vanish with a process or with Redis's data.

Each process keeps saying in the store which jobs it holds. A job that nobody holds, that has not ended, and
that is older than everything in Redis, is lost. If its process was only paused or cut off, the store takes
that count back when it hears of the job again. The metric cannot.
"""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from saidwhy.proxy.audit.messages import Job
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.service.outcomes import OutcomeCounter
from saidwhy.proxy.service.upkeep import StoreUpkeep
from saidwhy.proxy.service.waiting import within
from saidwhy.proxy.store import StoreError
from saidwhy.proxy.store.jobs import JobNote

log = logging.getLogger(__name__)

_SAVE_SECONDS = 1.0
_ROUND_SECONDS = 4.0
_ROUNDS = 5
"""That the others get to speak for their jobs, while we can see that the store would hear them."""


class Losses:
    """`horizon` gives a time before which no job that is now in Redis was put there."""

    def __init__(
        self,
        upkeep: StoreUpkeep,
        outcomes: OutcomeCounter,
        in_memory: Callable[[], Iterable[Job]],
        horizon: Callable[[], float],
    ) -> None:
        self._upkeep, self._outcomes, self._in_memory, self._horizon = upkeep, outcomes, in_memory, horizon
        self._noted: set[str] = set()
        self._horizons: deque[float] = deque(maxlen=_ROUNDS - 1)
        self._last_round = -float("inf")
        self._wanted, self._tried = asyncio.Event(), asyncio.Event()

    def sent_to_redis(self, job: Job) -> None:
        self._outcomes.unsaved_jobs.setdefault(job.id, JobNote(job.id, job.route, job.trigger))

    async def save_soon(self) -> None:
        """Before a sender is told that its job was taken. It does not wait out a fault of the store."""
        self._wanted.set()
        await within(_SAVE_SECONDS, self._tried.wait())

    async def run(self) -> None:
        while True:
            self._wanted.clear()
            tried, self._tried = self._tried, asyncio.Event()
            with suppress(StoreError):  # The upkeep reports it.
                await (self._round() if time.monotonic() - self._last_round > _ROUND_SECONDS else self.save())
            tried.set()
            await within(_SAVE_SECONDS, self._wanted.wait())

    async def save(self, *, renew: bool = False) -> None:
        held = {job.id: JobNote(job.id, job.route, job.trigger) for job in self._in_memory()}
        unsaved = self._outcomes.unsaved_jobs
        notes = {id: note for id, note in held.items() if renew or id not in self._noted} | unsaved
        # These were dropped and counted, proved to be repeats, or wait in the store for a restart.
        gone = self._noted - held.keys() - unsaved.keys()
        self._noted |= held.keys()
        if notes or gone:
            await asyncio.to_thread(lambda: self._upkeep.store.jobs.note(notes.values(), gone))
        self._noted = set(held)
        for id, note in notes.items():
            if unsaved.get(id) is note:
                del unsaved[id]

    async def _round(self) -> None:
        await self.save(renew=True)
        if time.monotonic() - self._last_round > 3 * _ROUND_SECONDS:  # The others may have been cut off too.
            self._horizons.clear()
        horizons = [*self._horizons, self._horizon()]
        # It asks even when it is too early, so that only rounds in which the store answers count.
        before = min(horizons) - 2 * _ROUND_SECONDS if len(horizons) == _ROUNDS else 0.0
        lost = await asyncio.to_thread(lambda: self._upkeep.store.jobs.close_lost(before))
        self._horizons.append(horizons[-1])
        self._last_round = time.monotonic()
        for note in lost:
            if counted := Outcome.LOST.counted_as(note.trigger):
                self._outcomes.metrics.outcome(note.route, counted)
        if lost:
            log.warning("audits lost in a crash, or by Redis: %s", len(lost))
