"""Puts each flag in a problem, in the transaction that stores it.

A flag goes where its signature went before. Only a new signature is compared, and only with a few flags of
each recent problem, so the work does not grow with the store. All of the users' text stays in the flags'
rows, and goes when their audits do.
"""

import json
import time
from collections.abc import Mapping
from hashlib import sha256

import orjson
from sqlalchemy import Connection, bindparam, delete, exists, insert, select, update

from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.reading.syntax.holder import labels_in
from saidwhy.detectors.registry import about
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store import rows
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.problems.likeness import Wording, field_name, margin, plain
from saidwhy.proxy.store.schema import audits, findings, flags, problems, switches

LOCK = "problems"
"""Taken after any audit's rows, and never before."""

_RIVALS, _WORDINGS = 30, 12
"""How many problems a new signature is compared with, and how many flags of each."""
_BATCH = 200
_UNGROUPED = switches.c.name == "ungrouped"
_EMPTY = ~exists().where(flags.c.problem == problems.c.id)

# Built once, since every flag needs them.
_SAME_REPLY = audits.c.id.in_([bindparam("id"), bindparam("source")]) | (
    audits.c.source == bindparam("source")
)
_COUNTED = select(flags.c.detector).where(flags.c.key.in_(select(audits.c.key).where(_SAME_REPLY)))
_SIGNED = select(flags.c.problem).filter_by(signature=bindparam("signed")).limit(1)
_LABEL = select(findings.c.label).filter_by(key=bindparam("of"), detector=bindparam("by"))
_FLAG = insert(flags).values(label=_LABEL.scalar_subquery())
_THIS = update(problems).filter_by(id=bindparam("of"))
_IF_EARLIEST = _THIS.where(problems.c.first_seen > bindparam("served"))
_IF_LATEST = _THIS.where(problems.c.last_seen < bindparam("served"))
_IF_FIXED = _THIS.filter_by(status="fixed").where(problems.c.decided < bindparam("served"))

Vectors = Mapping[str, bytes]
"""The packed embeddings of an audit's flags' passages, by detector."""


def digest(*parts: object) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:32]


def flags_of(audit: Audit) -> list[Finding]:
    """Those that belong in a problem. A fix that is being tried is not the route's behaviour."""
    found = (one for one in audit.findings if one.verdict == "flagged" and not about(one.detector).control)
    return [] if audit.trigger == "compared" else list(found)


def group(database: Database, connection: Connection, audit: Audit, vectors: Vectors) -> None:
    """Call it when an audit has been written. A flag that already has a problem keeps it."""
    if audit.status == "pending" or not (own := flags_of(audit)):
        return
    database.lock(connection, LOCK)
    key = connection.execute(rows.KEY, {"id": audit.id}).scalar_one()
    done = set(connection.scalars(_COUNTED, {"id": audit.id, "source": audit.rerun_of}))
    for flag in own:
        if flag.detector not in done:
            cause = about(flag.detector).cause_of(flag, audit.messages)
            named = labels_in(audit.messages) if cause.whole_field else ()
            beside = frozenset(map(field_name, named)) - {field_name(cause.field)}
            _add(connection, key, audit, flag, Wording(cause, vectors.get(flag.detector), beside))


def _add(connection: Connection, key: int, audit: Audit, flag: Finding, wording: Wording) -> None:
    route, detector, cause = audit.route, flag.detector, wording.cause
    signed = signature(route, detector, cause)
    known = connection.scalar(_SIGNED, {"signed": signed})
    problem = known or _most_alike(connection, route, detector, wording)
    if problem := problem or _emptied(connection, route, detector, cause):
        _seen_again(connection, problem, audit)
    else:
        problem, moment = digest(audit.id, detector)[:12], audit.created.timestamp()
        # A problem may outlive the audit that it was named after, and the audit may be sent again.
        while connection.scalar(select(problems.c.id).filter_by(id=problem)):
            problem = digest(problem)[:12]
        opened = {"id": problem, "route": route, "detector": detector, "last_seen": moment}
        evidence = _evidence(route, detector, cause)
        connection.execute(insert(problems).values(**opened, **_beginning(audit), evidence=evidence))
    row = {
        "key": key,
        "detector": detector,
        "problem": problem,
        "signature": signed,
        "novel": not known,
        "score": flag.score or 0.0,
        "prompt_version": audit.prompt_version,
        "cause": orjson.dumps(cause.model_dump()).decode(),  # Escaped, since PostgreSQL refuses NUL.
        "vector": wording.vector,
        "model": audit.model,
    }
    connection.execute(_FLAG, row | {"of": key, "by": detector})


