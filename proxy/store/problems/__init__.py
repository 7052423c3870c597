"""Problems: reading them, deciding on them, and reporting one that has no flags."""

import time
from collections.abc import Callable, Sequence
from datetime import datetime
from re import Pattern
from typing import NamedTuple

import orjson
from sqlalchemy import ColumnElement, bindparam, case, delete, func, insert, select, update

from saidwhy.detectors.core.cause import Cause
from saidwhy.proxy.problem import Problem, Status
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.problems import grouping
from saidwhy.proxy.store.problems.summary import summarise
from saidwhy.proxy.store.redaction import redact_text
from saidwhy.proxy.store.schema import audits, flags, problems

_ORDER = case({"open": 0, "accepted": 1, "fixed": 2}, value=problems.c.status, else_=3)
_GROUP = problems.c.route, problems.c.status
_COUNTS = select(*_GROUP, func.count()).group_by(*_GROUP)
_CAME = func.coalesce(problems.c.reopened, problems.c.first_seen)
_ARRIVALS = (
    select(problems.c.route, problems.c.detector, problems.c.id, problems.c.reopened.is_not(None), _CAME)
    .where(problems.c.status == "open", bindparam("since") < _CAME)
    .order_by(_CAME.desc())
    .limit(bindparam("most"))
)
_SIGNED = select(flags.c.cause).filter_by(signature=bindparam("signed")).limit(1)


class Arrival(NamedTuple):
    """An open problem that has lately appeared or come back. It holds no text."""

    route: str
    detector: str
    id: str
    reopened: bool
    moment: float


class Problems:
    def __init__(self, database: Database, redactions: Callable[[], Sequence[Pattern[str]]]) -> None:
        self._database, self._redactions = database, redactions

    def get(self, problem_id: str) -> Problem | None:
        with self._database.read() as connection:
            row = connection.execute(select(problems).filter_by(id=problem_id)).first()
            return summarise(connection, row) if row else None

    def detector_of(self, problem_id: str) -> str | None:
        with self._database.read() as connection:
            detector: str | None = connection.scalar(select(problems.c.detector).filter_by(id=problem_id))
        return detector

    def page(
        self,
        route: str | None = None,
        status: Status | None = None,
        limit: int = 100,
        offset: int = 0,
        seen: tuple[datetime, datetime] | None = None,
    ) -> list[Problem]:
        """Open ones first, then those with the most flags. `seen` is a period that they must overlap."""
        size = select(func.count()).where(flags.c.problem == problems.c.id).scalar_subquery()
        found = select(problems).where(*_only(route, status))
        if seen:
            since, until = (moment.timestamp() for moment in seen)
            found = found.where(problems.c.last_seen >= since, problems.c.first_seen < until)
        found = found.order_by(_ORDER, size.desc(), problems.c.last_seen.desc(), problems.c.id)
        with self._database.read() as connection:
            rows = connection.execute(found.limit(limit).offset(offset)).all()
            return [summarise(connection, row) for row in rows]

    def counts(self, route: str | None = None, status: Status | None = None) -> dict[tuple[str, Status], int]:
        """By route and status."""
        counted = _COUNTS.where(*_only(route, status))
        with self._database.read() as connection:
            return {(row[0], row[1]): row[2] for row in connection.execute(counted)}

    def arrivals(self, since: float, most: int) -> list[Arrival]:
        """The latest first."""
        with self._database.read() as connection:
            return [Arrival(*row) for row in connection.execute(_ARRIVALS, {"since": since, "most": most})]

    def of_audit(self, audit_id: str) -> dict[str, str]:
        """The problem of each of its flags, by detector."""
        own = select(flags.c.detector, flags.c.problem).join(audits).where(audits.c.id == audit_id)
        with self._database.read() as connection:
            return {row.detector: row.problem for row in connection.execute(own)}

    def unreviewed(self, problem_id: str) -> list[str]:
        """The ids of the audits whose flag in this problem has no label."""
        own = select(audits.c.id).join(flags).filter_by(problem=problem_id, label=None)
        with self._database.read() as connection:
            return list(connection.scalars(own))

    def same_evidence(self, route: str, detector: str, cause: Cause) -> Cause | None:
        """The cause of a stored flag that one with this cause would join without any comparison."""
        with self._database.read() as connection:
            stored = connection.scalar(_SIGNED, {"signed": grouping.signature(route, detector, cause)})
        return Cause(**orjson.loads(stored)) if stored else None

    def topics(self, route: str, detector: str) -> list[str]:
        """The reader's names for the causes of recent problems."""
        with self._database.read() as connection:
            recent = grouping.recent_wordings(connection, route, detector)
            return sorted({one.cause.topic for own in recent.values() for one in own if one.cause.topic})

    def decide(self, problem_id: str, status: Status | None = None, note: str | None = None) -> bool:
        """Set the status, the note or both. False if there is no such problem."""
        this = update(problems).filter_by(id=problem_id)
        with self._database.write(grouping.LOCK) as connection:
            if status:
                changed = this.where(problems.c.status != status)
                connection.execute(changed.values(status=status, decided=time.time()))
            if note is not None:
                connection.execute(this.values(note=self._redacted(note).replace("\0", "")))
            return connection.scalar(select(problems.c.id).filter_by(id=problem_id)) is not None

    def report(
        self,
        route: str,
        source: str,
        cause: Cause,
        *,
        advice: str,
        since: datetime,
        model: str = "",
        prompt_version: str | None = None,
    ) -> str:
        """Open or update a problem that a study found, and give its id. Its `kind` and `field` identify it.

        `since` is when the earliest reply behind it was served: only evidence from after a fix reopens it.
        """
        problem_id, moment = _reported_id(route, source, cause.kind, cause.field), time.time()
        texts = cause.model_dump(include={"title", "field", "passage", "topic"}, exclude_none=True)
        clean = cause.model_dump() | {name: self._redacted(text) for name, text in texts.items()}
        latest = {
            "report": orjson.dumps({"cause": clean, "advice": self._redacted(advice)}).decode(),
            "last_seen": moment,
        }
        with self._database.write(grouping.LOCK) as connection:
            if not connection.execute(update(problems).filter_by(id=problem_id).values(latest)).rowcount:
                whose = {"id": problem_id, "route": route, "detector": source, "evidence": problem_id}
                began = {"model": model, "prompt_version": prompt_version and self._redacted(prompt_version)}
                connection.execute(insert(problems).values(**whose, **began, **latest, first_seen=moment))
            grouping.reopen(connection, problem_id, since.timestamp(), moment)
        return problem_id

    def withdraw(self, route: str, source: str, kind: str, field: str | None) -> None:
        """Take back a report that no longer holds, unless somebody has decided on it."""
        reported = delete(problems).filter_by(id=_reported_id(route, source, kind, field))
        with self._database.write(grouping.LOCK) as connection:
            connection.execute(reported.filter_by(status="open", note=""))

    def _redacted(self, text: str) -> str:
        return redact_text(text, self._redactions())


def _reported_id(route: str, source: str, kind: str, field: str | None) -> str:
    return grouping.digest(route, source, kind, field)[:12]


def _only(route: str | None, status: Status | None) -> list[ColumnElement[bool]]:
    return [problems.c[name] == value for name, value in (("route", route), ("status", status)) if value]
