"""The marks of calls that opted out lately, for whichever process gets their traces."""

import time
from typing import NamedTuple

from sqlalchemy import delete, func, insert, select, update

from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import forwarders, opt_outs

_KEEP_SECONDS = 86_400
_MOST_ROWS = 100_000


class Gap(NamedTuple):
    """A time in which a forwarder may have seen opt-outs that it never stored."""

    start: float
    end: float


class OptOuts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, marks: bytes, forwarder: str, until: float | None) -> None:
        """With these, the store has all of that forwarder's `until` then. None says that it has stopped."""
        with self._database.write("opt-outs") as connection:
            if marks:
                latest = connection.scalar(select(func.max(opt_outs.c.key))) or 0
                connection.execute(insert(opt_outs).values(key=max(time.time_ns(), latest + 1), marks=marks))
            connection.execute(delete(forwarders).filter_by(name=forwarder))
            if until is not None:
                connection.execute(insert(forwarders).values(name=forwarder, until=until))

    def after(self, key: int) -> list[tuple[int, bytes]]:
        """Keys and marks, the oldest first."""
        newest = select(opt_outs).where(opt_outs.c.key > key).order_by(opt_outs.c.key.desc())
        with self._database.read() as connection:
            return [(row.key, row.marks) for row in connection.execute(newest.limit(_MOST_ROWS))][::-1]

    def call_the_roll(self) -> None:
        """Each forwarder has a gap up to now, until it next adds to the store. A crashed one never does."""
        with self._database.write("opt-outs") as connection:
            connection.execute(update(forwarders).filter_by(asked=None).values(asked=time.time()))

    def gaps(self) -> list[Gap]:
        silent = select(forwarders.c.until, forwarders.c.asked).where(forwarders.c.asked.is_not(None))
        with self._database.read() as connection:
            return [Gap(*row) for row in connection.execute(silent)]

    def prune(self) -> None:
        oldest = time.time() - _KEEP_SECONDS
        first_too_many = select(opt_outs.c.key).order_by(opt_outs.c.key.desc()).offset(_MOST_ROWS).limit(1)
        with self._database.write("opt-outs") as connection:
            last = max(int(oldest * 1e9), connection.scalar(first_too_many) or 0)
            connection.execute(delete(opt_outs).where(opt_outs.c.key <= last))
            connection.execute(delete(forwarders).where(forwarders.c.until < oldest))
