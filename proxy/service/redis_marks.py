"""A fleet's marks, in a Redis stream: one replica may forward a call, and another get its trace."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Callable

from saidwhy.proxy.service.redis_connection import FAILURES, RedisConnection

STREAM = "saidwhy:marks"
_KEEP_SECONDS = 600
_GATHER_SECONDS = 0.1
_CALL_SECONDS = 5
_MOST_UNSENT, _PAGE = 5000, 500

_ADD = """
local stream, seconds = KEYS[1], ARGV[1]
local oldest = string.format('%d', (redis.call('TIME')[1] - seconds) * 1000)
redis.call('XADD', stream, 'MINID', '~', oldest, '*', 'marks', ARGV[2])
return redis.call('EXPIRE', stream, seconds)
"""


class RedisMarks:
    def __init__(self, redis: RedisConnection) -> None:
        self._redis = redis
        self._unsent: deque[bytes] = deque(maxlen=_MOST_UNSENT)
        self._more = asyncio.Event()
        self._read_to = b"0"

    def tell(self, marks: bytes) -> None:
        self._unsent.append(marks)
        self._more.set()

    async def publish(self) -> None:
        """It ends quietly when Redis is away, which the queue reports, and keeps what it could not send."""
        with contextlib.suppress(*FAILURES):
            while await self._more.wait():
                sending = list(self._unsent)
                async with asyncio.timeout(_CALL_SECONDS):
                    await self._redis.call("EVAL", _ADD, 1, STREAM, _KEEP_SECONDS, b"".join(sending))
                for _ in sending:
                    self._unsent.popleft()
                if not self._unsent:
                    self._more.clear()
                await asyncio.sleep(_GATHER_SECONDS)

    async def catch_up(self, hear: Callable[[bytes], None]) -> bool:
        """Pass on all that has been told since the last time. False if Redis is away."""
        with contextlib.suppress(*FAILURES):
            while True:
                async with asyncio.timeout(_CALL_SECONDS):
                    entries = await self._redis.call(
                        "XRANGE", STREAM, b"(" + self._read_to, "+", "COUNT", _PAGE
                    )
                for self._read_to, fields in entries:
                    hear(fields[b"marks"])
                if len(entries) < _PAGE:
                    return True
        return False
