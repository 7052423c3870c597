"""Finding audits."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import ColumnElement, Select, Table, exists, false, select

from saidwhy.proxy.record import Audit
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.rows import LAST_KEY, key_at
from saidwhy.proxy.store.schema import audits, findings, reviews, search, tags
from saidwhy.proxy.store.words import words

Conditions = list[ColumnElement[bool]]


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
    """`reviewed`, `unreviewed`, or a label that some review gave."""
    q: str | None = None
    """Words that must all occur in the conversation, the reply, the tags or the ids."""
    limit: int = 50
    cursor: str | None = None
    after: str | None = None
    """An audit's id. Only those that come after it, which are the older ones, match."""


@dataclass(frozen=True)
class Page:
    items: list[Audit]
    next: str | None


def matching(database: Database, query: Query, *also: ColumnElement[bool]) -> Select[int]:
    """The keys of the audits that match, newest first.

    One table leads, walked backwards along its index, and the others are only probed. So a page
    costs about the same in a store of any size.
    """
    by_table = {
        search: _search(database, query.q),
        tags: _tag(query.tag),
        findings: _finding(query),
        audits: [*_audit(query), *also],
    }
    lead = next((table for table, conditions in by_table.items() if conditions), audits)
    only_detector = lead is findings and not query.verdict  # No index has those in time order.
    if query.request_id or query.trace_id or only_detector:
        lead = audits
    key = _key(lead)
    probes = [
        exists().where(_key(table) == key, *conditions)
        for table, conditions in by_table.items()
        if conditions and table is not lead
    ]
    first = key_at(query.since) if query.since else 0
    end = min(key_at(query.until) if query.until else LAST_KEY, _position(query.cursor))
    found = select(key).where(key >= first, key < end, *by_table[lead], *probes).order_by(key.desc())
    if query.after:
        last = audits.alias()
        found = found.where(key < select(last.c.key).where(last.c.id == query.after).scalar_subquery())
    return found.distinct() if lead is findings else found


def _key(table: Table) -> ColumnElement[int]:
    return table.c.rowid if table is search else table.c.key


def _position(cursor: str | None) -> int:
    if cursor and not (cursor.isdecimal() and len(cursor) < 20):
        raise ValueError("cursor must be the `next` of an earlier page")
    return min(int(cursor or LAST_KEY), LAST_KEY)


def _search(database: Database, text: str | None) -> Conditions:
    if not text:
        return []
    return [database.holds_words(wanted)] if (wanted := words(text)) else [search.c.rowid == -1, false()]


def _tag(tag: str | None) -> Conditions:
    if not tag:
        return []
    name, has_value, value = tag.partition("=")
    return [tags.c.name == name, tags.c.value == value] if has_value else [tags.c.name == name]


def _finding(query: Query) -> Conditions:
    conditions = [findings.c.detector == query.detector] if query.detector else []
    if query.verdict and (query.detector or query.verdict != "flagged"):
        conditions.append(findings.c.verdict == query.verdict)
    return conditions


def _audit(query: Query) -> Conditions:
    exact = {name: getattr(query, name) for name in ("request_id", "trace_id", "model", "route")}
    conditions = [audits.c[name] == value for name, value in exact.items() if value]
    if query.verdict == "flagged" and not query.detector:
        conditions.append(audits.c.flagged == True)  # noqa: E712
    if query.review:
        conditions.append(audits.c.reviewed == (query.review != "unreviewed"))
    if query.review and query.review not in ("reviewed", "unreviewed"):
        conditions.append(exists().where(reviews.c.key == audits.c.key, reviews.c.label == query.review))
    return conditions
