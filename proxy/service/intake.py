"""Hands posts to the ingest process, which starts at the first of them, one post at a time."""

import asyncio
import logging

from saidwhy.proxy.config import Settings
from saidwhy.proxy.ingest.messages import Setup, Sifted
from saidwhy.proxy.posts import Post, PostRefused, Receipt
from saidwhy.proxy.service.admission import Admission
from saidwhy.proxy.service.child import Child
from saidwhy.proxy.telemetry.metrics import Metrics

log = logging.getLogger(__name__)

_ANSWER_SECONDS = 60
_GRACE_SECONDS = 5


class Intake:
    def __init__(
        self, settings: Settings, traffic_port: int | None, admission: Admission, metrics: Metrics
    ) -> None:
        self._traffic_port, self._admission, self._metrics = traffic_port, admission, metrics
        self._setup = Setup(settings, traffic_port)
        self._child: Child | None = None
        self._supervision: asyncio.Task[None] | None = None
        self._turn = asyncio.Lock()
        self._answer: asyncio.Future[Receipt | PostRefused] | None = None
        self._stopping = False

    def configure(self, settings: Settings) -> None:
        self._setup = Setup(settings, self._traffic_port)
        if self._child:
            self._child.configure(self._setup)

    async def take(self, post: Post) -> Receipt:
        """Raises `PostRefused`."""
        async with self._turn:
            if self._stopping:
                raise PostRefused(503, "saidwhy is stopping.")
            if not self._admission.has_room_for(post):
                raise PostRefused(503, "The audit queue is full.")
            child = self._child or await self._start()
            if child.link.is_closed:
                raise PostRefused(503, "The ingest process is being started again.")
            self._answer = answer = asyncio.Future[Receipt | PostRefused]()
            child.link.send(post)
            await asyncio.wait([answer], timeout=_ANSWER_SECONDS)
            if not answer.done():
                log.error("the ingest process has not answered for %s seconds", _ANSWER_SECONDS)
                child.kill()
            if isinstance(receipt := await answer, PostRefused):
                raise receipt
            return receipt

    async def stop(self) -> None:
        """Spans that still wait for their log records are given up, and admitted as they are."""
        self._stopping = True
        if self._child and self._supervision:
            self._child.stop("stop")
            await asyncio.wait([self._supervision], timeout=_GRACE_SECONDS)
            self._child.kill()

    async def _start(self) -> Child:
        child = Child("ingest process", "saidwhy.proxy.ingest", self._setup)
        await child.start()
        self._child, self._supervision = (
            child,
            asyncio.create_task(child.supervise(self._receive, self._died)),
        )
        return child

    def _receive(self, message: object) -> None:
        if isinstance(message, Sifted):
            self._admission.hold(message.calls)
            self._metrics.rejected(message.receipt.rejected)
            if message.is_answer:
                self._resolve(message.receipt)
        elif isinstance(message, PostRefused):
            self._resolve(message)

    def _died(self) -> None:
        self._metrics.restart("ingest")
        self._resolve(PostRefused(503, "The ingest process is being started again."))

    def _resolve(self, answer: Receipt | PostRefused) -> None:
        if self._answer and not self._answer.done():
            self._answer.set_result(answer)
