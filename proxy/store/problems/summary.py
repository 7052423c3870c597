"""All that is shown of a problem. It is read from the flags that are stored now, so it follows deletes."""

from collections import Counter
from datetime import UTC, datetime, time, timedelta
from typing import Any

import orjson
from sqlalchemy import BigInteger, Connection, Row, func, literal, select

from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.experiments.rates import wilson
from saidwhy.detectors.registry import about
from saidwhy.proxy.problem import Day, Direction, Example, Problem, Reviews, Share, Trend, Version
from saidwhy.proxy.record import now
from saidwhy.proxy.store.counts import DAY
from saidwhy.proxy.store.rows import key_at
from saidwhy.proxy.store.schema import audits, finding_counts, findings, flags

_WITH_FINDINGS = flags.join(
    findings, (flags.c.key == findings.c.key) & (flags.c.detector == findings.c.detector)
)

_TITLED_BY, _EXAMPLES, _VERSIONS, _WEEK = 25, 3, 10, 7
_KEYS_A_SECOND = 10**9
_GONE = Cause(title="A problem whose examples are no longer stored.")


def summarise(connection: Connection, row: Row[Any]) -> Problem:
    """`row` is from `problems`."""
    cause, advice = _statement(connection, row)
    reviews = _reviews(connection, row.id)
    return Problem(
        **{name: getattr(row, name) for name in ("id", "route", "detector", "status")},
        **{name: _moment(getattr(row, name)) for name in ("first_seen", "last_seen", "decided", "reopened")},
        title=cause.title,
        cause=cause,
        advice=advice,
        note=row.note,
        flags=reviews.confirmed + reviews.false_alarms + reviews.unreviewed,
        began_under=Version(model=row.model, prompt_version=row.prompt_version),
        seen_under=_versions(connection, row.id),
        trend=_trend(connection, row),
        reviews=reviews,
        examples=_examples(connection, row.id),
    )


def _moment(seconds: float | None) -> Any:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def _statement(connection: Connection, row: Row[Any]) -> tuple[Cause, str]:
    """The cause and the advice. Its earliest flags vote on the title, so that it soon stops changing."""
    if row.report:
        report = orjson.loads(row.report)
        return Cause(**report["cause"]), report["advice"]
    own = (
        select(flags.c.cause, findings.c.reason).select_from(_WITH_FINDINGS).where(flags.c.problem == row.id)
    )
    earliest = connection.execute(own.order_by(flags.c.key).limit(_TITLED_BY))
    if not (causes := [(Cause(**orjson.loads(cause)), reason) for cause, reason in earliest]):
        return _GONE, ""
    votes = Counter(cause.title for cause, _ in causes)
    cause, reason = max(causes, key=lambda one: votes[one[0].title])
    return cause, about(row.detector).reason(reason).remedy


def _reviews(connection: Connection, problem: str) -> Reviews:
    by_label = select(flags.c.label, func.count()).filter_by(problem=problem).group_by(flags.c.label)
    counts = Counter({row[0]: row[1] for row in connection.execute(by_label)})
    confirmed, judged = counts["confirmed"], counts["confirmed"] + counts["false_alarm"]
    return Reviews(
        confirmed=confirmed,
        false_alarms=judged - confirmed,
        unreviewed=counts.total() - judged,
        precision=confirmed / judged if judged else None,
        interval=wilson(confirmed, judged) if judged else None,
    )


def _versions(connection: Connection, problem: str) -> list[Share]:
    version = (flags.c.model, flags.c.prompt_version)
    counted = select(*version, func.count().label("flags")).where(flags.c.problem == problem)
    commonest = counted.group_by(*version).order_by(func.count().desc(), func.min(flags.c.key))
    return [Share(**row) for row in connection.execute(commonest.limit(_VERSIONS)).mappings()]


def _examples(connection: Connection, problem: str) -> list[Example]:
    best = select(audits.c.id, flags.c.key, flags.c.cause).select_from(flags.join(audits)).limit(_EXAMPLES)
    best = best.order_by(flags.c.novel.desc(), flags.c.score.desc(), flags.c.key.desc())
    found = [
        Example(
            audit_id=audit_id, created=_moment(key / _KEYS_A_SECOND), passage=orjson.loads(cause)["passage"]
        )
        for label in ("confirmed", None)
        for audit_id, key, cause in connection.execute(
            best.where(flags.c.problem == problem, flags.c.label == label)
        )
    ]
    return found[:_EXAMPLES]


def _trend(connection: Connection, row: Row[Any]) -> Trend:
    start = datetime.combine(now().date(), time(), UTC) - timedelta(days=2 * _WEEK - 1)
    first, first_hour = key_at(start), int(start.timestamp()) // 3600
    day = ((flags.c.key - first) // literal(86_400 * _KEYS_A_SECOND, BigInteger)).label("day")
    by_day = select(day, func.count()).where(flags.c.problem == row.id, flags.c.key >= first).group_by("day")
    flagged = {int(day): count for day, count in connection.execute(by_day)}
    # Replies with nothing to test count too, or a cause that turns up more often would look steady.
    totals = select(finding_counts.c.hour, func.sum(finding_counts.c.count)).group_by(finding_counts.c.hour)
    totals = totals.filter_by(span=DAY, route=row.route, detector=row.detector).where(
        finding_counts.c.hour >= first_hour, finding_counts.c.verdict != "inconclusive"
    )
    judged = {(hour - first_hour) // DAY: count for hour, count in connection.execute(totals)}
    days = [
        Day(day=start.date() + timedelta(days=at), flags=flagged.get(at, 0), judged=judged.get(at, 0))
        for at in range(2 * _WEEK)
    ]
    lately = (start + timedelta(days=_WEEK)).timestamp()
    if row.first_seen >= lately:
        return Trend(direction="new", days=days)
    return Trend(direction="quiet" if row.last_seen < lately else _direction(days), days=days)


def _direction(days: list[Day]) -> Direction:
    """More traffic is no rise, and neither is chance: the two weeks' intervals must lie apart."""
    weeks = [
        (sum(one.flags for one in week), sum(one.judged for one in week))
        for week in (days[:_WEEK], days[_WEEK:])
    ]
    if not all(judged for _, judged in weeks):
        return "steady"
    before, after = (wilson(min(flagged, judged), judged) for flagged, judged in weeks)
    return "rising" if after[0] > before[1] else "falling" if after[1] < before[0] else "steady"
