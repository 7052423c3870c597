"""What every handler shares: the backend, the threads for slow work, and the way to say no."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from aiohttp import web

from saidwhy.proxy.review.backend import Backend
from saidwhy.proxy.store import Store

T = TypeVar("T")

BACKEND = web.AppKey("backend", Backend)
THREADS = web.AppKey("threads", ThreadPoolExecutor)
STORE_TIMEOUT = 60
"""Seconds that a request waits for the store."""


class TurnedDown(Exception):
    """A request that is turned down, with a sentence for whoever sent it."""

    def __init__(self, status: int, message: str) -> None:
        self.status = status
        super().__init__(message)


async def work(request: web.Request, job: Callable[[], T]) -> T:
    """Run `job` off the event loop."""
    try:
        async with asyncio.timeout(STORE_TIMEOUT):
            return await asyncio.get_running_loop().run_in_executor(request.app[THREADS], job)
    except TimeoutError:
        raise TurnedDown(503, f"The store did not answer in {STORE_TIMEOUT} seconds.") from None


async def with_store(request: web.Request, job: Callable[[Store], T]) -> T:
    """Reaching for the store may itself connect, so that too happens off the loop."""
    return await work(request, lambda: job(request.app[BACKEND].store))
