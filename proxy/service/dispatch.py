"""Feeds the auditor from a queue, and replaces it if it dies, hangs or swells."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable

import psutil

from saidwhy.proxy import marks
from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.messages import Alive, Deleted, Finished, Job, News, Spent, Yielded
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.service.child import Child
from saidwhy.proxy.service.concurrency import Concurrency
from saidwhy.proxy.service.outcomes import OutcomeCounter
from saidwhy.proxy.service.queue import Claim, Source
from saidwhy.proxy.telemetry.backends import Scored

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 3
MOST_PARKED = 256
"""Audits that may wait for live traffic to leave room, beyond those that are at work."""
_SILENCE_SECONDS = 60
_MOST_UNHEARD = 32 * 2**20


class Dispatcher:
    def __init__(
        self,
        settings: Settings,
        source: Source,
        outcomes: OutcomeCounter,
        tell: Callable[[OwnCall], None],
        note: Callable[[list[int]], None],
    ) -> None:
        self._settings, self._source, self._outcomes, self._tell = settings, source, outcomes, tell
        self._note = note
        self._concurrency = Concurrency(settings.replay_concurrency)
        self._child = Child("auditor", "saidwhy.proxy.audit", settings)
        self._up = asyncio.Event()
        self._last_chance = asyncio.Lock()
        self._heard = time.monotonic()
        self._running: dict[str, tuple[Job, asyncio.Future[Finished | None]]] = {}

    @property
    def up(self) -> bool:
        return self._up.is_set()

    @property
    def running(self) -> set[str]:
        return set(self._running)

    def configure(self, settings: Settings) -> None:
        self._settings = settings
        self._child.configure(settings)

    async def start(self) -> None:
        await self._child.start()

    async def supervise(self) -> None:
        await self._child.supervise(self._receive, self._died)

    def stop(self) -> None:
        self._child.stop()

    def kill(self) -> None:
        self._child.kill()

    async def feed(self) -> None:
        """One audit at a time, for ever. As many of these run as audits may be at work or parked."""
        while True:
            async with self._concurrency.one():
                await self._up.wait()
                await self._see_through(await self._source.claim())

    def hear(self, news: News) -> None:
        """An auditor that is far behind misses some, and goes by what comes next."""
        if self._child.link.backlog < _MOST_UNHEARD:
            self._child.link.send(news)

    async def purge(self, deleted: Callable[[Job], bool]) -> None:
        for job, _ in self._running.values():
            if deleted(job):
                self._child.link.send(Deleted(job.id))

    def check(self) -> None:
        """Call it every few seconds."""
        with contextlib.suppress(psutil.NoSuchProcess):
            if psutil.Process(self._child.pid).memory_info().rss > self._settings.auditor_memory_mb * 2**20:
                log.error("the auditor is past `auditor_memory_mb`")
                self.kill()
            elif time.monotonic() - self._heard > _SILENCE_SECONDS:
                log.error("the auditor has not answered for %s seconds", _SILENCE_SECONDS)
                self.kill()

    async def _see_through(self, claim: Claim) -> None:
        job = claim.job
        if claim.attempt > MOST_ATTEMPTS:
            log.error("audit %s is set aside after %s attempts", job.id, MOST_ATTEMPTS)
            finished: Finished | None = Finished(job.id, Outcome.SET_ASIDE)
        else:
            # Jobs that crashed together take their last chance in turn, so that only the culprit uses it up.
            async with self._last_chance if claim.attempt == MOST_ATTEMPTS else contextlib.nullcontext():
                await self._up.wait()
                if job.id in self._running:  # A second copy, from a put that was repeated.
                    await self._source.finish(claim)
                    return
                _, end = self._running[job.id] = job, asyncio.get_running_loop().create_future()
                self._child.link.send(job)
                finished = await end
        if finished is None:
            self._source.release(claim)
        elif await self._source.finish(claim):
            self._outcomes.ended(job.id, job.route, job.trigger, finished.outcome)
            if finished.audit:
                self._outcomes.metrics.audit(finished.audit, max(0.0, time.time() - job.received))
                if finished.audit.flagged:
                    log.info("flagged on route %s: %s/audits/%s", job.route, self._settings.admin_url, job.id)

    def _receive(self, message: object) -> None:
        self._heard = time.monotonic()
        self._set_up(True)
        match message:
            case Spent(route, model, purpose, input_tokens, output_tokens, dollars, reply_id):
                self._note([marks.of_reply(reply_id, time.time())] if reply_id else [])
                self._outcomes.metrics.spend(route, model, purpose, input_tokens, output_tokens, dollars)
            case Yielded(route, cause, seconds):
                self._outcomes.metrics.yielded(route, cause, seconds)
            case Scored(backend, result, count):
                self._outcomes.metrics.scored(backend, result, count)
            case Alive(parked):
                self._concurrency.lend(parked)
            case OwnCall():
                self._tell(message)
            case Finished(job_id):
                self._resolve(job_id, message)

    def _died(self) -> None:
        self._heard = time.monotonic()
        self._set_up(False)
        self._concurrency.lend(0)
        self._outcomes.metrics.restart("auditor")
        for job_id in list(self._running):
            self._resolve(job_id, None)

    def _resolve(self, job_id: str, finished: Finished | None) -> None:
        _, end = self._running.pop(job_id)
        if not end.cancelled():
            end.set_result(finished)

    def _set_up(self, up: bool) -> None:
        (self._up.set if up else self._up.clear)()
        self._outcomes.metrics.state(auditor_up=up)
