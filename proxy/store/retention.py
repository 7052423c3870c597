"""Drops audits that are too old, or too many. Unflagged ones go first, and those on hold never."""

import time
from contextlib import suppress
from datetime import datetime, timedelta
from weakref import WeakKeyDictionary

from sqlalchemy import ColumnElement, select

from saidwhy.proxy.config import Settings
from saidwhy.proxy.record import now
from saidwhy.proxy.store import rows
from saidwhy.proxy.store.database import Database, StoreError
from saidwhy.proxy.store.problems import grouping
from saidwhy.proxy.store.schema import audits
from saidwhy.proxy.store.trials import drop_unfounded_trials

_BATCH = 200
_ORDINARY = ~audits.c.flagged & ~audits.c.reviewed
_MOST_DAYS = 36_500
_STARTED, _STARTED_TICKS = now(), time.monotonic()
_QUICK_SECONDS, _REST = 2, 30
_resting_until: WeakKeyDictionary[Database, float] = WeakKeyDictionary()


def _careful_now() -> datetime:
    """A clock that jumps ahead must not age the whole store at once."""
    return min(now(), _STARTED + timedelta(seconds=time.monotonic() - _STARTED_TICKS))


def prune(database: Database, settings: Settings) -> int:
    """Every drop is erased from the search index too. That rewrites it, so a large store drops less often."""
    if time.monotonic() < _resting_until.get(database, 0) or not (dropped := _drop(database, settings)):
        return 0
    started = time.monotonic()
    with suppress(StoreError):  # A reader can hold up the journal. The next drop finishes the work.
        database.erase()
    if (took := time.monotonic() - started) > _QUICK_SECONDS:
        _resting_until[database] = time.monotonic() + _REST * took
    return dropped


def _drop(database: Database, settings: Settings) -> int:
    dropped = 0
    for kind, days in ((_ORDINARY, settings.retention_days), (~_ORDINARY, settings.flagged_retention_days)):
        if days is not None:
            expired = audits.c.key < rows.key_at(_careful_now() - timedelta(days=min(days, _MOST_DAYS)))
            while batch := _drop_oldest(database, kind & expired):
                dropped += batch
    if settings.max_disk_mb is not None:
        for kind in (_ORDINARY, ~_ORDINARY):
            while (excess := database.bytes_used() - settings.max_disk_mb * 2**20) > 0:
                if not (batch := _drop_oldest(database, kind, excess)):
                    break
                dropped += batch
    days = min(settings.flagged_retention_days or _MOST_DAYS, _MOST_DAYS)
    grouping.sweep(database, reported_before=(_careful_now() - timedelta(days=days)).timestamp())
    drop_unfounded_trials(database)
    return dropped


def _drop_oldest(database: Database, which: ColumnElement[bool], most_bytes: float = float("inf")) -> int:
    """One short transaction, so that audits are stored between batches."""
    droppable = select(audits.c.key, audits.c.size).where(which, ~audits.c.hold, audits.c.touched.is_(None))
    keys = []
    with database.write("retention") as connection:
        for key, size in connection.execute(droppable.order_by(audits.c.key).limit(_BATCH)).all():
            if most_bytes > 0:
                keys.append(key)
                most_bytes -= 2 * size  # With its share of the indexes.
        dropped = rows.remove(connection, keys)
    if dropped:
        database.reclaim()  # Which also holds the lock, for as long as there is space to give back.
    return dropped
