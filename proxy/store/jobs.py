"""The jobs that have been taken on, by id and with no text, so that one which vanishes can be counted."""

import time
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import bindparam, delete, func, select, update

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import jobs

_KEEP_SECONDS = 86_400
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
            if notes:
                upsert = insert.on_conflict_do_update(index_elements=jobs.primary_key, set_=changes)
                connection.execute(upsert, [note._asdict() for note in notes])
            if forget:
                connection.execute(_FORGET, [{"gone": job_id} for job_id in forget])

    def close_lost(self, before: float) -> list[JobNote]:
        """The open jobs that nobody has touched since then. Each goes to one caller."""
        is_lost = _IS_OPEN & (jobs.c.touched < before)
        lost = select(jobs.c.id, jobs.c.route, jobs.c.trigger).where(is_lost)
        with self._database.read() as connection:
            if not connection.execute(lost.limit(1)).first():
                return []
        with self._database.write("jobs") as connection:
            notes = [JobNote(*row) for row in connection.execute(lost)]
            connection.execute(update(jobs).where(is_lost).values(outcome=Outcome.LOST, touched=time.time()))
        return notes

    def outcome(self, job_id: str) -> Outcome | None:
        """Of one that ended in the last day."""
        with self._database.read() as connection:
            name = connection.scalar(select(jobs.c.outcome).filter_by(id=job_id))
        return Outcome(name) if name else None

    def prune(self) -> None:
        with self._database.write("jobs") as connection:
            connection.execute(delete(jobs).where(jobs.c.touched < time.time() - _KEEP_SECONDS, ~_IS_OPEN))
