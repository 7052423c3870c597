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


def count(database: Database, connection: Connection, audit: Audit, replaced: Audit | None = None) -> None:
    """Call it in the transaction that stores an audit, with the record that this replaces."""
    if replaced and replaced.status == "done":
        _add(database, connection, replaced, _verdicts(replaced, -1))
    if audit.status != "done":
        return
    # Sums of conversations cannot be taken back, so pairs wait until the audit can never be resumed.
    if not audit.interrupted and not (replaced and replaced.status == "done" and not replaced.interrupted):
        _add(
            database, connection, audit, {pair_sums: _pairs(database, connection, audit, _hour(audit) // DAY)}
        )
    _add(database, connection, audit, _verdicts(audit, 1))


def _hour(audit: Audit) -> int:
    return int(audit.created.timestamp() // 3600)


def _verdicts(audit: Audit, times: int) -> dict[Table, list[Row]]:
    if not audit.findings:
        return {}
    # Always in the same order, so that two replicas cannot deadlock.
    findings = sorted(audit.findings, key=lambda finding: finding.detector)
    whole = {
        "model": audit.model,
        "sampled": audit.trigger == "sampled",
        "verdict": overall_verdict(audit),
        "versions": audit.versions.model_dump_json(),
    }
    each = [finding.model_dump(include={"detector", "verdict", "reason"}) for finding in findings]
    return {
        audit_counts: [whole | {"count": times}],
        finding_counts: [row | {"count": times} for row in each],
    }


def _add(database: Database, connection: Connection, audit: Audit, rows: dict[Table, list[Row]]) -> None:
    hour = _hour(audit)
    periods = [{"span": span, "hour": hour - hour % span, "route": audit.route} for span in (HOUR, DAY)]
    for table, own in rows.items():
        if own:
            connection.execute(adding(database, table), [period | row for period in periods for row in own])
        for period in periods if own and own[0].get("count") == -1 else ():
            connection.execute(delete(table).filter_by(**period, count=0))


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
