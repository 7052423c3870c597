"""Finding audits.

Each filter has an index that gives its keys in time order. The filter with the fewest leads: it is
walked backwards, and the others are only probed. SQLite cannot choose it, since it knows nothing
of how common one route, tag or word is, so we ask each index first. A second filter that is about
as sparse is walked in step with the lead, since a step along an index costs less than a probe.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    CompoundSelect,
    Select,
    Table,
    and_,
    bindparam,
    desc,
    exists,
    false,
    func,
    select,
    true,
)

from saidwhy.detectors.core.finding import Finding
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.rows import LAST_KEY, key_at
from saidwhy.proxy.store.schema import audits, findings, flags, problems, search, tags
from saidwhy.proxy.store.words import words

Condition = ColumnElement[bool]
Keys = Select[int] | CompoundSelect[int]

_SAMPLE = 2000
_SEARCH_PROBE = 30
"""Probing the search index for one key costs about as much as this many other probes."""
_STEPS_A_PROBE = 4


@dataclass(frozen=True)
class Query:
    request_id: str | None = None
    trace_id: str | None = None
    verdict: str | None = None
    """Of `detector`, or else of any detector. Then `flagged` counts findings about the reply alone."""
    detector: str | None = None
    model: str | None = None
    route: str | None = None
    tag: str | None = None
    """As `name=value`, or `name` for any value."""
    since: datetime | None = None
    until: datetime | None = None
    review: str | None = None
    """`reviewed`, `unreviewed`, or a latest label: of `detector`'s finding, or else of any.

    With no `detector`, an audit is `unreviewed` until it has a label and each of its flags has one.
    """
    q: str | None = None
    """An exact id, or else words that must all occur in the conversation, the reply, the tags or the ids."""
    reason: str | None = None
    """Of the same finding as `detector` and `verdict`."""
    result: str | None = None
    """Of the whole audit: `audited`, or one of its parts `judged`, `inconclusive` and `not_applicable`."""
    problem: str | None = None
    """A problem's id. Then `review` goes by the flag that is in it."""
    limit: int = 50
    cursor: str | None = None
    brief: bool = False
    """Leave out the evidence, and all of the conversation but the start of its last user turn."""

    def chooses(self, audit: Audit, finding: Finding) -> bool:
        """Whether this finding is one that its audit is listed for."""
        label = audit.labels.get(finding.detector)
        counts = self.detector or self.reason or self.verdict != "flagged" or finding.scope == "reply"
        return bool(counts) and all(
            wanted in (None, "", *has)
            for wanted, *has in [
                (self.detector, finding.detector),
                (self.verdict, finding.verdict),
                (self.reason, finding.reason),
                (self.review, label, "reviewed" if label else "unreviewed"),
            ]
        )


@dataclass(frozen=True)
class Page:
    items: list[Audit]
    next: str | None


@dataclass(frozen=True, eq=False)
class _Filter:
    table: Table
    condition: Condition
    indexed: bool = True

    @property
    def key(self) -> ColumnElement[int]:
        return self.table.c.rowid if self.table is search else self.table.c.key

    @property
    def keys(self) -> Select[int]:
        return select(self.key.label("key")).where(self.condition)


def matching(database: Database, query: Query, *also: Condition, after: int = -1) -> Keys:
    """The keys of the audits that match, newest first. `also` are further conditions on `audits`.

    To stop at an earlier key, set the parameter `end`. Given two such bounds, SQLite seeks to only one.
    """
    first = max(key_at(query.since) if query.since else 0, after + 1)
    end = min(key_at(query.until) if query.until else LAST_KEY, _position(query.cursor))
    filters = [*(_Filter(audits, one, indexed=False) for one in also), *_filters(database, query)]
    walked = _worth_walking(database, [one for one in filters if one.indexed], first, end)
    bound = bindparam("end", end, type_=BigInteger)
    lead, *in_step = (one.keys.where(one.key >= first, one.key < bound) for one in walked)
    keys = lead.subquery()  # Under another name, so that a probe of the same table can refer to it.
    found = select(keys.c.key.label("key"))
    for table in (audits, tags, findings, flags, search):
        probed = [one for one in filters if one.table is table and one not in walked]
        # Two filters on findings may each be met by another row.
        for together in [[one] for one in probed] if table is findings else filter(None, [probed]):
            found = found.where(
                exists().where(together[0].key == keys.c.key, *(one.condition for one in together))
            )
    if in_step:
        return found.intersect(*in_step).order_by(desc("key"))
    return (found.distinct() if walked[0].table is findings else found).order_by(desc("key"))


