"""Where audits wait. A job leaves only when it has been counted."""

import asyncio
import time
from bisect import insort
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile
from typing import Protocol

from saidwhy.proxy.audit.messages import Job
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Exchange, Outcome

MOST_BYTES = 256 * 2**20

Dropped = Callable[[str, str, str, Outcome], None]
"""Told the id, the route, the trigger and the outcome of a job that will never run."""


@dataclass(frozen=True, eq=False)
class Claim:
    job: Job
    attempt: int = 1
    receipt: bytes = b""


class Source(Protocol):
    """The auditor's side of a queue."""

    async def claim(self) -> Claim:
        """Wait for a job."""

    async def finish(self, claim: Claim) -> bool:
        """Remove it. False if another worker had finished it first."""

    def release(self, claim: Claim) -> None:
        """Give it back for another attempt."""


class MemoryQueue:
    def __init__(self, settings: Settings, dropped: Dropped) -> None:
        self._settings = settings
        self._dropped = dropped
        self._waiting: deque[Claim] = deque()
        self._claimed: set[Claim] = set()
        self._bytes = 0
        self._arrived = asyncio.Event()

    def __len__(self) -> int:
        return len(self._waiting) + len(self._claimed)

    @property
    def oldest_seconds(self) -> float:
        return max(0.0, time.time() - self._waiting[0].job.received) if self._waiting else 0.0

    @property
    def room(self) -> int:
        """For how many more jobs."""
        return max(0, self._settings.queue_size - len(self._waiting)) if self._bytes < MOST_BYTES else 0

    def fill(self, more: int = 0) -> float:
        """The share of it that is taken, with so many more jobs in it."""
        return max((len(self._waiting) + more) / self._settings.queue_size, self._bytes / MOST_BYTES)

    def configure(self, settings: Settings) -> None:
        self._settings = settings

    def put(self, job: Job) -> bool:
        room = room_for(job)
        if (
            len(self._waiting) >= self._settings.queue_size * room
            or self._bytes + _size(job) > MOST_BYTES * room
        ):
            self._dropped(job.id, job.route, job.trigger, Outcome.QUEUE_FULL)
            return False
        self._bytes += _size(job)
        if is_awaited(job):
            ahead = takewhile(is_awaited, (claim.job for claim in self._waiting))
            self._waiting.insert(len(list(ahead)), Claim(job))
        else:
            self._waiting.append(Claim(job))
        self._arrived.set()
        return True

    def restore(self, job: Job) -> None:
        """Give a job that has waited elsewhere its place by age, whether or not there is `room`."""
        self._bytes += _size(job)
        insort(self._waiting, Claim(job), key=lambda claim: claim.job.received)
        self._arrived.set()
        self.expire()

    async def claim(self) -> Claim:
        while not self._waiting:
            self._arrived.clear()
            await self._arrived.wait()
        self._claimed.add(claim := self._waiting.popleft())
        return claim

    async def finish(self, claim: Claim) -> bool:
        self.remove(claim, None)
        return True

    def release(self, claim: Claim) -> None:
        self._claimed.remove(claim)
        self._waiting.appendleft(Claim(claim.job, claim.attempt + 1))
        self._arrived.set()

    def expire(self) -> None:
        while self.oldest_seconds > self._settings.queue_seconds:
            self.remove(self._waiting[0], Outcome.EXPIRED)

    async def purge(self, deleted: Callable[[Job], bool]) -> None:
        """Of waiting jobs. One that is claimed is its claimant's to end."""
        for claim in [claim for claim in self._waiting if deleted(claim.job)]:
            self.remove(claim, Outcome.DELETED)

    def unfinished(self) -> list[Claim]:
        return [*self._claimed, *self._waiting]

    def remove(self, claim: Claim, outcome: Outcome | None) -> None:
        """With no `outcome`, the job lives on elsewhere, and is counted there."""
        (self._claimed if claim in self._claimed else self._waiting).remove(claim)
        self._bytes -= _size(claim.job)
        if outcome:
            self._dropped(claim.job.id, claim.job.route, claim.job.trigger, outcome)


def room_for(job: Job) -> float:
    """The share of a queue that a job may fill: replies that are merely kept must not crowd out audits."""
    return 0.5 if job.trigger == "kept" else 1.0


def is_awaited(job: Job) -> bool:
    """An application may be waiting for its verdict before it acts, so it goes before the samples."""
    return isinstance(job, Exchange) and job.trigger == "on_demand"


def _size(job: Job) -> int:
    return job.size if isinstance(job, Exchange) else 0
