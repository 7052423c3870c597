"""A wait that may run out, and then simply ends."""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress


async def within(seconds: float, work: Awaitable[object]) -> None:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await work
