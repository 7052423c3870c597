"""The jobs that have been taken on, by id and with no text, so that one which vanishes can be counted."""

import time
from collections.abc import Collection, Iterable
from typing import NamedTuple

from sqlalchemy import Connection, bindparam, delete, func, select, update

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.store.counts import periods
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import jobs, outcomes

_KEEP_SECONDS, _KEEP_STORED_SECONDS = 86_400, 3600
"""Jobs that left a record are many, and are kept only until their sender's note has surely come."""
_BATCH = 500
_IS_OPEN = jobs.c.outcome.is_(None)
_FORGET = delete(jobs).where(jobs.c.id == bindparam("gone"), _IS_OPEN)


class JobNote(NamedTuple):
    id: str
    route: str
    trigger: str
    outcome: Outcome | None = None
    """None while it is open."""


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def note(self, notes: Collection[JobNote], forget: Collection[str] = ()) -> None:
        """A job that has ended stays so: a worker's note can come before that of the `serve` that sent it."""
        insert = self._database.upsert(jobs).values(touched=time.time())
        outcome = func.coalesce(insert.excluded.outcome, jobs.c.outcome)
        changes = {"touched": insert.excluded.touched, "outcome": outcome}
        with self._database.write("jobs") as connection:
            self._take_back(connection, [note.id for note in notes])
            if notes:
                upsert = insert.on_conflict_do_update(index_elements=jobs.primary_key, set_=changes)
                connection.execute(upsert, [note._asdict() for note in notes])
            if forget:
                connection.execute(_FORGET, [{"gone": job_id} for job_id in forget])

    def close_lost(self, before: float) -> list[JobNote]:
        """Count the open jobs that nobody has touched since then. Each goes to one caller.

        It always writes, so it fails whenever the holders of those jobs could not have touched them.
        """
        is_lost, now = _IS_OPEN & (jobs.c.touched < before), time.time()
        with self._database.write("jobs") as connection:
            lost = connection.execute(select(jobs.c.id, jobs.c.route, jobs.c.trigger).where(is_lost)).all()
            connection.execute(update(jobs).where(is_lost).values(outcome=Outcome.LOST, touched=now))
            self._count_lost(connection, [(job.route, job.trigger, now) for job in lost], 1)
        return [JobNote(*job) for job in lost]

    def outcome(self, job_id: str) -> Outcome | None:
        """Of one that ended lately."""
        with self._database.read() as connection:
            name = connection.scalar(select(jobs.c.outcome).filter_by(id=job_id))
        return Outcome(name) if name else None

    def prune(self) -> None:
        is_stored = jobs.c.outcome.in_([Outcome.AUDITED, Outcome.KEPT])
        with self._database.write("jobs") as connection:
            for which, seconds in ((is_stored, _KEEP_STORED_SECONDS), (~_IS_OPEN, _KEEP_SECONDS)):
                connection.execute(delete(jobs).where(which, jobs.c.touched < time.time() - seconds))

    def _take_back(self, connection: Connection, ids: list[str]) -> None:
        """Those of them that were counted as lost have turned up."""
        for start in range(0, len(ids), _BATCH):
            found = (jobs.c.outcome == Outcome.LOST) & jobs.c.id.in_(ids[start : start + _BATCH])
            lost = select(jobs.c.route, jobs.c.trigger, jobs.c.touched).where(found)
            if rows := connection.execute(lost).all():
                connection.execute(delete(jobs).where(found))
                self._count_lost(connection, map(tuple, rows), -1)

    def _count_lost(self, connection: Connection, lost: Iterable[tuple[str, str, float]], sign: int) -> None:
        rows = [
            period | {"outcome": counted.value, "count": sign}
            for route, trigger, when in lost
            if (counted := Outcome.LOST.counted_as(trigger))
            for period in periods(route, int(when // 3600))
        ]
        if rows:
            self._database.lock(connection, "outcomes")
            connection.execute(self._database.adding(outcomes), rows)
