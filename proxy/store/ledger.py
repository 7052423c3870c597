"""The budget's records: one hard count for every process that shares the store.

Tokens are booked before they are spent, and what is left over is given back, so a crash can only
overcount. Days are UTC.
"""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection, delete, select

from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import demand, spending, switches

Priority = Literal["asked", "lead", "long_run", "routine"]
Want = Priority | Literal["refused", "skipped"]
"""What ran, by its priority; what was too large to start; and routine checks that lost their draw."""

_BLOCK_CALLS, _BLOCK_SHARE = 200, 0.01
"""A lease adds this many times what is needed now, up to this share of what the caps have left."""


@dataclass(frozen=True)
class Amount:
    tokens: float = 0
    dollars: float = 0.0

    def __add__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens + other.tokens, self.dollars + other.dollars)

    def __sub__(self, other: "Amount") -> "Amount":
        return Amount(self.tokens - other.tokens, self.dollars - other.dollars)

    def __mul__(self, times: float) -> "Amount":
        return Amount(self.tokens * times, self.dollars * times)

    def covers(self, other: "Amount") -> bool:
        return self.tokens >= other.tokens and self.dollars >= other.dollars


@dataclass(frozen=True)
class Cap:
    scope: str
    tokens: int | None = None
    dollars: float | None = None

    def left(self, spent: Amount) -> Amount:
        """Infinite in a unit that is not capped."""
        return Amount(
            math.inf if self.tokens is None else max(0, self.tokens - spent.tokens),
            math.inf if self.dollars is None else max(0.0, self.dollars - spent.dollars),
        )


class Page(NamedTuple):
    """Where a booking goes."""

    caps: tuple[Cap, ...]
    day: date


class Wanted(NamedTuple):
    scope: str
    hour: int
    """Since the epoch."""
    kind: Want


Demand = Mapping[Wanted, Amount]
"""What audits would have spent, had the budget held none back."""


@dataclass(frozen=True)
class Spent:
    scope: str
    day: date
    tokens: int
    dollars: float


class Ledger:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database = database
        self.clock = clock

    def today(self) -> date:
        return datetime.fromtimestamp(self.clock(), UTC).date()

    def lease(self, page: Page, need: Amount) -> Amount | None:
        """Book this much and a block beyond it against every cap, or nothing against any."""
        with self._database.write("ledger") as connection:
            left = self._left(connection, page)
            if not left.covers(need):
                return None
            block = (left - need) * _BLOCK_SHARE
            calls = min(block.tokens / (need.tokens or 1), block.dollars / (need.dollars or 1e-9))
            calls = min(calls, _BLOCK_CALLS)
            leased = need + Amount(int(need.tokens * calls), need.dollars * calls)
            self._book(connection, {page: leased})
            return leased

    def book(self, amounts: Mapping[Page, Amount], wanted: Demand | None = None) -> None:
        """Add to the count whatever the caps say. A negative amount gives back part of a lease."""
        with self._database.write("ledger") as connection:
            self._book(connection, amounts)
            if wanted:
                rows = [key._asdict() | vars(amount) for key, amount in wanted.items()]
                connection.execute(self._database.adding(demand), rows)

    def left(self, page: Page) -> Amount:
        """What the tightest of the caps still allows."""
        with self._database.read() as connection:
            return self._left(connection, page)

    def spent(self) -> dict[str, Amount]:
        """Today, by scope. It includes what running audits have leased."""
        with self._database.read() as connection:
            return self._spent(connection, self.today())

    def demand(self, hours: int) -> Demand:
        """In this hour and that many before it."""
        hour = int(self.clock() // 3600)
        with self._database.read() as connection:
            rows = connection.execute(select(demand).where(demand.c.hour.between(hour - hours, hour)))
            return {Wanted(row.scope, row.hour, row.kind): Amount(row.tokens, row.dollars) for row in rows}

    def history(self, since: date) -> list[Spent]:
        days = select(spending).where(spending.c.day >= since.isoformat()[:10]).order_by(spending.c.day)
        with self._database.read() as connection:
            return [
                Spent(r.scope, date.fromisoformat(r.day), r.tokens, r.dollars)
                for r in connection.execute(days)
            ]

    def paused(self) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(switches).where(switches.c.name == "paused")) is not None

    def set_paused(self, paused: bool) -> None:
        on = self._database.upsert(switches).values(name="paused").on_conflict_do_nothing()
        with self._database.write("ledger") as connection:
            connection.execute(on if paused else delete(switches).where(switches.c.name == "paused"))

    def _spent(self, connection: Connection, day: date) -> dict[str, Amount]:
        rows = connection.execute(select(spending).where(spending.c.day == day.isoformat()))
        return defaultdict(Amount, {row.scope: Amount(row.tokens, row.dollars) for row in rows})

    def _left(self, connection: Connection, page: Page) -> Amount:
        spent = self._spent(connection, page.day)
        lefts = [cap.left(spent[cap.scope]) for cap in page.caps]
        return Amount(min(left.tokens for left in lefts), min(left.dollars for left in lefts))

    def _book(self, connection: Connection, amounts: Mapping[Page, Amount]) -> None:
        rows = [
            {"scope": cap.scope, "day": page.day.isoformat(), **vars(amount)}
            for page, amount in amounts.items()
            for cap in page.caps
        ]
        if rows:
            connection.execute(self._database.adding(spending), rows)
