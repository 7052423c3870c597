"""Carries deletes to the audits that are not stored yet. The store tells of those made on other replicas."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress

from saidwhy.proxy.audit.messages import Job, names_of
from saidwhy.proxy.service.upkeep import StoreUpkeep
from saidwhy.proxy.store import StoreError

Holder = Callable[[Callable[[Job], bool]], Awaitable[None]]
"""Gives up its jobs that pass the test."""

_OUT_OF_ORDER = 60
"""Seconds by which replicas' clocks and commits may differ."""


class Purge:
    def __init__(self, upkeep: StoreUpkeep, holders: Sequence[Holder]) -> None:
        self._upkeep, self._holders = upkeep, holders
        self._seen: dict[str, float] = {}
        self._done: dict[str, float] = {}

    async def run(self) -> None:
        """It waits while Redis is away. If it is cancelled, the next run does its work."""
        since = max(self._done.values(), default=0) - _OUT_OF_ORDER
        with suppress(StoreError):  # The upkeep reports it.
            recent = await asyncio.to_thread(lambda: self._upkeep.store.deletions.since(since))
            if new := dict(recent.items() - self._done.items()):
                for holder in self._holders:
                    await holder(lambda job: any(new.get(name, -1) >= job.received for name in names_of(job)))
            # Each delete is carried twice, for a job that was between two holders the first time.
            self._done, self._seen = self._seen, recent
