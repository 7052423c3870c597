"""A store that is locked or restarting is usually back soon, and a paid-for audit is worth the wait."""

import asyncio
import time
from collections.abc import Callable
from typing import TypeVar

from saidwhy.proxy.store.database import StoreError

T = TypeVar("T")

RETRY_SECONDS = 30


async def with_retries(call: Callable[[], T]) -> T:
    """Run a store call on a thread, again if need be. It must be safe to repeat."""
    deadline = time.monotonic() + RETRY_SECONDS
    while True:
        try:
            return await asyncio.to_thread(call)
        except StoreError:
            if time.monotonic() > deadline:
                raise
        await asyncio.sleep(1)
