"""The marks of calls that opted out lately, for whichever process gets their traces."""

import time

from sqlalchemy import delete, func, insert, select

from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import forwarders, opt_outs

_KEEP_SECONDS = 86_400
_MOST_READ = 100_000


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
            return [(row.key, row.marks) for row in connection.execute(newest.limit(_MOST_READ))][::-1]

    def complete_until(self, other_than: str) -> float | None:
        """Later ones may be missing, since their forwarder crashed or has yet to add them."""
        earliest = select(func.min(forwarders.c.until)).where(forwarders.c.name != other_than)
        with self._database.read() as connection:
            until: float | None = connection.scalar(earliest)
        return until

    def prune(self) -> None:
        oldest = time.time() - _KEEP_SECONDS
        with self._database.write("opt-outs") as connection:
            connection.execute(delete(opt_outs).where(opt_outs.c.key < int(oldest * 1e9)))
            connection.execute(delete(forwarders).where(forwarders.c.until < oldest))
