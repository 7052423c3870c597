"""One audit's spending. Every call to a model, replay or reading, passes through here."""

import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import cache
from typing import TypeVar

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.audit.messages import Purpose, Spent
from saidwhy.proxy.budget.bill import Bill, amount_of
from saidwhy.proxy.budget.caps import DRY_RUN, IF_CUED, UNPRICED, caps_of
from saidwhy.proxy.budget.prices import Tariff
from saidwhy.proxy.budget.purse import Hold
from saidwhy.proxy.budget.scheduler import BudgetDraw, Scheduler
from saidwhy.proxy.config import Route, Settings
from saidwhy.proxy.providers import Usage
from saidwhy.proxy.record import Cost
from saidwhy.proxy.store import StoreError
from saidwhy.proxy.store.ledger import Amount, Cap, Priority

log = logging.getLogger(__name__)

T = TypeVar("T")

_FEWEST_REPLAYS, _USUAL_SHARE = 3, 0.55
"""An experiment takes from three replays to all that it holds. This share is within a factor of 2 of both."""


def expected_replays(held: int) -> float:
    return min(held, max(_FEWEST_REPLAYS, held * _USUAL_SHARE))


class Account:
    def __init__(
        self,
        scheduler: Scheduler,
        settings: Settings,
        route: Route,
        report: Callable[[Spent], None],
        share: tuple[Cap, ...] = (),
    ) -> None:
        """`share` has further caps for this kind of work. They limit it, and do not pace it."""
        self._scheduler, self._purse = scheduler, scheduler.purse
        self._dry, self._route, self._report = settings.dry_run, route.name, report
        self._caps, self._share = caps_of(settings, route), share
        self._held: Hold | None = None
        self.draw = BudgetDraw("asked")
        """The draw that lets the work in hand spend."""
        self.cost = Cost()
        self.experiments = Amount()
        """The usual cost of those that have asked to start."""

    @contextlib.asynccontextmanager
    async def working(
        self, priority: Priority | None, usual: Amount | None = None
    ) -> AsyncIterator[BudgetDraw]:
        """Around one piece of work, which has its own draw if it has a priority of its own."""
        outer = self.draw
        if priority and not self._dry:
            self.draw = await self._scheduler.draw(self._caps, priority, usual or Amount(), outer)
        try:
            yield self.draw
        finally:
            self.draw = outer
            self._let_go()

    async def admit(self, tariff: Tariff | None, usual: Usage, worst: Usage, replays: int) -> None:
        """Hold this many replays, so that an experiment which starts can end."""
        expected = expected_replays(replays)
        self.experiments += amount_of(usual, tariff) * expected
        await self._allow(tariff, usual, expected)
        need = amount_of(usual, tariff) * (replays - 1) + Bill(worst, tariff).amount
        if not (held := await self._take(need)):
            raise Inconclusive(
                "budget_exhausted",
                f"No replay was made: {replays} replays need up to {need.tokens:,} tokens, "
                "and today's budget has no room for that.",
            )
        self._held = held

    async def afford(self, tariff: Tariff | None, usual: Usage) -> None:
        """Raises unless readings of this size could be paid for now."""
        await self._allow(tariff, usual, 1)
        self._purse.release(await self._reserve(amount_of(usual, tariff)))

    @contextlib.asynccontextmanager
    async def call(
        self, purpose: Purpose, model: str, tariff: Tariff | None, worst: Usage
    ) -> AsyncIterator[Bill]:
        """Reserve the worst case around one call. Unless the caller corrects it, that is what it costs."""
        await self._allow(tariff, worst, 1)
        bill = Bill(worst, tariff)
        hold = await self._reserve(bill.amount)
        try:
            yield bill
        finally:
            hold.amount -= bill.amount
            self._purse.release(hold, into=self._held)
            self._scheduler.note_spent(self.draw, bill.amount)
            usage, dollars = bill.usage, bill.amount.dollars if tariff else None
            self.cost.add(usage.tokens, dollars)
            if tariff is None:
                self._purse.count(UNPRICED, bill.amount)
            self._report(
                Spent(self._route, model, purpose, usage.input, usage.output, dollars, bill.reply_id)
            )

    async def _allow(self, tariff: Tariff | None, each: Usage, calls: float) -> None:
        """Raises for all that forbids spending, short of a cap. A dry run books the estimate here."""
        if tariff is None and any(cap.dollars is not None for cap in self._caps):
            _complain_once(self._route)
            raise Inconclusive(
                "no_price", "A dollar cap is set and this model has no price. Add it to `prices`."
            )
        cost = amount_of(each, tariff) * calls
        if self._dry:
            self.pretend(cost, priced=tariff is not None)
            raise Inconclusive("dry_run")
        if await _from_store(self._scheduler.paused()):
            raise Inconclusive("replays_paused")
        if not self.draw.chance:
            self._scheduler.note(self.draw, cost, "refused")
            raise Inconclusive("budget_exhausted", "Today's budget is spent.")
        if not self.draw.won:
            if self.draw.priority == "routine":
                self._scheduler.note(self.draw, cost, "skipped")
            raise Inconclusive(
                "budget_throttled",
                f"The budget is short, so such checks had a chance of {self.draw.chance * 100:.2g}%, "
                "and this one was not drawn.",
            )

    def pretend(self, cost: Amount, priced: bool) -> None:
        """Add to a dry run's estimate."""
        self._purse.count(DRY_RUN, Amount(tokens := round(cost.tokens), cost.dollars))
        self.cost.add(tokens, cost.dollars if priced else None)

    def pretend_if_cued(self, more: Amount) -> None:
        """Add to its higher estimate alone."""
        self._purse.count(IF_CUED, more)

    async def _reserve(self, need: Amount) -> Hold:
        if hold := (self._held and self._purse.split(self._held, need)) or await self._take(need):
            return hold
        raise Inconclusive("budget_exhausted")

    async def _take(self, need: Amount) -> Hold | None:
        self._let_go()
        hold = await _from_store(self._purse.take(self._caps + self._share, need))
        if not (hold or self._share):  # Work that has had its share is no sign that the budget is short.
            self._scheduler.note(self.draw, need, "refused")
        return hold

    def _let_go(self) -> None:
        if self._held:
            self._purse.release(self._held)
        self._held = None


async def _from_store(answer: Awaitable[T]) -> T:
    try:
        return await answer
    except StoreError:
        raise Inconclusive("store_unavailable") from None


@cache
def _complain_once(route: str) -> None:
    log.error(
        "route %s has a dollar cap and a model with no price, which is not replayed: see `prices`", route
    )
