"""Deletes that are remembered for a while, so that they reach audits which had not been stored yet.

Only digests are kept: the tag of someone who asked to be forgotten must not stay behind.
"""

import time
from collections.abc import Iterable, Mapping
from hashlib import sha256

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import deletions, saved_jobs

_LONGEST_AUDIT = 86_400
_LATER = select(deletions).where(
    deletions.c.name.in_(bindparam("names")), deletions.c.at >= bindparam("received")
)
_SINCE = select(deletions).where(deletions.c.at > bindparam("moment"))


def names(ids: Iterable[str] = (), tags: Mapping[str, str] | None = None) -> list[str]:
    """All by which a delete can name an audit."""
    plain = [*(f"id {one}" for one in ids), *(f"tag {name}={value}" for name, value in (tags or {}).items())]
    return [sha256(one.encode(errors="replace")).hexdigest()[:32] for one in plain]


def note(connection: Connection, name: str) -> None:
    connection.execute(delete(deletions).filter_by(name=name))
    connection.execute(insert(deletions).values(name=name, at=time.time()))
    # The empty row stays until it has been counted.
    connection.execute(update(saved_jobs).where(saved_jobs.c.names.contains(name)).values(job=None))


def covers(connection: Connection, names: list[str], received: float) -> bool:
    """A delete reaches what came before it. Later requests with the same tag are audited as usual."""
    return connection.execute(_LATER, {"names": names, "received": received}).first() is not None


class Deletions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def cover(self, names: list[str], received: float) -> bool:
        with self._database.read() as connection:
            return covers(connection, names, received)

    def since(self, moment: float) -> dict[str, float]:
        """When each name was last deleted."""
        with self._database.read() as connection:
            recent = connection.execute(_SINCE, {"moment": moment})
            return {row.name: row.at for row in recent}

    def prune(self, queue_seconds: float) -> None:
        old = delete(deletions).where(deletions.c.at < time.time() - queue_seconds - _LONGEST_AUDIT)
        with self._database.write("retention") as connection:
            connection.execute(old)
