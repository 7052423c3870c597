"""Between an audit and its rows."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from saidwhy.detectors.core.conversation import Turn
from saidwhy.proxy.record import Audit, Original, Review
from saidwhy.proxy.store import labels
from saidwhy.proxy.store.counts import overall_verdict
from saidwhy.proxy.store.schema import audits, contents, findings, reviews, search, tags
from saidwhy.proxy.store.words import words_of

_EPOCH = datetime.fromtimestamp(0, UTC)
_KEYS_IN_A_MICROSECOND = 1000
_EXCERPT = 240
LAST_KEY = 2**63 - 1

# Built once: SQLAlchemy takes longer to build such a statement than SQLite to run it.
_KEY = select(audits.c.key).filter_by(id=bindparam("id"))
_UPDATE = update(audits).filter_by(key=bindparam("of"))
_INSERT = {table: insert(table) for table in (audits, contents, search, findings, tags)}
_CLEAR = [
    delete(key.table).where(key == bindparam("of"))
    for key in (search.c.rowid, contents.c.key, findings.c.key, tags.c.key)
]
KEY = select(audits.c.key).filter_by(id=bindparam("id"))
_LAST = select(func.max(audits.c.key)).where(audits.c.key.between(bindparam("low"), bindparam("high")))
_STORED = select(audits.c.key, audits.c.hold).join(contents).where(audits.c.key.in_(bindparam("keys")))
_BRIEFS, _RECORDS = _STORED.add_columns(contents.c.brief), _STORED.add_columns(contents.c.record)
_REVIEWS = select(reviews).where(reviews.c.key.in_(bindparam("keys"))).order_by(reviews.c.number)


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
        **audit.model_dump(include={"id", "request_id", "response_id", "trace_id", "route", "model"}),
        "flagged": audit.flagged,
        "result": _result(audit),
        "size": sum(len(text.encode()) for text in (brief, record, request or "")),
        "touched": time.time() if audit.status == "pending" else None,
    }
    key = connection.scalar(_KEY, {"id": audit.id})
    history = []
    if key is None:
        key = _free_key(connection, audit.created)
        first = {"key": key, "reviewed": False, "hold": audit.hold, "source": audit.rerun_of}
        first["waiting"] = audit.trigger != "compared"  # Nobody was served it, so nobody need review it.
        connection.execute(_INSERT[audits], first | columns)
    else:
        history = _reviews(connection, [key])[key]
        connection.execute(_UPDATE, columns | {"of": key})
        for statement in _CLEAR:
            connection.execute(statement, {"of": key})
    connection.execute(_INSERT[contents], {"key": key, "brief": brief, "record": record, "original": request})
    connection.execute(_INSERT[search], {"rowid": key, "words": words_of(audit)})
    if audit.findings:
        rows = [finding.model_dump(include={"detector", "verdict", "reason"}) for finding in audit.findings]
        connection.execute(_INSERT[findings], [row | {"key": key} for row in rows])
    if audit.tags:
        rows = [{"key": key, "name": name, "value": value} for name, value in audit.tags.items()]
        connection.execute(_INSERT[tags], rows)
    if history:
        labels.settle(connection, key, audit.model_copy(update={"reviews": history}))


def _result(audit: Audit) -> str | None:
    if audit.status == "pending" or not audit.findings:
        return None
    verdict = overall_verdict(audit)
    return "judged" if verdict in ("flagged", "not_flagged") else verdict


def _brief(audit: Audit) -> Audit:
    """No evidence, and of the conversation only the start of the last question."""
    questions = [Turn("user", turn.content[:_EXCERPT]) for turn in audit.messages if turn.role == "user"]
    bare = [finding.model_copy(update={"evidence": {}}) for finding in audit.findings]
    return audit.model_copy(update={"messages": tuple(questions[-1:]), "findings": bare})


def _free_key(connection: Connection, created: datetime) -> int:
    first = key_at(created)
    last: int | None = connection.scalar(_LAST, {"low": first, "high": first + _KEYS_IN_A_MICROSECOND - 1})
    return first if last is None else last + 1


def read(connection: Connection, keys: Sequence[int], brief: bool = False) -> list[Audit]:
    """The audits with these keys, in the same order, less any that have just been deleted."""
    if not keys:
        return []
    reviewed = _reviews(connection, keys)
    found = {
        key: Audit.model_validate_json(record).model_copy(update={"hold": hold, "reviews": reviewed[key]})
        for key, hold, record in connection.execute(_BRIEFS if brief else _RECORDS, {"keys": keys})
    }
    return [found[key] for key in keys if key in found]


def _reviews(connection: Connection, keys: Sequence[int]) -> dict[int, list[Review]]:
    found = defaultdict(list)
    for row in connection.execute(_REVIEWS, {"keys": keys}):
        found[row.key].append(Review.model_validate_json(row.record))
    return found


def read_original(connection: Connection, audit_id: str) -> Original | None:
    stored = connection.scalar(select(contents.c.original).join(audits).where(audits.c.id == audit_id))
    return Original(**json.loads(stored)) if stored else None


def with_reruns(connection: Connection, keys: Sequence[int]) -> list[int]:
    """These audits and all that were made from them: reruns, comparisons, and reruns of those."""
    family = select(audits.c.key, audits.c.id).where(audits.c.key.in_(keys)).cte(recursive=True)
    family = family.union(select(audits.c.key, audits.c.id).join(family, audits.c.source == family.c.id))
    return list(connection.scalars(select(family.c.key)))


def remove(connection: Connection, keys: Sequence[int]) -> int:
    # A rerun's own reruns may stay, and a delete of the first audit must still find them.
    reruns = select(audits.c.id, audits.c.source).where(audits.c.key.in_(keys), audits.c.source.is_not(None))
    for audit_id, source in connection.execute(reruns.order_by(audits.c.key.desc())).all():
        connection.execute(update(audits).where(audits.c.source == audit_id).values(source=source))
    # Before the index, since this waits for a save in progress, whose words must go too.
    removed = connection.execute(delete(audits).where(audits.c.key.in_(keys))).rowcount
    connection.execute(delete(search).where(search.c.rowid.in_(keys)))
    return removed
