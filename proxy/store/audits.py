"""Saving, reading, reviewing and deleting audits."""

import random
import time
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from sqlalchemy import Connection, Select, bindparam, func, select, update

from saidwhy.proxy.config import Settings
from saidwhy.proxy.record import Audit, Original, Review
from saidwhy.proxy.store import counts, deletions, labels, rows
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.listing import Keys, Page, Query, matching
from saidwhy.proxy.store.problems import grouping
from saidwhy.proxy.store.redaction import redact, redact_text
from saidwhy.proxy.store.samples import drop_unfounded_problems
from saidwhy.proxy.store.schema import audits, reviews, saved_jobs

_BATCH = 200
_STATE = select(audits.c.key, audits.c.touched).filter_by(id=bindparam("id")).with_for_update()
_LOCKED = rows.KEY.with_for_update()
"""Its key, and no delete until the transaction ends."""
_PENDING = select(audits.c.id).where(audits.c.touched.is_not(None))
_TOUCH = update(audits).where(audits.c.id.in_(bindparam("ids")), audits.c.touched.is_not(None))


def _one(connection: Connection, key: Select[int], audit_id: str) -> Audit | None:
    return next(iter(rows.read(connection, connection.scalars(key, {"id": audit_id}).all())), None)


class Audits:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self.settings = settings

    def save(
        self,
        audit: Audit,
        original: Original | None = None,
        *,
        again: bool = False,
        vectors: grouping.Vectors | None = None,
    ) -> Audit:
        """Store it as the `keep` and `redact` settings allow, and return it redacted.

        `again` says that it has been saved before, so that one deleted since then stays deleted.
        A record that is `done` never becomes `pending` again.
        """
        # A file is audited when someone asks, however old its requests are.
        names = deletions.names([audit.id], audit.tags) if audit.trigger != "file" else []
        deleted = partial(deletions.covers, names=names, received=audit.created.timestamp())
        audit, original = redact(audit, original, self.settings.redact)
        only_if_flagged = self.settings.keep == "flagged" and audit.trigger != "on_demand"
        with self._database.write(audit.id) as connection:
            stored = connection.execute(_STATE, {"id": audit.id}).first()
            done = rows.read(connection, [stored.key]) if stored and stored.touched is None else []
            if (done and audit.status == "pending") or deleted(connection):
                return audit
            counts.count(self._database, connection, audit, *done)
            # A rerun that began before its source was deleted holds the same text.
            source = audit.rerun_of if audit.trigger in ("on_demand", "compared") else None
            orphan = source and connection.scalar(_LOCKED, {"id": source}) is None
            if stored or (not orphan and (audit.flagged if only_if_flagged else not again)):
                rows.write(connection, audit, original)
                grouping.group(self._database, connection, audit, vectors or {})
        if not stored:  # In PostgreSQL, a delete may have begun and ended beside that transaction.
            with self._database.read() as connection:
                overtaken = deleted(connection)
            if overtaken:
                self.delete(audit.id)
        return audit

    def get(self, audit_id: str) -> Audit | None:
        with self._database.read() as connection:
            return _one(connection, rows.KEY, audit_id)

    def original(self, audit_id: str) -> Original | None:
        with self._database.read() as connection:
            return rows.read_original(connection, audit_id)

    def latest(self, prefix: str) -> Audit | None:
        """The newest audit whose id, in hexadecimal, starts like this."""
        keys = select(audits.c.key).where(audits.c.id.between(prefix, prefix + "g"))
        with self._database.read() as connection:
            return next(iter(rows.read(connection, sorted(connection.scalars(keys))[-1:])), None)

    def status(self, audit_id: str) -> Literal["pending", "done"] | None:
        with self._database.read() as connection:
            row = connection.execute(select(audits.c.touched).where(audits.c.id == audit_id)).first()
        return None if row is None else "done" if row.touched is None else "pending"

    def page(self, query: Query) -> Page:
        found = matching(self._database, query).limit(query.limit + 1)
        with self._database.read() as connection:
            keys = connection.scalars(found).all()
            shown = keys[: query.limit]
            return Page(
                rows.read(connection, shown, query.brief), str(shown[-1]) if len(keys) > query.limit else None
            )

    def count(self, query: Query, most: int = 10_000) -> int:
        """How many match, up to `most`, so that a count costs no more in a larger store."""
        found = matching(self._database, query).limit(most).subquery()
        with self._database.read() as connection:
            return connection.execute(select(func.count()).select_from(found)).scalar_one()

    def newer(self, query: Query, audit_id: str) -> list[Audit]:
        """The matches that a list shows above this audit, the nearest first."""
        if (cursor := self.cursor_after(audit_id)) is None:
            return []
        above = matching(self._database, query, after=int(cursor)).order_by(None).order_by("key")
        with self._database.read() as connection:
            return rows.read(connection, connection.scalars(above.limit(query.limit)).all(), query.brief)

    def scan(self, query: Query) -> Iterator[Audit]:
        """Every match, whatever the query's limit. No transaction stays open between batches."""
        query = replace(query, limit=_BATCH)
        while True:
            page = self.page(query)
            yield from page.items
            if not page.next:
                return
            query = replace(query, cursor=page.next)

    def spot_check(self, query: Query, count: int) -> list[Audit]:
        """Unflagged audits that a detector judged and nobody has reviewed, each from a random moment."""
        unseen = replace(query, verdict="not_flagged", review="unreviewed")
        undealt = audits.c.key.not_in(bindparam("drawn", [], expanding=True))
        candidates = matching(self._database, unseen, ~audits.c.flagged, undealt).limit(1)
        drawn: list[int] = []
        with self._database.read() as connection:
            newest = connection.scalar(candidates)
            oldest = newest and connection.scalar(candidates.order_by(None).order_by("key"))
            while newest and oldest and len(drawn) < count:
                earlier = connection.scalar(
                    candidates, {"drawn": drawn, "end": random.randint(oldest, newest) + 1}
                )
                if not (found := earlier or connection.scalar(candidates, {"drawn": drawn})):
                    break
                drawn.append(found)
            return rows.read(connection, drawn, query.brief)

    def cursor_after(self, audit_id: str) -> str | None:
        """The cursor of a page that starts just past this audit."""
        with self._database.read() as connection:
            key = connection.scalar(rows.KEY, {"id": audit_id})
        return None if key is None else str(key)

    def add_review(self, audit_id: str, review: Review) -> bool:
        """Add to the audit's history. False if there is no such audit."""
        return bool(self.add_reviews({audit_id: [review]}) or self.status(audit_id))

    def add_reviews(self, by_audit: Mapping[str, Sequence[Review]]) -> int:
        """Count those that were added: neither a repeat of the latest nor one of a missing audit is."""

        def add(connection: Connection, key: int, audit: Audit) -> int:
            redacted = [
                review.model_copy(update={"note": redact_text(review.note, self.settings.redact)})
                for review in by_audit[audit.id]
            ]
            return labels.add(connection, key, audit, redacted)

        return self._relabel(list(by_audit), add)

    def batch_size(self, batch: str) -> int:
        with self._database.read() as connection:
            return connection.execute(select(func.count()).where(reviews.c.batch == batch)).scalar_one()

    def take_back(self, batch: str) -> int:
        """Remove the reviews of one batch, so that any before them count again. Says how many."""
        with self._database.read() as connection:
            ids = connection.scalars(
                select(audits.c.id).join(reviews).filter_by(batch=batch).distinct()
            ).all()
        return self._relabel(ids, partial(labels.take_back, batch=batch))

    def _relabel(self, audit_ids: Sequence[str], change: Callable[[Connection, int, Audit], int]) -> int:
        """In short transactions, so that audits are stored in between."""
        changed = 0
        for start in range(0, len(audit_ids), _BATCH):
            chosen = select(audits.c.key).where(audits.c.id.in_(audit_ids[start : start + _BATCH]))
            with self._database.write("retention") as connection:
                keys = connection.scalars(chosen.with_for_update()).all()
                for key, audit in zip(keys, rows.read(connection, keys, brief=True), strict=True):
                    changed += change(connection, key, audit)
        return changed

    def set_hold(self, audit_id: str, hold: bool) -> bool:
        """False if there is no such audit."""
        with self._database.write("retention") as connection:
            return bool(
                connection.execute(update(audits).where(audits.c.id == audit_id).values(hold=hold)).rowcount
            )

    def delete(self, audit_id: str) -> int:
        """Erase it with its reruns and comparisons, even those that outlived it. Counts them all."""
        keys = select(audits.c.key).where((audits.c.id == audit_id) | (audits.c.source == audit_id))
        return self._erase(keys, *deletions.names([audit_id]))

    def delete_tagged(self, name: str, value: str) -> int:
        keys = matching(self._database, Query(tag=f"{name}={value}"))
        return self._erase(keys, *deletions.names(tags={name: value}))

    def _erase(self, keys: Keys, name: str) -> int:
        """It clears the traces even if nothing matches, so that a second call finishes one that failed."""
        with self._database.write("retention") as connection:
            deletions.note(connection, name)
        erased, batch = 0, _BATCH
        while batch:
            with self._database.write("retention") as connection:
                chosen = connection.scalars(keys.limit(_BATCH)).all()
                batch = rows.remove(connection, rows.with_reruns(connection, chosen))
            erased += batch
        grouping.sweep(self._database)
        drop_unfounded_problems(self._database)
        self._database.erase()
        return erased

    def touch(self, *audit_ids: str) -> None:
        """Say that these pending audits are still being worked on."""
        with self._database.write("retention") as connection:
            connection.execute(_TOUCH, {"ids": audit_ids, "touched": time.time()})

    def close_stale(self, seconds: float, ours: Container[str] = ()) -> int:
        """Finish the pending audits that nobody has touched lately, with the findings that they have.

        Those that are `ours` are touched first, and those whose job waits in the store are left.
        """
        with self._database.read() as connection:
            pending = connection.scalars(_PENDING).all()
        if not pending:
            return 0
        if held := [audit_id for audit_id in pending if audit_id in ours]:
            self.touch(*held)
        moment = time.time()  # A time in the future is from before the clock was set back.
        stale = (audits.c.touched < moment - seconds) | (audits.c.touched > moment + seconds)
        stale &= audits.c.id.not_in(select(saved_jobs.c.id))
        with self._database.read() as connection:
            audit_ids = connection.scalars(select(audits.c.id).where(stale)).all()
        for audit_id in audit_ids:
            with self._database.write(audit_id) as connection:
                if audit := _one(connection, _LOCKED.where(stale), audit_id):
                    done = audit.model_copy(update={"status": "done"})
                    counts.count(self._database, connection, done)
                    rows.write(connection, done, rows.read_original(connection, audit_id))
                    grouping.group(self._database, connection, done, {})
        return len(audit_ids)
