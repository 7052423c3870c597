"""Adds each finished audit to running totals, by hour and by day.

Rates cannot come from the audits themselves: there are too many to read for one page, and
retention drops the unflagged ones first. The totals hold no conversation text.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from hashlib import sha256
from itertools import product
from typing import Any

from sqlalchemy import Connection, Table, delete, select

from saidwhy.detectors.core.finding import Finding, Verdict
from saidwhy.detectors.experiments.rates import Sums, attempt, disclosure, influence, lacks_pair
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import audit_counts, conversations, finding_counts, pair_sums

HOUR, DAY = 1, 24
"""The spans of a total, in hours."""

BY_WEIGHT: tuple[Verdict, ...] = ("flagged", "not_flagged", "inconclusive", "not_applicable")

Row = dict[str, Any]


def overall_verdict(audit: Audit) -> Verdict:
    """The weightiest verdict about the reply. An audit is judged if that is one of the first two."""
    verdicts = {finding.verdict for finding in audit.findings if finding.scope == "reply"}
    return min(verdicts, key=BY_WEIGHT.index, default="not_applicable")


def count(database: Database, connection: Connection, audit: Audit, replaced: Audit | None = None) -> None:
    """Call it in the transaction that stores an audit, with the record that this replaces."""
    counted = replaced if replaced and replaced.status == "done" else None
    # Sums of conversations cannot be taken back, so pairs wait until the audit can never be resumed.
    if _is_final(audit) and not (counted and _is_final(counted)):
        _add(database, connection, audit, pair_sums, _pairs(database, connection, audit))
    if counted:
        _add_verdicts(database, connection, counted, -1)
        for table, period in product((audit_counts, finding_counts), periods(counted.route, _hour(counted))):
            connection.execute(delete(table).filter_by(**period, count=0))
    if audit.status == "done":
        _add_verdicts(database, connection, audit, 1)


def periods(route: str, hour: int) -> list[Row]:
    """The keys of the hour's total and of its day's."""
    return [{"span": span, "hour": hour - hour % span, "route": route} for span in (HOUR, DAY)]


def _is_final(audit: Audit) -> bool:
    return audit.status == "done" and not audit.interrupted


def _hour(audit: Audit) -> int:
    return int(audit.created.timestamp() // 3600)


def _findings(audit: Audit) -> list[Finding]:
    """Always in the same order, so that two replicas do not deadlock on their totals."""
    return sorted(audit.findings, key=lambda finding: finding.detector)


def _add_verdicts(database: Database, connection: Connection, audit: Audit, times: int) -> None:
    if not audit.findings:
        return
    whole = {
        "model": audit.model,
        "sampled": audit.trigger == "sampled",
        "verdict": overall_verdict(audit),
        "versions": audit.versions.model_dump_json(),
    }
    each = [finding.model_dump(include={"detector", "verdict", "reason"}) for finding in _findings(audit)]
    for table, rows in ((audit_counts, [whole]), (finding_counts, each)):
        _add(database, connection, audit, table, [row | {"count": times} for row in rows])


def _add(database: Database, connection: Connection, audit: Audit, table: Table, rows: list[Row]) -> None:
    if rows:
        keyed = [period | row for period in periods(audit.route, _hour(audit)) for row in rows]
        connection.execute(database.adding(table), keyed)


def _pairs(database: Database, connection: Connection, audit: Audit) -> list[Row]:
    if audit.trigger != "sampled" or not audit.sampling_probability:
        return []
    rows = []
    for detector, measure, sums in _measures(audit, audit.sampling_probability):
        group = {
            "model": audit.model,
            "detector": detector,
            "reasoning_kind": audit.reply.reasoning_kind,
            "measure": measure,
        }
        if audit.conversation and measure in ("influence", "disclosure"):
            unit = [audit.route, audit.conversation, *group.values()]
            rows.append(group | _joined(database, connection, _hour(audit) // DAY, unit, sums))
        else:
            rows.append(group | asdict(sums))
    return rows


def _measures(audit: Audit, probability: float) -> Iterator[tuple[str, str, Sums]]:
    """By detector and measure. `drawn` and `owed` tell how much of the sample the other two stand for."""
    draw = audit.draw
    yield "", "drawn", attempt(probability / (draw.chance or 1), draw.chance, draw.won)
    for finding in _findings(audit) if draw.won else ():
        if pair := finding.first_pair:
            yield finding.detector, "influence", influence(pair, probability * finding.chance)
            if (told := disclosure(pair, probability * finding.chance)).units:
                yield finding.detector, "disclosure", told
        if pair or lacks_pair(finding):
            yield finding.detector, "owed", attempt(probability, finding.chance, came=pair is not None)


def _joined(database: Database, connection: Connection, day: int, unit: Sequence[str], sums: Sums) -> Row:
    """What a turn adds to the totals. A conversation's turns of one day are a single unit."""
    key = {"day": day, "digest": sha256(json.dumps(unit).encode()).hexdigest()}
    own = {"turns": 1, "weight": sums.weight, "up": sums.up, "down": sums.down}
    connection.execute(database.adding(conversations), key | own)
    total = connection.execute(select(conversations).filter_by(**key)).one()  # RETURNING needs SQLite 3.35.
    if total.turns == 1:
        connection.execute(delete(conversations).where(conversations.c.day < day - 1))
        return asdict(sums)
    after = asdict(Sums.unit(total.weight, total.up, total.down))
    before = asdict(Sums.unit(total.weight - sums.weight, total.up - sums.up, total.down - sums.down))
    return {name: after[name] - before[name] for name in after}
