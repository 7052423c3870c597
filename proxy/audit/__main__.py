"""The auditor process: takes jobs from `serve` over their link, and reports how each ended."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys

import uvloop

from saidwhy.detectors.core.failures import log_failure
from saidwhy.proxy import logs
from saidwhy.proxy.audit.comparison import attempt
from saidwhy.proxy.audit.courtesy.calls import OwnCall, origin_of
from saidwhy.proxy.audit.courtesy.gate import Gate
from saidwhy.proxy.audit.messages import (
    Alive,
    Deleted,
    Finished,
    Job,
    News,
    Rerun,
    Yielded,
    names_of,
    outcome_of,
)
from saidwhy.proxy.audit.parsed_exchange import from_exchange, from_record
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Exchange, Outcome
from saidwhy.proxy.link import Link
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.store import StoreError, open_store
from saidwhy.proxy.store.retry import with_retries

log = logging.getLogger("saidwhy.auditor")

_BEAT_SECONDS = 1
_LONGEST_SPIN = 30
_PARTING_SECONDS = 2


class Process:
    def __init__(self, link: Link, settings: Settings) -> None:
        self._link, self._settings = link, settings
        self._auditor: Auditor | None = None
        self._jobs: dict[str, asyncio.Task[Finished]] = {}
        self._opening = asyncio.Lock()
        self._gate = Gate(settings.replay_concurrency, self._tell)
        self.configure(settings)

    def configure(self, settings: Settings) -> None:
        self._settings, routes = settings, settings.all_routes.values()
        self._origins = {route.name: origin_of(route.upstream) for route in routes if route.upstream}
        if self._auditor:
            self._auditor.settings = settings
            self._auditor.store.reconfigure(settings)

    def _tell(self, news: Yielded | OwnCall) -> None:
        """Our calls are news only to the other workers of a fleet."""
        if self._settings.redis_url or isinstance(news, Yielded):
            self._link.send(news)

    def hear(self, news: News) -> None:
        try:
            if isinstance(news, OwnCall):
                self._gate.hear(news)
            else:
                self._gate.see(news, self._origins)
        except Exception as error:
            log_failure("news of live traffic", error)

    def take(self, job: Job) -> None:
        def report(task: asyncio.Task[Finished]) -> None:
            del self._jobs[job.id]
            self._link.send(Finished(job.id, Outcome.DELETED) if task.cancelled() else task.result())

        self._jobs[job.id] = asyncio.create_task(self._finish(job))
        self._jobs[job.id].add_done_callback(report)

    def give_up(self, job_id: str) -> None:
        if task := self._jobs.get(job_id):
            task.cancel()

    async def _finish(self, job: Job) -> Finished:
        try:
            return await self._work(job)
        except Unreadable as error:
            return Finished(job.id, outcome_of(job, error))
        except StoreError as error:
            log.error("an audit was lost: %s", error)
            return Finished(job.id, Outcome.STORE_FAILED)
        except Exception as error:
            log_failure(f"audit {job.id}", error)
            return Finished(job.id, Outcome.SET_ASIDE)

    async def _work(self, job: Job) -> Finished:
        auditor = await self._open()
        audits = auditor.store.audits
        if await with_retries(lambda: auditor.store.deletions.cover(names_of(job), job.received)):
            return Finished(job.id, Outcome.DELETED)
        if job.trigger == "compared":  # Its findings are about a fix, so no metric or alert hears of them.
            await attempt(auditor, job.id)
            return Finished(job.id, Outcome.AUDITED)
        if isinstance(job, Exchange):
            exchange, detectors = from_exchange(job, self._settings.max_body), None
            if job.trigger == "kept":
                await auditor.keep(exchange)
                return Finished(job.id, Outcome.KEPT)
        else:
            source, original = await with_retries(
                lambda: (audits.get(job.source), audits.original(job.source))
            )
            if not source or not original:
                return Finished(job.id, Outcome.EXPIRED)
            exchange, detectors = from_record(source, original).with_fields(id=job.id), job.detectors
        # A job comes again if whoever had it died, perhaps after storing some or all of it.
        audit = await with_retries(lambda: audits.get(job.id))
        if not audit or audit.interrupted:
            audit = await auditor.audit(exchange, detectors, earlier=audit)
        return Finished(job.id, Outcome.AUDITED, audit.without_text())

    async def _open(self) -> Auditor:
        async with self._opening:
            if self._auditor is None:
                store = await with_retries(lambda: open_store(self._settings, create=False))
                self._auditor = Auditor(
                    self._settings, store, live=True, report=self._link.send, gate=self._gate
                )
            return self._auditor

    async def beat(self) -> None:
        """Tell `serve` that we live, and put off the alarm that breaks a spinning detector."""
        while True:
            self._link.send(Alive(self._gate.parked))
            signal.setitimer(
                signal.ITIMER_REAL, min(_LONGEST_SPIN, self._settings.detector_timeout) + _BEAT_SECONDS
            )
            await asyncio.sleep(_BEAT_SECONDS)

    async def close(self) -> None:
        """Audits that are broken off store what they have found, so that the next try goes on from it."""
        self._link.close()
        if jobs := list(self._jobs.values()):
            for task in jobs:
                task.cancel()
            await asyncio.wait(jobs, timeout=_PARTING_SECONDS)
        if self._auditor:
            await self._auditor.close()


def _break_spin(*_: object) -> None:
    """A timeout cannot cancel code that never awaits, but a signal handler can raise inside it."""
    if asyncio.current_task():
        raise TimeoutError


async def main(descriptor: int) -> None:
    link = await Link.over(socket.socket(fileno=descriptor))
    messages = aiter(link)
    settings = await anext(messages, None)
    if not isinstance(settings, Settings):
        return
    process = Process(link, settings)
    signal.signal(signal.SIGALRM, _break_spin)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(process.beat())
        async for message in messages:
            if isinstance(message, Settings):
                process.configure(message)
            elif isinstance(message, Exchange | Rerun):
                process.take(message)
            elif isinstance(message, Deleted):
                process.give_up(message.job_id)
            elif isinstance(message, News):
                process.hear(message)
        await process.close()
        os._exit(0)  # `serve` has gone. A thread may be stuck on a frozen store, and would be waited for.


if __name__ == "__main__":
    for number in (signal.SIGINT, signal.SIGHUP):  # A terminal sends these to the whole group; `serve` leads.
        signal.signal(number, signal.SIG_IGN)
    os.nice(5)  # When cores are short, traffic gets them.
    logs.configure()
    gc.freeze()  # Collections need not walk the modules again.
    uvloop.run(main(int(sys.argv[1])))
