"""One call's time at the provider."""

import asyncio
import time
from collections.abc import Awaitable
from typing import TypeVar

from saidwhy.proxy import providers
from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.courtesy.limits import read_limits
from saidwhy.proxy.audit.courtesy.server import Server
from saidwhy.proxy.exchange import Headers

T = TypeVar("T")

POLL_SECONDS = 0.04


class GaveWay(Exception):
    """We hung up on a call, because a live request was queued behind it."""


class Turn:
    def __init__(self, call: OwnCall, server: Server) -> None:
        self._call, self._server = call, server

    async def make(self, request: Awaitable[T], *, may_give_way: bool = False) -> T:
        self._call.made = True
        if not may_give_way:
            return await request
        task = asyncio.ensure_future(request)
        try:
            while not (await asyncio.wait([task], timeout=POLL_SECONDS))[0]:
                if self._server.is_in_the_way(self._call, now := time.monotonic()):
                    self._server.gave_way(now)
                    raise GaveWay
            return task.result()
        finally:
            task.cancel()

    def answered(self, headers: Headers) -> None:
        self._call.limits = read_limits(headers, time.time())

    def refused(self, headers: Headers, body: bytes = b"") -> None:
        """The provider is rate-limiting or overloaded."""
        self.answered(headers)
        self._call.pause = max(0, providers.retry_delay(headers, body))

    def served(self, usage: providers.Usage) -> None:
        """Some limits leave cached tokens out."""
        self._call.used = (usage.input or self._call.input_tokens) - usage.cache_read, usage.output
