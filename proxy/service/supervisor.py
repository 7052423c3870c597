"""Joins the parts of a running service, reloads them and stops them. It is the admin port's backend."""

import asyncio
import contextlib
import logging
import signal
import socket
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from aiohttp import web

from saidwhy.detectors import registry
from saidwhy.detectors.core.failures import log_failure
from saidwhy.proxy.audit.messages import Job, Rerun
from saidwhy.proxy.config import Settings
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.live import LiveReport
from saidwhy.proxy.posts import Post, Receipt
from saidwhy.proxy.record import Audit, new_id
from saidwhy.proxy.review import make_app
from saidwhy.proxy.review.backend import Refused
from saidwhy.proxy.service.admission import Admission
from saidwhy.proxy.service.dispatch import MOST_PARKED, Dispatcher
from saidwhy.proxy.service.intake import Intake
from saidwhy.proxy.service.losses import Losses
from saidwhy.proxy.service.opt_outs import SharedOptOuts
from saidwhy.proxy.service.outcomes import OutcomeCounter
from saidwhy.proxy.service.purge import Purge
from saidwhy.proxy.service.queue import MemoryQueue
from saidwhy.proxy.service.queue_saver import QueueSaver
from saidwhy.proxy.service.traffic import Forwarders
from saidwhy.proxy.service.upkeep import StoreUpkeep
from saidwhy.proxy.service.waiting import within
from saidwhy.proxy.store import Store, StoreError
from saidwhy.proxy.telemetry.metrics import Metrics

if TYPE_CHECKING:
    from saidwhy.proxy.service.redis_marks import RedisMarks
    from saidwhy.proxy.service.redis_queue import RedisQueue

log = logging.getLogger(__name__)

FIXED_AT_START = (
    "forward",
    "host",
    "port",
    "admin_host",
    "admin_port",
    "public_url",
    "workers",
    "data_dir",
    "database_url",
    "redis_url",
    "replay_concurrency",
)
_TICK_SECONDS = 2
_GRACE_SECONDS = 5
_THREADS = 16
"""A frozen database holds one for each chore that uses it, and Redis's chores need some too."""


