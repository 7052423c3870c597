"""Carries the queue across a restart, through the store."""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import orjson

from saidwhy.proxy import providers
from saidwhy.proxy.audit.messages import Job, names_of
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Exchange, Outcome
from saidwhy.proxy.service.job_fields import from_fields, to_fields
from saidwhy.proxy.service.queue import Dropped, MemoryQueue
from saidwhy.proxy.service.scrubbing import scrubbed
from saidwhy.proxy.service.upkeep import StoreUpkeep
from saidwhy.proxy.store import StoreError
from saidwhy.proxy.store.saved_jobs import SavedJob

log = logging.getLogger(__name__)

_BATCH = 20
_SAVE_SECONDS = 10


class QueueSaver:
    def __init__(self, queue: MemoryQueue, upkeep: StoreUpkeep, dropped: Dropped) -> None:
        self._queue, self._upkeep, self._dropped = queue, upkeep, dropped
        self._moving = asyncio.Lock()
        self._closed = False

    def close(self) -> None:
        """Take no more."""
        self._closed = True

    async def restore(self) -> None:
        """Call it every few seconds: in a rolling update, the old replica stops after we have started."""
        # Shielded, since jobs that have left the store must reach the queue.
        while await asyncio.shield(self._restore_some()):
            pass

    async def save(self, settings: Settings) -> None:
        """Empty the queue into the store. What cannot wait there is counted as lost."""
        saved, why = 0, "`keep` is `flagged`, so no other text is stored"
        try:
            async with asyncio.timeout(_SAVE_SECONDS), self._moving:
                while settings.keep != "flagged" and (claims := self._queue.unfinished()[:_BATCH]):
                    ends = await asyncio.to_thread(self._write, [claim.job for claim in claims], settings)
                    for claim, outcome in zip(claims, ends, strict=True):
                        self._queue.remove(claim, outcome)
                    saved += ends.count(None)
        except (StoreError, TimeoutError) as error:
            why = str(error) or f"they could not be stored in {_SAVE_SECONDS} seconds"
        if saved:
            log.info("audits that wait in the store for the next start: %s", saved)
        if lost := self._queue.unfinished():
            log.warning("audits lost at shutdown: %s (%s)", len(lost), why)
        for claim in lost:
            self._queue.remove(claim, Outcome.SHUTDOWN)

    def _write(self, jobs: Sequence[Job], settings: Settings) -> list[Outcome | None]:
        """For each job, how it has ended, or None if it is saved."""
        packed = [pack(job, settings) for job in jobs]
        self._upkeep.store.saved_jobs.add([one for one in packed if isinstance(one, SavedJob)])
        return [one if isinstance(one, Outcome) else None for one in packed]

    async def _restore_some(self) -> bool:
        async with self._moving:
            taken: list[SavedJob] = []
            if not self._closed and (room := min(self._queue.room, _BATCH)):
                with suppress(StoreError):  # The upkeep reports it.
                    taken = await asyncio.to_thread(lambda: self._upkeep.store.saved_jobs.take(room))
            for saved in taken:
                if isinstance(job := unpack(saved), Outcome):
                    self._dropped(saved.id, saved.route, saved.trigger, job)
                else:
                    self._queue.restore(job)
            return bool(taken)


def pack(job: Job, settings: Settings) -> SavedJob | Outcome:
    names = " ".join(names_of(job))  # Before its tags are redacted.
    if isinstance(job, Exchange):
        if isinstance(clean := scrubbed(job, settings.max_body, settings.redact), Outcome):
            return clean
        had_key = job.key_dropped or bool(providers.secrets_in(job.path, job.request_headers))
        job = replace(clean, key_dropped=had_key)
    text = orjson.dumps({name: value.decode() for name, value in to_fields(job).items()}).decode()
    return SavedJob(job.id, job.received, job.route, job.trigger, names, text)


def unpack(saved: SavedJob) -> Job | Outcome:
    if saved.job is None:
        return Outcome.DELETED
    try:
        return from_fields({name: value.encode() for name, value in orjson.loads(saved.job).items()})
    except (TypeError, ValueError):
        return Outcome.SET_ASIDE
