"""Transactions and migrations, and the few things that each database does in its own way."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import ColumnElement, Connection, Engine, Table
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from saidwhy.proxy.errors import UserError

_MIGRATING = threading.Lock()  # Alembic keeps its context in module globals.


class StoreError(UserError):
    """The message is one line, and holds neither stored text nor a password."""


class Database(ABC):
    engine: Engine
    name: str
    """For messages."""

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

    def migrate(self) -> None:
        config = Config()
        config.set_main_option(
            "script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%")
        )
        with _MIGRATING, self.write("migrations") as connection:
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise StoreError(f"{self.name} was written by a newer saidwhy; upgrade to open it") from None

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
