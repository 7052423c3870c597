"""The default store: one file in the data folder."""

import os
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, ColumnElement, Connection, Table, create_engine, event, literal_column
from sqlalchemy.dialects.sqlite import insert

from saidwhy.proxy.datadir import DATABASE_FILE, prepare
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.store.database import Database, StoreError
from saidwhy.proxy.store.schema import search

BUSY_SECONDS = 10
_PRAGMAS = """
    PRAGMA secure_delete = ON;
    PRAGMA foreign_keys = ON;
    PRAGMA journal_size_limit = 16777216;
"""


class SQLite(Database):
    intersects_in_step = True

    def __init__(self, folder: Path, *, create: bool = True) -> None:
        try:
            path = prepare(folder) if create else folder / DATABASE_FILE
        except UserError as error:
            raise StoreError(str(error)) from None
        self.name = str(path)
        self._file = self._find()
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": BUSY_SECONDS, "isolation_level": None},
            hide_parameters=True,
            max_overflow=-1,
        )
        event.listen(self.engine, "connect", _configure)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """An open connection would go on writing to a removed file, and all would look well."""
        if not os.path.samestat(self._find(), self._file):
            raise StoreError(f"cannot use {self.name}: another file has taken its place, so restart saidwhy")
        with super().read() as connection:
            yield connection

    def _find(self) -> os.stat_result:
        try:
            return Path(self.name).stat()
        except OSError as error:
            remedy = "put it back, or restart saidwhy to begin an empty store"
            raise StoreError(f"cannot use {self.name}: {error.strerror}; {remedy}") from None

    def lock(self, connection: Connection, subject: str) -> None:
        driver: Any = connection.connection.driver_connection
        if not driver.in_transaction:  # There is one lock, whatever the subject.
            connection.exec_driver_sql("BEGIN IMMEDIATE")

    def upsert(self, table: Table) -> Any:
        return insert(table)

    def holds_words(self, words: Sequence[str]) -> ColumnElement[bool]:
        return literal_column(search.name).match(" ".join(f'"{word}"' for word in words))

    def bytes_used(self) -> int:
        with self.read() as connection:
            pages = "(page_count - freelist_count) * page_size"
            tables = "pragma_page_count, pragma_freelist_count, pragma_page_size"
            return int(connection.exec_driver_sql(f"SELECT {pages} FROM {tables}").scalar_one())

    def reclaim(self) -> None:
        with self.read() as connection:
            # Only a script steps this pragma to its end.
            connection.connection.cursor().executescript("PRAGMA incremental_vacuum")

    def erase(self) -> None:
        # The search index only marks words as deleted until its segments are merged.
        # Short steps let audits be written meanwhile.
        pages = -500
        while self._merge(pages):
            pages = abs(pages)
            time.sleep(0.005)
        with self.read() as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]:
                raise StoreError("deleted, but a reader is keeping the old text in the journal; delete again")

    def _merge(self, pages: int) -> bool:
        with self.write("search") as connection:
            before = connection.exec_driver_sql("SELECT total_changes()").scalar_one()
            connection.exec_driver_sql("INSERT INTO search(search, rank) VALUES ('merge', ?)", (pages,))
            return bool(connection.exec_driver_sql("SELECT total_changes()").scalar_one() - before > 1)


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.executescript(_PRAGMAS)
    deadline = time.monotonic() + BUSY_SECONDS
    while connection.execute("PRAGMA journal_mode").fetchone() != ("wal",):
        try:
            connection.executescript("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
        except sqlite3.OperationalError:
            # SQLite does not wait its turn here, when two processes create a store at once.
            if time.monotonic() > deadline:
                raise
            time.sleep(0.05)
        if time.monotonic() > deadline:
            raise sqlite3.OperationalError("this file system does not support write-ahead logging")