def _worth_walking(database: Database, filters: list[_Filter], first: int, end: int) -> list[_Filter]:
    """The sparsest filter, and perhaps the next."""
    if len(filters) < 2:
        return filters or [_Filter(audits, true())]
    with database.read() as connection:
        stored = select(audits.c.key).where(audits.c.key >= first, audits.c.key < end).limit(1)
        oldest = connection.scalar(stored.order_by(audits.c.key)) or 0
        newest = connection.scalar(stored.order_by(audits.c.key.desc())) or 0

        def density(one: _Filter) -> float:
            keys = one.keys.where(one.key.between(oldest, newest))
            sample = keys.order_by(one.key.desc()).limit(_SAMPLE).subquery()
            count, reached = connection.execute(select(func.count(), func.min(sample.c.key))).one()
            stretch = newest - (reached if count == _SAMPLE else oldest) + 1
            return count / stretch / (_SEARCH_PROBE if one.table is search else 1)

        densities = {one: density(one) for one in filters}
    lead, second, *_ = sorted(filters, key=densities.__getitem__)
    close = densities[second] < _STEPS_A_PROBE * densities[lead]
    return [lead, second] if close and database.intersects_in_step else [lead]


def _position(cursor: str | None) -> int:
    if cursor and not (cursor.isdecimal() and len(cursor) < 20):
        raise ValueError("cursor must be the `next` of an earlier page")
    return min(int(cursor or LAST_KEY), LAST_KEY)


def _filters(database: Database, query: Query) -> Iterator[_Filter]:
    for names in (["request_id"], ["trace_id"], ["route", "model"]):
        if values := {name: value for name in names if (value := getattr(query, name))}:
            yield _equal(audits, **values)
    if query.problem:
        yield _equal(flags, problem=query.problem)
        with database.read() as connection:
            detector = connection.scalar(select(problems.c.detector).filter_by(id=query.problem))
        query = replace(query, detector=query.detector or detector)
    yield from _by_findings(query)
    if query.result == "audited":
        yield _Filter(audits, audits.c.result.is_not(None), indexed=False)
    elif query.result:
        yield _equal(audits, result=query.result)
    if query.tag:
        name, has_value, value = query.tag.partition("=")
        yield _equal(tags, name=name, value=value if has_value else None)
    if query.q:
        yield _by_id(database, query.q) or _search(database, words(query.q))


def _by_findings(query: Query) -> Iterator[_Filter]:
    """By `detector`, `verdict`, `reason` and `review`."""
    named = {name: getattr(query, name) or None for name in ("detector", "verdict", "reason")}
    label = None if query.review in ("reviewed", "unreviewed") else query.review or None
    if query.detector or query.reason:
        found = _equal(findings, **named, label=label)
        if query.review == "reviewed":
            yield _Filter(audits, audits.c.reviewed == true())  # It has an index, and is often the sparser.
            found = _Filter(findings, found.condition & findings.c.label.is_not(None))
        elif query.review == "unreviewed":
            # Written so that the index of labels, nearly all null, is never taken for a short cut.
            found = _Filter(findings, found.condition & (func.coalesce(findings.c.label, "") == ""))
        yield found
        return
    if (query.verdict, query.review) == ("flagged", "unreviewed"):
        yield _equal(audits, flagged=True, waiting=True)
        return
    if query.verdict:
        yield _equal(audits, flagged=True) if query.verdict == "flagged" else _equal(findings, **named)
    if label:
        yield _equal(findings, label=label)
    elif query.review == "reviewed":
        yield _equal(audits, reviewed=True)
    elif query.review:
        yield _Filter(audits, audits.c.waiting == true(), indexed=False)


def _by_id(database: Database, text: str) -> _Filter | None:
    """`req-12` has the same words as many audits, and is the id of one."""
    with database.read() as connection:
        for name in ("id", "request_id", "trace_id", "response_id"):
            if connection.scalar((exact := _equal(audits, **{name: text})).keys.limit(1)) is not None:
                return exact
    return None


def _search(database: Database, wanted: list[str]) -> _Filter:
    """Rare words become a list of keys. Asked for their newest matches, PostgreSQL would read every row."""
    if not wanted:
        return _Filter(audits, false())
    condition = database.holds_words(wanted)
    with database.read() as connection:
        keys = connection.scalars(select(search.c.rowid).where(condition).limit(_SAMPLE)).all()
    return _Filter(audits, audits.c.key.in_(keys)) if len(keys) < _SAMPLE else _Filter(search, condition)


def _equal(table: Table, **values: str | bool | None) -> _Filter:
    return _Filter(
        table, and_(*(table.c[name] == value for name, value in values.items() if value is not None))
    )
