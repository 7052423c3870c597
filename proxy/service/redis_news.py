"""What a fleet's processes tell each other as it happens: live traffic, and the workers' own calls.

It goes by publish and subscribe, so Redis keeps none of it. News that is lost is soon replaced.
"""

import asyncio
import contextlib
import secrets
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError
from redis.asyncio import Redis
from redis.exceptions import RedisError

from saidwhy.proxy.audit.messages import News
from saidwhy.proxy.live import LiveReport

_MOST_UNSENT = 100
_CALL_SECONDS = 5
_QUIET_SECONDS = 30


@dataclass(frozen=True)
class _Envelope:
    sender: str
    clock: float
    """The sender's, by which a report's times are moved to the reader's."""
    news: News


_LETTER = TypeAdapter(_Envelope)


class RedisNews:
    """Both chores end quietly when Redis is away, which the queue reports."""

    def __init__(self, redis: Redis) -> None:
        self._redis, self._sender = redis, secrets.token_hex(8)
        # Channels, unlike keys, are common to all of a server's databases.
        self._channel = f"saidwhy:news:{redis.connection_pool.connection_kwargs.get('db', 0)}"
        self._unsent: deque[News] = deque(maxlen=_MOST_UNSENT)
        self._more = asyncio.Event()

    def tell(self, news: News) -> None:
        self._unsent.append(news)
        self._more.set()

    async def publish(self) -> None:
        with contextlib.suppress(RedisError, TimeoutError):
            while await self._more.wait():
                while self._unsent:
                    envelope = _Envelope(self._sender, time.monotonic(), self._unsent.popleft())
                    async with asyncio.timeout(_CALL_SECONDS):
                        await self._redis.publish(self._channel, _LETTER.dump_json(envelope))
                self._more.clear()

    async def listen(self, hear: Callable[[News], None]) -> None:
        with contextlib.suppress(RedisError, TimeoutError):
            async with self._redis.pubsub() as channel:
                await channel.subscribe(self._channel)
                while True:
                    async with asyncio.timeout(_QUIET_SECONDS + _CALL_SECONDS):
                        message = await channel.get_message(timeout=_QUIET_SECONDS)
                        if message is None:  # A connection can die without a word.
                            await channel.ping()
                            message = await channel.get_message(timeout=None)
                    if message and message["type"] == "message" and (news := self._open(message["data"])):
                        hear(news)

    def _open(self, data: bytes) -> News | None:
        try:
            envelope = _LETTER.validate_json(data)
        except ValidationError:  # Releases meet here during an upgrade.
            return None
        if envelope.sender == self._sender:
            return None
        news = envelope.news
        return news.moved(time.monotonic() - envelope.clock) if isinstance(news, LiveReport) else news
