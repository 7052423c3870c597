"""One audit's spending. Every call to a model, replay or reading, passes through here."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import TypeVar

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.audit.caps import DRY_RUN
from saidwhy.proxy.audit.messages import Purpose, Spent
from saidwhy.proxy.audit.patience import patiently
from saidwhy.proxy.audit.prices import Tariff
from saidwhy.proxy.config import Settings
from saidwhy.proxy.providers import Usage
from saidwhy.proxy.record import Cost
from saidwhy.proxy.store import StoreError
from saidwhy.proxy.store.ledger import Cap, Ledger

log = logging.getLogger(__name__)

T = TypeVar("T")

LOW = 0.25
"""The share of a full bucket below which audits draw lots for replays."""
_LEAST_CHANCE = 0.01


@dataclass
class Bill:
    """One call's cost: the worst case, until the provider's counts are known."""

    worst: Usage
    counted: Usage | None = None

    def count(self, usage: Usage) -> None:
        """What the provider leaves out, or calls free, stays at the worst case."""
        self.counted = usage.filled(self.worst) if usage.tokens else None

    def waive(self) -> None:
        """The provider refused the call outright, or never saw it."""
        self.counted = Usage()

    @property
    def usage(self) -> Usage:
        return self.counted or self.worst

    def dollars(self, tariff: Tariff | None) -> float | None:
        if tariff is None:
            return None
        return tariff.dollars(self.counted) if self.counted else tariff.most(self.worst)


class Account:
    def __init__(
        self, ledger: Ledger, settings: Settings, route: str, report: Callable[[Spent], None]
    ) -> None:
        self._ledger, self._settings, self._route, self._report = ledger, settings, route, report
        self._throttled = False
        self.caps: list[Cap] = []
        """What replays are booked against. The runner sets it for each detector in turn."""
        self.reading_caps: list[Cap] = []
        self.cost = Cost()

    async def level(self, caps: list[Cap]) -> float:
        """How full the tightest of these buckets is."""
        return await patiently(lambda: min(self._ledger.balance(cap).level for cap in caps))

    async def draw_lots(self, random: Random) -> float:
        """Decide whether this audit may replay, and return the chance that it had.

        Serving audits in order of arrival would bias the rates; a known chance can be weighted out.
        """
        chance = min(1.0, max(_LEAST_CHANCE, await self.level(self.caps) / LOW))
        self._throttled = random.random() >= chance
        return chance

    async def admit(
        self, model: str, tariff: Tariff | None, usual: Usage, worst: Usage, replays: int
    ) -> None:
        """Let a detector start only if its usual course can be paid for."""
        await self.afford("replay", tariff, usual, replays)
        if self._throttled:
            raise Inconclusive("budget_throttled")

    async def afford(self, purpose: Purpose, tariff: Tariff | None, each: Usage, calls: int = 1) -> None:
        """Raises unless this much could be spent now. A dry run books it as an estimate."""
        self._check_price(tariff)
        usual, dollars = each * calls, tariff.dollars(each) * calls if tariff else None
        if self._settings.dry_run:
            await self._book(lambda: self._ledger.reserve([DRY_RUN], usual.tokens, dollars or 0))
            self.cost.add(usual.tokens, dollars)
            raise Inconclusive("dry_run")
        balances = await self._book(lambda: [self._ledger.balance(cap) for cap in self._caps(purpose)])
        if not all(balance.covers(usual.tokens, dollars or 0) for balance in balances):
            raise Inconclusive("budget_exhausted")

    async def check_not_paused(self) -> None:
        if await self._book(self._ledger.paused):
            raise Inconclusive("replays_paused")

    @contextlib.asynccontextmanager
    async def call(
        self, purpose: Purpose, model: str, tariff: Tariff | None, worst: Usage
    ) -> AsyncIterator[Bill]:
        """Reserve the worst case around one call. Unless the caller corrects it, that is what it costs."""
        await self.check_not_paused()
        self._check_price(tariff)
        bill = Bill(worst)
        caps = self._caps(purpose)
        reservation = await self._book(
            lambda: self._ledger.reserve(caps, worst.tokens, bill.dollars(tariff) or 0)
        )
        if reservation is None:
            raise Inconclusive("budget_exhausted")
        try:
            yield bill
        finally:
            usage, dollars = bill.usage, bill.dollars(tariff)
            self.cost.add(usage.tokens, dollars)
            self._report(Spent(self._route, model, purpose, usage.input, usage.output, dollars))
            with contextlib.suppress(StoreError):  # Never repeated: a refund made twice would pass the cap.
                await asyncio.to_thread(self._ledger.settle, reservation, usage.tokens, dollars or 0)

    def _caps(self, purpose: Purpose) -> list[Cap]:
        return self.caps if purpose == "replay" else self.reading_caps

    async def _book(self, call: Callable[[], T]) -> T:
        try:
            return await patiently(call)
        except StoreError:
            raise Inconclusive("store_unavailable") from None

    def _check_price(self, tariff: Tariff | None) -> None:
        if tariff is None and any(cap.dollars is not None for cap in self.caps):
            _complain_once(self._route)
            raise Inconclusive(
                "no_price", "A dollar cap is set and this model has no price. Add it to `prices`."
            )


@cache
def _complain_once(route: str) -> None:
    log.error(
        "route %s has a dollar cap and a model with no price, which is not replayed: see `prices`", route
    )
