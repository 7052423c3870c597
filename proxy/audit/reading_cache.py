"""Readers' recent replies, so that identical sheets are paid for once."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable
from hashlib import sha256
from weakref import WeakValueDictionary

from saidwhy.detectors.core.reader import Sheet
from saidwhy.detectors.reading.reader.task import object_in

MOST_REPLIES = 2_000
_LONGEST_REPLY = 8_000
_SECONDS = 3600
"""Replies quote conversations, which must not linger."""


class ReadingCache:
    def __init__(self) -> None:
        self._replies: OrderedDict[bytes, tuple[float, str]] = OrderedDict()
        self._asking: WeakValueDictionary[bytes, asyncio.Lock] = WeakValueDictionary()

    async def answer(self, whose: object, sheet: Sheet, ask: Callable[[Sheet], Awaitable[str]]) -> str:
        """`whose` keeps apart those who must not learn, even by the time taken, what the other has sent."""
        key = sha256(ascii((whose, sheet)).encode()).digest()
        async with self._asking.setdefault(key, asyncio.Lock()):
            self._forget()
            if key in self._replies:
                return self._replies[key][1]
            reply = await ask(sheet)
            # A malformed reply must not settle the matter for every later audit.
            if len(reply) <= _LONGEST_REPLY and (object_in(reply) or {}).keys() & sheet.schema["required"]:
                self._replies[key] = time.monotonic() + _SECONDS, reply
            return reply

    def _forget(self) -> None:
        replies = self._replies
        while replies and (len(replies) > MOST_REPLIES or next(iter(replies.values()))[0] < time.monotonic()):
            replies.popitem(last=False)
