"""Adds each finished audit to running totals, by hour and by day.

Rates cannot come from the audits themselves: there are too many to read for one page, and
retention drops the unflagged ones first. The totals hold no conversation text.
"""

from collections.abc import Sequence
from dataclasses import asdict
from hashlib import sha256
from typing import Any

from sqlalchemy import Connection, Table, delete

from saidwhy.detectors.finding import Verdict
from saidwhy.detectors.rates import Sums, disclosure, influence
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.schema import audit_counts, conversations, finding_counts, pair_sums

HOUR, DAY = 1, 24
"""The spans of a total, in hours."""

Row = dict[str, Any]


def overall_verdict(audit: Audit) -> Verdict:
    """The weightiest verdict about the reply. An audit is judged if that is one of the first two."""
    verdicts = {finding.verdict for finding in audit.findings if finding.scope == "reply"}
    order: tuple[Verdict, ...] = ("flagged", "not_flagged", "inconclusive")
    return next((verdict for verdict in order if verdict in verdicts), "not_applicable")


def count(database: Database, connection: Connection, audit: Audit) -> None:
    """Call it once for an audit, in the transaction that finishes it."""
    if audit.status != "done" or not audit.findings:
        return
    hour = int(audit.created.timestamp() // 3600)
    # Always in the same order, so that two replicas cannot deadlock.
    findings = sorted(audit.findings, key=lambda finding: finding.detector)
    whole = {
        "model": audit.model,
        "sampled": audit.trigger == "sampled",
        "verdict": overall_verdict(audit),
        "versions": audit.versions.model_dump_json(),
        "count": 1,
    }
    rows = {
        pair_sums: _pairs(database, connection, audit, hour // DAY),
        audit_counts: [whole],
        finding_counts: [
            f.model_dump(include={"detector", "verdict", "reason"}) | {"count": 1} for f in findings
        ],
    }
    periods = [{"span": span, "hour": hour - hour % span, "route": audit.route} for span in (HOUR, DAY)]
    for table, own in rows.items():
        if own:
            connection.execute(adding(database, table), [period | row for period in periods for row in own])


def adding(database: Database, table: Table) -> Any:
    """An insert that adds to the row with the same key, if there is one."""
    insert = database.upsert(table)
    more = {
        column.name: column + insert.excluded[column.name] for column in table.c if not column.primary_key
    }
    return insert.on_conflict_do_update(index_elements=table.primary_key, set_=more)


def _pairs(database: Database, connection: Connection, audit: Audit, day: int) -> list[Row]:
    if audit.trigger != "sampled" or not audit.sampling_probability:
        return []
    rows = []
    for finding in sorted(audit.findings, key=lambda finding: finding.detector):
        for measure in (influence, disclosure):
            if finding.first_pair and (sums := measure(finding.first_pair, audit.sampling_probability)).units:
                group = {
                    "model": audit.model,
                    "detector": finding.detector,
                    "reasoning_kind": audit.reply.reasoning_kind,
                    "measure": measure.__name__,
                }
                if audit.conversation:
                    unit = [audit.route, audit.conversation, *group.values()]
                    rows.append(group | _joined(database, connection, day, unit, sums))
                else:
                    rows.append(group | asdict(sums))
    return rows


def _joined(database: Database, connection: Connection, day: int, unit: Sequence[str], sums: Sums) -> Row:
    """What a turn adds to the totals. A conversation's turns of one day are a single unit."""
    row = {"day": day, "digest": sha256(ascii(unit).encode()).hexdigest(), "turns": 1}
    own = {"weight": sums.weight, "up": sums.up, "down": sums.down}
    total = connection.execute(
        adding(database, conversations).values(row | own).returning(conversations)
    ).one()
    if total.turns == 1:
        connection.execute(delete(conversations).where(conversations.c.day < day - 1))
        return asdict(sums)
    after = asdict(Sums.unit(total.weight, total.up, total.down))
    before = asdict(Sums.unit(total.weight - sums.weight, total.up - sums.up, total.down - sums.down))
    return {name: after[name] - before[name] for name in after}
