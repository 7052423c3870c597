"""Carries opt-outs through the store, to bind a call's trace after a restart or on another replica."""

import asyncio
import secrets
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress

from saidwhy.proxy.ingest.messages import PostedCall
from saidwhy.proxy.service.seen import Seen, packed
from saidwhy.proxy.service.upkeep import StoreUpkeep
from saidwhy.proxy.service.waiting import within
from saidwhy.proxy.store import StoreError
from saidwhy.proxy.store.opt_outs import Gap

_BEAT_SECONDS = 2
_ANSWER_SECONDS = 5
"""A forwarder that has not answered a roll call by then has crashed."""
_GATHER_SECONDS = 0.2
_UNDER_WAY_SECONDS = 2
"""From the end of a call until its forwarder has told us of it."""
_MOST_UNSAVED = 100_000


class SharedOptOuts:
    def __init__(self, upkeep: StoreUpkeep, *, forwarding: bool) -> None:
        self._upkeep, self._forwarding, self._name = upkeep, forwarding, secrets.token_hex(8)
        self._unsaved: deque[bytes] = deque(maxlen=_MOST_UNSAVED)
        self._more = asyncio.Event()
        self._seen, self._read_to = Seen(), 0
        self._has_called_roll = False
        self._gaps: list[Gap] = []

    def tell(self, of_calls: Iterable[int]) -> None:
        if marks := packed(of_calls):
            self._unsaved.append(marks)
            self._more.set()

    async def run(self) -> None:
        """It ends quietly when the store is away, which the upkeep reports."""
        with suppress(StoreError):
            if not self._has_called_roll:
                await asyncio.to_thread(lambda: self._upkeep.store.opt_outs.call_the_roll())
                self._has_called_roll = True
            while self._forwarding:
                self._more.clear()
                await self.save(until=time.time() - _UNDER_WAY_SECONDS)
                await asyncio.sleep(_GATHER_SECONDS)
                await within(_BEAT_SECONDS, self._more.wait())

    async def save(self, *, until: float | None) -> None:
        """`until` is None once the forwarders have stopped."""
        saving = list(self._unsaved)
        await asyncio.to_thread(lambda: self._upkeep.store.opt_outs.add(b"".join(saving), self._name, until))
        for _ in saving:
            self._unsaved.popleft()

    async def catch_up(self) -> bool:
        """False if the store is away, or while we cannot yet tell whether a forwarder has crashed."""
        if not self._has_called_roll:
            return False
        try:
            store = await asyncio.to_thread(lambda: self._upkeep.store.opt_outs)
            self._gaps = await asyncio.to_thread(store.gaps)
            for key, marks in await asyncio.to_thread(store.after, self._read_to):
                self._seen.add(marks)
                self._read_to = key
        except StoreError:
            return False
        return all(abs(time.time() - gap.end) > _ANSWER_SECONDS for gap in self._gaps)

    def covers(self, call: PostedCall) -> bool:
        return self._seen.has_any(call.known_by)

    def may_have_missed(self, call: PostedCall) -> bool:
        return any((call.began or call.ended) < gap.end and call.ended > gap.start for gap in self._gaps)
