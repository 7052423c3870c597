"""How many audits may be under way."""

import asyncio
import contextlib
from collections.abc import AsyncIterator


class Concurrency:
    """A semaphore that grows by the audits that are only waiting, so that one key delays no other."""

    def __init__(self, count: int) -> None:
        self._count, self._lent, self._taken = count, 0, 0
        self._line, self._changed = asyncio.Lock(), asyncio.Event()

    def lend(self, count: int) -> None:
        self._lent = count
        self._changed.set()

    @contextlib.asynccontextmanager
    async def one(self) -> AsyncIterator[None]:
        async with self._line:
            while self._taken >= self._count + self._lent:
                self._changed.clear()
                await self._changed.wait()
            self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1
            self._changed.set()
