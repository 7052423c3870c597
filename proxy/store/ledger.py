"""The budget's books: one hard count for every process that shares the store.

A call's worst case is booked before the call is made and corrected after it, so a crash can only
overcount. Days are UTC. A paced cap is also a bucket, which holds part of the cap and refills
with the rest over a day.
"""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime

from sqlalchemy import Connection, delete, select

from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import buckets, spending, switches

BURST = 0.1
_DAY = 86_400
_SKEW = 600


@dataclass(frozen=True)
class Cap:
    scope: str
    tokens: int | None = None
    dollars: float | None = None
    paced: bool = False
    burst: float = BURST
    """The share of the cap that its bucket holds."""
    overdraws: bool = False
    """Whether a call may take more than the bucket holds, which other calls then wait for."""


@dataclass(frozen=True)
class Reservation:
    caps: tuple[Cap, ...]
    day: str
    tokens: int
    dollars: float


@dataclass(frozen=True)
class Balance:
    spent_tokens: int
    spent_dollars: float
    tokens_now: float
    """What may be spent at once; infinite if there is no cap."""
    dollars_now: float
    level: float
    """How full the emptier bucket is, from 0 to 1."""

    def covers(self, tokens: float, dollars: float) -> bool:
        return tokens <= self.tokens_now and dollars <= self.dollars_now


@dataclass(frozen=True)
class Spent:
    scope: str
    day: date
    tokens: int
    dollars: float


class Ledger:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database = database
        self._clock = clock

    def reserve(self, caps: Sequence[Cap], tokens: int, dollars: float = 0.0) -> Reservation | None:
        """Book this much against every cap, or against none."""
        with self._database.write("ledger") as connection:
            reservation = Reservation(tuple(caps), self._today(), tokens, dollars)
            if not all(
                self._balance(connection, cap, reservation.day).covers(tokens, dollars) for cap in caps
            ):
                return None
            self._book(connection, reservation, tokens, dollars)
            return reservation

    def settle(self, reservation: Reservation, tokens: int, dollars: float = 0.0) -> None:
        """Correct a booking to what the call really cost, on the day that it was made."""
        with self._database.write("ledger") as connection:
            self._book(connection, reservation, tokens - reservation.tokens, dollars - reservation.dollars)

    def balance(self, cap: Cap) -> Balance:
        with self._database.read() as connection:
            return self._balance(connection, cap, self._today())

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

    def _today(self) -> str:
        return datetime.fromtimestamp(self._clock(), UTC).date().isoformat()

    def _balance(self, connection: Connection, cap: Cap, day: str) -> Balance:
        today = select(spending.c.tokens, spending.c.dollars).where(
            spending.c.scope == cap.scope, spending.c.day == day
        )
        tokens, dollars = connection.execute(today).first() or (0, 0.0)
        drawn_tokens, drawn_dollars, _ = self._drawn(connection, cap)
        tokens_now, token_level = _available(cap.tokens, tokens, drawn_tokens, cap)
        dollars_now, dollar_level = _available(cap.dollars, dollars, drawn_dollars, cap)
        return Balance(tokens, dollars, tokens_now, dollars_now, min(token_level, dollar_level))

    def _drawn(self, connection: Connection, cap: Cap) -> tuple[float, float, float]:
        """Tokens and dollars that are missing from the bucket, and as of when."""
        moment = self._clock()
        row = connection.execute(select(buckets).where(buckets.c.scope == cap.scope)).first()
        if row is None or row.updated > moment + _SKEW:  # A clock set back must not stop the refill.
            return 0.0, 0.0, moment
        # Replicas' clocks differ a little, and must not earn a refill by taking turns.
        moment = max(moment, row.updated)
        refill = (moment - row.updated) / _DAY * (1 - cap.burst)
        tokens = max(0.0, row.tokens - refill * cap.tokens) if cap.tokens else 0.0
        dollars = max(0.0, row.dollars - refill * cap.dollars) if cap.dollars else 0.0
        return tokens, dollars, moment

    def _book(self, connection: Connection, reservation: Reservation, tokens: int, dollars: float) -> None:
        spent = {"day": reservation.day, "tokens": tokens, "dollars": dollars}
        for cap in reservation.caps:
            connection.execute(self._database.adding(spending), {"scope": cap.scope, **spent})
            if cap.paced:
                drawn_tokens, drawn_dollars, moment = self._drawn(connection, cap)
                drawn = {
                    "tokens": drawn_tokens + tokens,
                    "dollars": drawn_dollars + dollars,
                    "updated": moment,
                }
                row = self._database.upsert(buckets).values(scope=cap.scope, **drawn)
                connection.execute(row.on_conflict_do_update(index_elements=buckets.primary_key, set_=drawn))


def _available(limit: float | None, spent: float, drawn: float, cap: Cap) -> tuple[float, float]:
    """What may be spent at once, and the share of a full bucket that it makes."""
    if limit is None:
        return math.inf, 1.0
    paced = cap.paced and not cap.overdraws
    full = limit * cap.burst if paced else limit
    amount = max(0.0, min(limit - spent, full - drawn if paced else full))
    return amount, amount / full if full else 0.0