class Supervisor:
    def __init__(
        self,
        settings: Settings,
        reload: Callable[[], Settings],
        forwarders: Forwarders | None,
        *,
        worker: bool,
    ) -> None:
        self.settings = settings
        self._read_settings, self._forwarders = reload, forwarders
        self._metrics = Metrics(settings.all_routes, registry.names(), settings.admin_url)
        self._outcomes = OutcomeCounter(self._metrics)
        self._upkeep = StoreUpkeep(settings, self._outcomes, self._held)
        self._queue = MemoryQueue(settings, self._outcomes.ended)  # With Redis, it is the outbox.
        self._redis: RedisQueue | None = None
        self._fleet_marks: RedisMarks | None = None
        if settings.redis_url:
            from saidwhy.proxy.service import redis_marks, redis_queue

            self._redis = redis_queue.RedisQueue(
                settings.redis_url.get_secret_value(), settings, self._outcomes.ended
            )
            self._fleet_marks = redis_marks.RedisMarks(self._redis.connection)
        self._opt_outs = SharedOptOuts(self._upkeep, forwarding=forwarders is not None)
        self._admission = Admission(
            self._queue.put, self._fill, self._outcomes, self._opt_outs, self._fleet_marks
        )
        self._losses = Losses(
            self._upkeep,
            self._outcomes,
            self._in_memory,
            lambda: self._redis.horizon if self._redis else time.time(),
        )
        self._intake = Intake(
            settings, forwarders.port if forwarders else None, self._admission, self._metrics
        )
        self._auditor: Dispatcher | None = None
        if settings.audits_here(forwarding=not worker):
            tell = self._redis.news.tell if self._redis else lambda _: None
            self._auditor = Dispatcher(
                settings, self._redis or self._queue, self._outcomes, tell, self._admission.note
            )
        self._saver = QueueSaver(self._queue, self._upkeep, self._outcomes.ended)
        holders = (self._admission, self._queue, self._auditor, self._redis)
        self._purge = Purge(self._upkeep, [holder.purge for holder in holders if holder is not None])
        self._stopping = asyncio.Event()

    @property
    def store(self) -> Store:
        return self._upkeep.store

    def ready(self) -> bool:
        working = self._forwarders.ready if self._forwarders else not self._auditor or self._auditor.up
        return working and not self._stopping.is_set()

    def metrics(self) -> bytes:
        metrics, redis = self._metrics, self._redis
        metrics.state(ready=self.ready())
        metrics.queue(self.waiting(), max(self._queue.oldest_seconds, redis.oldest_seconds if redis else 0))
        return metrics.render()

    def waiting(self) -> int:
        return len(self._queue) + (self._redis.length if self._redis else 0)

    async def purge(self) -> None:
        await within(_GRACE_SECONDS, self._purge.run())

    async def ingest(self, post: Post) -> Receipt:
        receipt = await self._intake.take(post)
        if receipt.calls:
            await self._losses.save_soon()
        return receipt

    async def rerun(self, source: Audit, detectors: tuple[str, ...] | None) -> str:
        return self._ask(Rerun(new_id(), time.time(), source.route, source.id, detectors, tags=source.tags))

    async def attempt(self, source: Audit, attempt_id: str) -> None:
        self._ask(Rerun(attempt_id, time.time(), source.route, source.id, None, "compared", source.tags))

    def _ask(self, job: Rerun) -> str:
        if not self._queue.put(job):
            raise Refused("The audit queue is full.")
        return job.id

    async def run(self, listener: socket.socket) -> None:
        if self._auditor:
            await self._auditor.start()
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(_THREADS))
        loop.add_signal_handler(signal.SIGHUP, self._reload)
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, self._stop)
        admin = web.AppRunner(make_app(self), access_log=None)
        await admin.setup()
        await web.SockSite(admin, listener).start()

        traffic = self._forwarders and loop.create_task(
            self._forwarders.supervise(
                self._outcomes, self._queue.put, self._tell, self._admission.note, self._opt_outs.tell
            )
        )
        auditor = self._auditor and loop.create_task(self._auditor.supervise())
        chores = [loop.create_task(_keep_up(chore)) for chore in self._chores()]
        await self._stopping.wait()
        self._saver.close()

        if self._forwarders and traffic:
            self._forwarders.drain()
            await _see_out(traffic, self.settings.drain_seconds + _GRACE_SECONDS, self._forwarders.kill)
        await self._intake.stop()
        await within(_GRACE_SECONDS, self._idle())
        for chore in chores:
            chore.cancel()
        self._admission.flush(self._queue.restore)
        if self._auditor and auditor:
            self._auditor.stop()
            await _see_out(auditor, _GRACE_SECONDS, self._auditor.kill)
        await self._saver.save(self.settings)
        with contextlib.suppress(StoreError):
            await within(_GRACE_SECONDS, self._save_last())

    async def _save_last(self) -> None:
        if self._forwarders:
            await self._opt_outs.save(until=None)
        await self._upkeep.save_outcomes()
        await self._losses.save()

    def _chores(self) -> list[Callable[[], Awaitable[None]]]:
        """Each runs apart, so that a frozen database does not keep a Redis claim from being renewed."""
        chores: list[Callable[[], Awaitable[None]]] = [self._upkeep.tend, self._watch, self._opt_outs.run]
        chores += [self._saver.restore, self._purge.run, self._admission.run, self._losses.run]
        if self._fleet_marks:
            chores += [self._fleet_marks.publish]
        if self._redis:
            chores += [self._redis.tend, self._redis.news.publish, self._ship, self._listen]
        if self._auditor:
            chores += [self._auditor.feed] * (self.settings.replay_concurrency + MOST_PARKED)
        return chores

    async def _watch(self) -> None:
        self._queue.expire()
        if self._auditor:
            self._auditor.check()

    async def _ship(self) -> None:
        while self._redis:
            claim = await self._queue.claim()
            if await self._redis.put(claim.job):
                self._losses.sent_to_redis(claim.job)
            await self._queue.finish(claim)

    def _tell(self, report: LiveReport) -> None:
        if self._redis:
            self._redis.news.tell(report)
        elif self._auditor:
            self._auditor.hear(report)

    async def _listen(self) -> None:
        if self._redis and self._auditor:
            await self._redis.news.listen(self._auditor.hear)

    def _fill(self, more: int) -> float:
        return self._queue.fill(more + (self._redis.length if self._redis else 0))

    def _in_memory(self) -> list[Job]:
        return [*(claim.job for claim in self._queue.unfinished()), *self._admission.drawn()]

    def _held(self) -> set[str]:
        queued = {claim.job.id for claim in self._queue.unfinished()}
        return queued | self._auditor.running if self._auditor else queued

    async def _idle(self) -> None:
        while self._held() or len(self._admission):
            await asyncio.sleep(0.05)

    def _stop(self) -> None:
        if self._stopping.is_set() and self._forwarders:  # Asked twice: do not wait for open streams.
            self._forwarders.kill()
        self._stopping.set()

    def _reload(self) -> None:
        try:
            new = self._read_settings()
        except UserError as error:
            log.error("the old settings still run: %s", error)
            self._metrics.state(config_ok=False)
            return
        fixed = {name: getattr(self.settings, name) for name in FIXED_AT_START}
        if changed := [name for name, value in fixed.items() if getattr(new, name) != value]:
            log.warning("a restart is needed to change %s", ", ".join(changed))
        self.settings = new.model_copy(update=fixed)
        self._metrics.declare(self.settings.all_routes)
        for part in (self._upkeep, self._queue, self._redis, self._forwarders, self._auditor, self._intake):
            if part is not None:
                part.configure(self.settings)
        self._metrics.state(config_ok=True)
        log.info("settings reloaded")


async def _keep_up(chore: Callable[[], Awaitable[None]]) -> None:
    """Repeat a chore for ever. Its failure must not end the process that keeps the forwarders alive."""
    while True:
        try:
            await chore()
        except Exception as error:
            log_failure(chore.__qualname__, error)
        await asyncio.sleep(_TICK_SECONDS)


async def _see_out(supervision: asyncio.Task[None], seconds: float, kill: Callable[[], None]) -> None:
    """Wait for children that were asked to stop, and leave none behind."""
    await asyncio.wait([supervision], timeout=seconds)
    if not supervision.done():
        kill()
        await asyncio.wait([supervision], timeout=_GRACE_SECONDS)
