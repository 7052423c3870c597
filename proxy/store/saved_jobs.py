"""Jobs that a stopping service leaves for the next one."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update

from saidwhy.proxy.store import deletions
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import audits, saved_jobs

_ANY = select(saved_jobs.c.id).limit(1)


class SavedJob(NamedTuple):
    id: str
    received: float
    route: str
    trigger: str
    names: str
    """Those by which a delete can name it, with spaces between."""
    job: str | None
    """None once it has been deleted."""


class SavedJobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, jobs: Sequence[SavedJob]) -> None:
        with self._database.write("retention") as connection:
            for job in jobs:
                text = None if deletions.covers(connection, job.names.split(), job.received) else job.job
                connection.execute(delete(saved_jobs).filter_by(id=job.id))
                connection.execute(insert(saved_jobs), job._asdict() | {"job": text})

    def take(self, most: int) -> list[SavedJob]:
        """The oldest. Each goes to one caller, however many share the store."""
        with self._database.read() as connection:
            if connection.scalar(_ANY) is None:
                return []
        oldest = select(saved_jobs).order_by(saved_jobs.c.received).limit(most)
        with self._database.write("retention") as connection:
            jobs = [SavedJob(*row) for row in connection.execute(oldest)]
            ids = [job.id for job in jobs]
            connection.execute(delete(saved_jobs).where(saved_jobs.c.id.in_(ids)))
            begun = update(audits).where(audits.c.id.in_(ids), audits.c.touched.is_not(None))
            connection.execute(begun.values(touched=time.time()))  # Or they would look abandoned.
        return jobs
