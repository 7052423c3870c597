"""Transactions, and the few things that each database does in its own way."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement, Connection, Engine, Table, inspect
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from saidwhy.proxy.errors import UserError
from saidwhy.proxy.store.schema import REVISION_TABLE


class StoreError(UserError):
    """The message is one line, and holds neither stored text nor a password."""


class Database(ABC):
    engine: Engine
    name: str
    """For messages."""
    intersects_in_step: bool
    """Whether INTERSECT merges its sorted sides, and stops at the limit, or reads them whole."""

    @contextmanager
    def read(self) -> Iterator[Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            # Later lines of a driver's message, and the statement, can quote values.
            cause = str(error.orig).partition("\n")[0] if isinstance(error, DBAPIError) else "no connection"
            raise StoreError(f"cannot use {self.name}: {cause}") from None

    @contextmanager
    def write(self, subject: str) -> Iterator[Connection]:
        """A transaction that no other on the same `subject` overlaps, in any process."""
        with self.read() as connection:
            self.lock(connection, subject)
            yield connection
            connection.commit()

    def revision(self) -> str | None:
        """Of the last migration that it has had."""
        with self.read() as connection:
            if not inspect(connection).has_table(REVISION_TABLE):
                return None
            return connection.exec_driver_sql(f"SELECT version_num FROM {REVISION_TABLE}").scalar()

    def adding(self, table: Table) -> Any:
        """An INSERT that adds to the row with the same key, if there is one."""
        if table not in self._adding:
            insert = self.upsert(table)
            sums = {one.name: one + insert.excluded[one.name] for one in table.c if not one.primary_key}
            self._adding[table] = insert.on_conflict_do_update(index_elements=table.primary_key, set_=sums)
        return self._adding[table]

    @cached_property
    def _adding(self) -> dict[Table, Any]:
        """Building one takes longer than running it."""
        return {}

    @abstractmethod
    def lock(self, connection: Connection, subject: str) -> None: ...

    @abstractmethod
    def upsert(self, table: Table) -> Any:
        """An INSERT that offers `on_conflict_do_update`."""

    @abstractmethod
    def holds_words(self, words: Sequence[str]) -> ColumnElement[bool]:
        """The condition on the search index that an audit holds every one of these words."""

    @abstractmethod
    def bytes_used(self) -> int: ...

    @abstractmethod
    def reclaim(self) -> None:
        """Give back the space of deleted rows."""

    @abstractmethod
    def erase(self) -> None:
        """Remove every trace of deleted rows that this database lets us reach."""