def _evidence(route: str, detector: str, cause: Cause) -> str:
    return digest(route, detector, cause.kind, field_name(cause.field))


def signature(route: str, detector: str, cause: Cause) -> str:
    worded = cause.by_wording and not cause.whole_field
    return digest(_evidence(route, detector, cause), plain(cause.passage) if worded else None)


def recent_wordings(connection: Connection, route: str, detector: str) -> dict[str, list[Wording]]:
    """By problem. Flags that brought a new signature come first, since they differ most."""
    recent = select(problems.c.id).filter_by(route=route, detector=detector).limit(_RIVALS)
    some = select(flags.c.cause, flags.c.vector).order_by(flags.c.novel.desc(), flags.c.key.desc())
    return {
        problem: [
            Wording(Cause(**orjson.loads(cause)), vector)
            for cause, vector in connection.execute(some.filter_by(problem=problem).limit(_WORDINGS))
        ]
        for problem in connection.scalars(recent.order_by(problems.c.last_seen.desc())).all()
    }


def _most_alike(connection: Connection, route: str, detector: str, wording: Wording) -> str | None:
    rivals = recent_wordings(connection, route, detector) if wording.cause.by_wording else {}
    best, problem = max(
        ((margin(wording, own), problem) for problem, own in rivals.items()), default=(-1, None)
    )
    return problem if best >= 0 else None


def _emptied(connection: Connection, route: str, detector: str, cause: Cause) -> str | None:
    """A problem whose flags are gone still knows its evidence, so a fixed one can come back years later."""
    if cause.by_wording and not (cause.kind or cause.whole_field):
        return None
    same = select(problems.c.id).filter_by(evidence=_evidence(route, detector, cause))
    problem: str | None = connection.scalar(same.where(_EMPTY).limit(1))
    return problem


def _beginning(audit: Audit) -> dict[str, object]:
    return {
        "first_seen": audit.created.timestamp(),
        "model": audit.model,
        "prompt_version": audit.prompt_version,
    }


def _seen_again(connection: Connection, problem: str, audit: Audit) -> None:
    if audit.rerun_of:
        return  # Its reply is an old one, whenever it was audited.
    moment = audit.created.timestamp()
    connection.execute(_IF_EARLIEST, {"of": problem, "served": moment, **_beginning(audit)})
    connection.execute(_IF_LATEST, {"of": problem, "served": moment, "last_seen": moment})
    reopen(connection, problem, moment, time.time())


def reopen(connection: Connection, problem: str, served: float, found: float) -> None:
    """If it was marked fixed before this was served. Earlier replies may still have been in the queue."""
    connection.execute(_IF_FIXED, {"of": problem, "served": served, "status": "open", "reopened": found})


def sweep(database: Database, reported_before: float = 0) -> None:
    """Drop the problems that have nothing left. One that somebody decided on stays, bare."""
    empty = _EMPTY & (problems.c.report.is_(None) | (problems.c.last_seen < reported_before))
    with database.write(LOCK) as connection:
        untouched = delete(problems).where(empty, problems.c.status == "open", problems.c.note == "")
        worded = problems.c.report.is_not(None) | problems.c.prompt_version.is_not(None)
        bared = update(problems).where(empty, worded).values(report=None, prompt_version=None)
        connection.execute(untouched)
        connection.execute(bared)


def catch_up(database: Database) -> None:
    """Group the flags of a store that has just been upgraded. It can be stopped, and run twice at once."""
    with database.read() as connection:
        if connection.scalar(select(switches).where(_UNGROUPED)) is None:
            return
    flagged = select(findings.c.key).filter_by(verdict="flagged").distinct().order_by(findings.c.key)
    flagged = flagged.where(~exists().where(flags.c.key == findings.c.key)).limit(_BATCH)
    last: int | None = -1
    while last is not None:
        with database.write("retention") as connection:
            keys = connection.scalars(flagged.where(findings.c.key > last)).all()
            connection.execute(select(audits.c.key).where(audits.c.key.in_(keys)).with_for_update())
            for audit in rows.read(connection, keys):
                group(database, connection, audit, {})
            if (last := max(keys, default=None)) is None:
                connection.execute(delete(switches).where(_UNGROUPED))
