"""The store for a fleet."""

import zlib
from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, create_engine, func, make_url, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.exc import ArgumentError

from saidwhy.proxy.store.database import Database, StoreError
from saidwhy.proxy.store.schema import audits, search

# So that a server which vanishes, or a replica which freezes while holding a lock, is noticed.
_TIMEOUTS = {
    "connect_timeout": "5",
    "tcp_user_timeout": "20000",
    "keepalives_idle": "10",
    "options": "-c lock_timeout=30s -c idle_in_transaction_session_timeout=20s",
}


class Postgres(Database):
    def __init__(self, address: str) -> None:
        try:
            url = make_url(address)
            self.name = f"the database {url.database} on {url.host or 'this machine'}"
            url = url.set(drivername="postgresql+psycopg", query={**_TIMEOUTS, **url.query})
            self.engine = create_engine(url, pool_pre_ping=True, hide_parameters=True)
        except (ArgumentError, ValueError):
            raise StoreError("the database URL must look like postgresql://user@host:5432/name") from None
        except ImportError:
            raise StoreError("PostgreSQL needs saidwhy's `postgres` extra, which is not installed") from None

    def lock(self, connection: Connection, subject: str) -> None:
        connection.execute(select(func.pg_advisory_xact_lock(zlib.crc32(subject.encode()))))

    def upsert(self, table: Table) -> Any:
        return insert(table)

    def holds_words(self, words: Sequence[str]) -> ColumnElement[bool]:
        indexed = func.string_to_array(search.c.words, " ")
        return indexed.bool_op("@>")(func.string_to_array(" ".join(words), " "))

    def bytes_used(self) -> int:
        """The records' own size: table files keep theirs after a delete, and reuse the room."""
        with self.read() as connection:
            return int(connection.scalar(select(func.sum(audits.c.size))) or 0)

    def reclaim(self) -> None:
        """Autovacuum does this."""

    def erase(self) -> None:
        """The server's files, log and backups are beyond a client's reach."""
