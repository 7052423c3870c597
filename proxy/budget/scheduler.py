"""Decides, for the audits of one process, which work goes ahead."""

import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from math import inf, prod
from random import Random

from saidwhy.proxy.budget.pace import LONG_HOURS, Pace, UsualCost
from saidwhy.proxy.budget.purse import Purse
from saidwhy.proxy.store.ledger import Amount, Cap, Demand, Ledger, Priority, Want, Wanted
from saidwhy.proxy.store.retry import with_retries

_FRESH_SECONDS = 1
"""How old our view of the ledger may be, and its view of us, while audits overlap."""


@dataclass(frozen=True)
class BudgetDraw:
    priority: Priority
    chances: dict[str, float] = field(default_factory=dict)
    """By scope. Each cap thins the work that the others let through."""
    won: bool = True

    @property
    def chance(self) -> float:
        return prod(self.chances.values())

    @property
    def kind(self) -> tuple[str, ...]:
        """Work of one kind costs much the same."""
        return self.priority, *self.chances


@dataclass
class _View:
    seen: float = -inf
    spent: dict[str, Amount] = field(default_factory=dict)
    demand: Demand = field(default_factory=dict)


class Scheduler:
    """One that is not `paced` serves a command, which may spend the whole day's cap at once."""

    def __init__(self, ledger: Ledger, *, paced: bool, random: Random | None = None) -> None:
        self.ledger, self.purse = ledger, Purse(ledger)
        self._paced, self._random = paced, random or Random()
        self._view = _View()
        self._unsaved: defaultdict[Wanted, Amount] = defaultdict(Amount)
        self._usual: defaultdict[tuple[str, ...], UsualCost] = defaultdict(UsualCost)
        self._audits = 0
        self._saved = self._asked_if_paused = -inf
        self._paused = False

    @contextlib.asynccontextmanager
    async def audit(self) -> AsyncIterator[None]:
        """Around each audit. After the last, the ledger is exact again."""
        self._audits += 1
        self._asked_if_paused = -inf
        try:
            yield
        finally:
            self._audits -= 1
            if not self._audits or self._is_stale(self._saved):
                wanted, self._unsaved, self._saved = self._unsaved, defaultdict(Amount), self.ledger.clock()
                await self.purse.give_back(wanted)
                self._view.seen = -inf

    async def draw(
        self, caps: tuple[Cap, ...], priority: Priority, cost: Amount, earlier: BudgetDraw
    ) -> BudgetDraw:
        """Only a winner of the `earlier` draw can win this one, whose chance includes that one's."""
        if not self._paced:
            return BudgetDraw(priority)
        view = await self._look()
        demand = defaultdict(Amount, view.demand)
        for key, amount in self._unsaved.items():
            demand[key] += amount
        chances = {}
        for cap in caps:
            pace = Pace(cap, view.spent.get(cap.scope, Amount()), demand, self.ledger.clock() / 3600)
            chances[cap.scope] = min(pace.chance(priority, cost), earlier.chances.get(cap.scope, 1))
        won = earlier.won and self._random.random() * earlier.chance < prod(chances.values())
        draw = BudgetDraw(priority, chances, won)
        if won:
            self._usual[draw.kind].start_one()
        elif draw.chance:
            self.note(draw, self._usual[draw.kind].amount, priority)
        return draw

    def note_spent(self, draw: BudgetDraw, amount: Amount) -> None:
        self._usual[draw.kind].add(amount)
        self.note(draw, amount, draw.priority)

    def note(self, draw: BudgetDraw, amount: Amount, kind: Want) -> None:
        """Add to the demand on each cap, less the share that the other caps hold back."""
        hour = int(self.ledger.clock() // 3600)
        for scope in draw.chances:
            reaching = prod(chance for other, chance in draw.chances.items() if other != scope)
            self._unsaved[Wanted(scope, hour, kind)] += amount * (reaching if draw.chance else 1)

    async def paused(self) -> bool:
        if self._is_stale(self._asked_if_paused):
            asked = self.ledger.clock()
            self._paused, self._asked_if_paused = await with_retries(self.ledger.paused), asked
        return self._paused

    async def _look(self) -> _View:
        if self._is_stale(self._view.seen):
            demand = await with_retries(lambda: self.ledger.demand(LONG_HOURS))
            booked = await with_retries(self.ledger.spent)
            spent = {scope: amount - self.purse.unspent(scope) for scope, amount in booked.items()}
            self._view = _View(self.ledger.clock(), spent, demand)
        return self._view

    def _is_stale(self, since: float) -> bool:
        return abs(self.ledger.clock() - since) > _FRESH_SECONDS  # A clock can be set back.
