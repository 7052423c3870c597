"""Audits many exchanges, a few at a time, so that a run can be interrupted and resumed."""

import asyncio
import hashlib
import json
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from typing import TypeVar

from saidwhy.detectors.core.options import Options
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.progress import is_settled
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.record import Audit, new_id
from saidwhy.proxy.store.retry import with_retries

T = TypeVar("T")
R = TypeVar("R")

_DIGEST = 20


async def in_order(work: Callable[[T], Awaitable[R]], items: Iterator[T], at_once: int) -> AsyncIterator[R]:
    """Results in the order of their items, reading only a little ahead."""
    turn = asyncio.Semaphore(at_once)
    started: deque[asyncio.Task[R]] = deque()

    async def limited(item: T) -> R:
        async with turn:
            return await work(item)

    try:
        for item in items:
            started.append(asyncio.create_task(limited(item)))
            if len(started) > 4 * at_once:
                yield await started.popleft()
        while started:
            yield await started.popleft()
    finally:
        for task in started:
            task.cancel()
        await asyncio.gather(*started, return_exceptions=True)  # Each closes its record.


class LogRun:
    """A record's id starts with a digest of what was audited and how, by which a later run finds it."""

    def __init__(self, auditor: Auditor, resume: bool) -> None:
        self._auditor, self._resume = auditor, resume
        self._seen: Counter[str] = Counter()

    async def audit(self, exchange: ParsedExchange) -> Audit:
        prefix = self._digest(exchange)
        earlier = (
            await with_retries(lambda: self._auditor.store.audits.latest(prefix)) if self._resume else None
        )
        if earlier and is_settled(earlier):
            return earlier
        return await self._auditor.audit(
            exchange.with_fields(id=prefix + new_id()[_DIGEST:]), earlier=earlier
        )

    def _digest(self, exchange: ParsedExchange) -> str:
        route = self._auditor.settings.route(exchange.about.get("route", ""))
        how = repr([getattr(route, name) for name in (*Options.model_fields, "upstream", "detectors")])
        prompt = exchange.prompt
        what = (exchange.about.get("request_id"), prompt.model, prompt.body, repr(exchange.reply), how)
        digest = hashlib.sha256(json.dumps(what).encode())
        self._seen[digest.hexdigest()] += 1  # Identical lines are still separate audits.
        digest.update(b"%d" % self._seen[digest.hexdigest()])
        return digest.hexdigest()[:_DIGEST]
