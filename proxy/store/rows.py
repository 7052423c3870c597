"""Between an audit and its rows."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, delete, func, insert, select, update

from saidwhy.detectors.core.conversation import Turn
from saidwhy.proxy.record import Audit, Original, Review
from saidwhy.proxy.store.schema import audits, contents, findings, reviews, search, tags
from saidwhy.proxy.store.words import words_of

_EPOCH = datetime.fromtimestamp(0, UTC)
_KEYS_IN_A_MICROSECOND = 1000
_EXCERPT = 240
LAST_KEY = 2**63 - 1


def key_at(moment: datetime) -> int:
    """The first key of an audit created at this moment."""
    microseconds = (moment.astimezone(UTC) - _EPOCH) // timedelta(microseconds=1)
    return max(0, min(LAST_KEY, microseconds * _KEYS_IN_A_MICROSECOND))


def write(connection: Connection, audit: Audit, original: Original | None) -> None:
    """Add an audit, or replace all of it but its reviews and its hold."""
    record = audit.model_dump_json(exclude={"reviews", "hold"})
    brief = _brief(audit).model_dump_json(exclude={"reviews", "hold"})
    request = json.dumps(original.model_dump()) if original else None  # Keeps integers of any length.
    columns = {
        **audit.model_dump(include={"id", "request_id", "trace_id", "route", "model"}),
        "flagged": audit.flagged,
        "size": sum(len(text.encode()) for text in (brief, record, request or "")),
        "touched": time.time() if audit.status == "pending" else None,
    }
    key = connection.scalar(select(audits.c.key).where(audits.c.id == audit.id))
    if key is None:
        key = _free_key(connection, audit.created)
        connection.execute(insert(audits).values(key=key, reviewed=False, hold=audit.hold, **columns))
    else:
        connection.execute(update(audits).where(audits.c.key == key).values(columns))
        connection.execute(delete(search).where(search.c.rowid == key))
        for table in (contents, findings, tags):
            connection.execute(delete(table).where(table.c.key == key))
    connection.execute(insert(contents).values(key=key, brief=brief, record=record, original=request))
    connection.execute(insert(search).values(rowid=key, words=words_of(audit)))
    if audit.findings:
        rows = [{"detector": finding.detector, "verdict": finding.verdict} for finding in audit.findings]
        connection.execute(insert(findings).values(key=key), rows)
    if audit.tags:
        rows = [{"name": name, "value": value} for name, value in audit.tags.items()]
        connection.execute(insert(tags).values(key=key), rows)


def _brief(audit: Audit) -> Audit:
    """No evidence, and of the conversation only the start of the last question."""
    questions = [Turn("user", turn.content[:_EXCERPT]) for turn in audit.messages if turn.role == "user"]
    bare = [finding.model_copy(update={"evidence": {}}) for finding in audit.findings]
    return audit.model_copy(update={"messages": tuple(questions[-1:]), "findings": bare})


def _free_key(connection: Connection, created: datetime) -> int:
    first = key_at(created)
    same_moment = audits.c.key.between(first, first + _KEYS_IN_A_MICROSECOND - 1)
    last: int | None = connection.scalar(select(func.max(audits.c.key)).where(same_moment))
    return first if last is None else last + 1


def read(connection: Connection, keys: Sequence[int], brief: bool = False) -> list[Audit]:
    """The audits with these keys, in the same order, less any that have just been deleted."""
    reviewed = defaultdict(list)
    for row in connection.execute(select(reviews).where(reviews.c.key.in_(keys)).order_by(reviews.c.number)):
        reviewed[row.key].append(Review.model_validate_json(row.record))
    text = contents.c.brief if brief else contents.c.record
    stored = select(audits.c.key, audits.c.hold, text).join(contents).where(audits.c.key.in_(keys))
    found = {
        key: Audit.model_validate_json(record).model_copy(update={"hold": hold, "reviews": reviewed[key]})
        for key, hold, record in connection.execute(stored)
    }
    return [found[key] for key in keys if key in found]


def read_original(connection: Connection, audit_id: str) -> Original | None:
    stored = connection.scalar(select(contents.c.original).join(audits).where(audits.c.id == audit_id))
    return Original(**json.loads(stored)) if stored else None


def remove(connection: Connection, keys: Sequence[int]) -> int:
    # First, since this waits for a save in progress, whose words must go too.
    removed = connection.execute(delete(audits).where(audits.c.key.in_(keys))).rowcount
    connection.execute(delete(search).where(search.c.rowid.in_(keys)))
    return removed
