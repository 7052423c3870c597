"""Add problems, factors, trials, exams, demand and saved jobs, and keep review state for each finding."""

import json
from typing import Any

from alembic import op
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    Text,
    bindparam,
    text,
    true,
)

from saidwhy.proxy.store.schema import Name

revision = "2"
down_revision = "1"

_NAME = Text().with_variant(Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "exams",
        *(Column(name, _NAME, primary_key=True) for name in ("upstream", "api", "model", "version")),
        Column("sat", Double, nullable=False),
        Column("passed", Boolean),
        Column("style", Text),
    )
    demand = op.create_table(
        "demand",
        Column("hour", BigInteger, primary_key=True),
        Column("scope", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("tokens", Double, nullable=False),
        Column("dollars", Double, nullable=False),
    )
    # What a bucket lacked had been spent lately, and must still count against the pace.
    buckets = op.get_bind().execute(text("SELECT updated, scope, tokens, dollars FROM buckets"))
    rows = [(int(updated // 3600), scope, "routine", *drawn) for updated, scope, *drawn in buckets]
    op.bulk_insert(demand, [dict(zip(demand.c.keys(), row, strict=True)) for row in rows])
    op.drop_table("buckets")
    _review_state()
    _queue_tables()
    _problems()
    _factors()
    _trials()


def _queue_tables() -> None:
    op.create_table("deletions", Column("name", Text, primary_key=True), Column("at", Double, nullable=False))
    op.create_index("deletions_by_time", "deletions", ["at"])
    op.create_table(
        "saved_jobs",
        Column("id", Text, primary_key=True),
        Column("received", Double, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("route", "trigger", "names")),
        Column("job", Text),
    )
    op.create_table(
        "jobs",
        Column("id", _NAME, primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("route", "trigger")),
        Column("touched", Double, nullable=False),
        Column("outcome", Text),
    )
    op.create_index("jobs_by_touch", "jobs", ["touched"])
    op.create_index("jobs_by_outcome", "jobs", ["outcome", "touched"])
    key = BigInteger().with_variant(Integer(), "sqlite")
    op.create_table(
        "opt_outs",
        Column("key", key, primary_key=True, autoincrement=False),
        Column("marks", LargeBinary, nullable=False),
    )
    op.create_table(
        "forwarders",
        Column("name", Text, primary_key=True),
        Column("until", Double, nullable=False),
        Column("asked", Double),
    )


def _review_state() -> None:
    """Give each finding its own label, and lift what lists and deletes go by out of the records."""
    added: list[tuple[str, Column[Any]]] = [
        ("audits", Column("response_id", _NAME)),
        ("audits", Column("source", _NAME)),
        ("audits", Column("result", Text)),
        ("audits", Column("waiting", Boolean, nullable=False, server_default=true())),
        ("findings", Column("reason", _NAME)),
        ("findings", Column("label", Text)),
        ("reviews", Column("batch", _NAME)),
    ]
    for table, column in added:
        op.add_column(table, column)
    op.execute("""
        UPDATE findings SET label = (
            SELECT label FROM reviews
            WHERE reviews.key = findings.key AND reviews.detector = findings.detector
            ORDER BY number DESC LIMIT 1
        ) WHERE key IN (SELECT key FROM reviews)
    """)
    last: int | None = -1
    while last is not None:
        last = _lift_records(after=last)
    op.drop_index("reviews_by_label", "reviews")
    op.create_index("reviews_by_batch", "reviews", ["batch"])
    op.create_index("audits_by_response", "audits", ["response_id", "key"])
    op.create_index("audits_by_source", "audits", ["source"])
    op.create_index("audits_by_result", "audits", ["result", "key"])
    op.create_index("audits_by_waiting", "audits", ["flagged", "waiting", "key"])
    op.create_index("findings_by_reason", "findings", ["detector", "reason", "verdict", "key"])
    op.create_index("findings_by_label", "findings", ["label", "key"])


def _lift_records(after: int) -> int | None:
    """One batch. Gives its last key, or None if there was none left."""
    connection = op.get_bind()
    batch = text("SELECT key, brief FROM contents WHERE key > :after ORDER BY key LIMIT 500")
    records = {key: json.loads(brief) for key, brief in connection.execute(batch, {"after": after})}
    if not records:
        return None
    seen = text("SELECT key, detector FROM reviews WHERE key > :after AND key <= :last")
    labelled = {(key, name) for key, name in connection.execute(seen, {"after": after, "last": max(records)})}
    reviewed = {key for key, _ in labelled}
    audits, findings = [], []
    for key, record in records.items():
        verdicts = {one["detector"]: one["verdict"] for one in record["findings"] if one["scope"] == "reply"}
        result = next(
            (one for one in ("flagged", "not_flagged", "inconclusive") if one in verdicts.values()), ""
        )
        result = "judged" if "flagged" in result else result or "not_applicable"
        flags = {(key, detector) for detector, verdict in verdicts.items() if verdict == "flagged"}
        audits.append(
            {
                "key": key,
                "response_id": record["response_id"],
                "source": record["rerun_of"],
                "result": result if record["findings"] and record["status"] == "done" else None,
                "waiting": key not in reviewed or not flags <= labelled,
            }
        )
        findings += [
            {"key": key, "detector": one["detector"], "reason": one["reason"]} for one in record["findings"]
        ]
    columns = "response_id = :response_id, source = :source, result = :result, waiting = :waiting"
    lift = text(f"UPDATE audits SET {columns} WHERE key = :key")
    connection.execute(
        lift.bindparams(*(bindparam(name, type_=Name) for name in ("response_id", "source"))), audits
    )
    if findings:
        lift = text("UPDATE findings SET reason = :reason WHERE key = :key AND detector = :detector")
        connection.execute(
            lift.bindparams(*(bindparam(name, type_=Name) for name in ("reason", "detector"))), findings
        )
    return int(max(records))


def _problems() -> None:
    op.create_table(
        "problems",
        Column("id", _NAME, primary_key=True),
        *(Column(name, _NAME, nullable=False) for name in ("route", "detector", "evidence")),
        Column("status", Text, nullable=False, server_default="open"),
        Column("note", Text, nullable=False, server_default=""),
        *(Column(name, Double, nullable=False) for name in ("first_seen", "last_seen")),
        *(Column(name, Double) for name in ("decided", "reopened")),
        Column("model", _NAME, nullable=False),
        Column("prompt_version", _NAME),
        Column("report", Text),
    )
    key = BigInteger().with_variant(Integer(), "sqlite")
    op.create_table(
        "flags",
        Column("key", key, ForeignKey("audits.key", ondelete="CASCADE"), primary_key=True),
        Column("detector", _NAME, primary_key=True),
        Column("problem", _NAME, ForeignKey("problems.id", ondelete="CASCADE"), nullable=False),
        Column("signature", _NAME, nullable=False),
        Column("novel", Boolean, nullable=False),
        Column("score", Double, nullable=False),
        Column("prompt_version", _NAME),
        Column("cause", Text, nullable=False),
        Column("vector", LargeBinary),
        Column("model", _NAME, nullable=False),
        Column("label", Text),
    )
    op.create_index("problems_by_recency", "problems", ["route", "detector", "last_seen"])
    op.create_index("problems_by_evidence", "problems", ["evidence"])
    op.create_index("flags_by_problem", "flags", ["problem", "key"])
    op.create_index("flags_by_novelty", "flags", ["problem", "novel", "key"])
    op.create_index("flags_by_label", "flags", ["problem", "label", "novel", "score", "key"])
    op.create_index("flags_by_version", "flags", ["problem", "model", "prompt_version", "key"])
    op.create_index("flags_by_signature", "flags", ["signature"])
    # Grouping takes the detectors of the day, so it is left to whoever opens the store.
    op.execute("INSERT INTO switches (name) VALUES ('ungrouped')")


def _factors() -> None:
    key = BigInteger().with_variant(Integer(), "sqlite")
    op.create_table(
        "samples",
        Column("key", key, ForeignKey("audits.key", ondelete="CASCADE"), primary_key=True),
        *(Column(name, _NAME, nullable=False) for name in ("route", "log")),
        Column("tested", Boolean, nullable=False),
        Column("record", Text, nullable=False),
    )
    op.create_index("samples_by_route", "samples", ["route", "log", "tested", "key"])
    op.create_table(
        "factor_reviews", Column("id", _NAME, primary_key=True), Column("label", Text, nullable=False)
    )
    op.create_table(
        "factor_doubts",
        Column("study", _NAME, primary_key=True),
        Column("id", _NAME, primary_key=True),
        Column("route", _NAME, nullable=False),
        Column("until", BigInteger, nullable=False),
    )


def _trials() -> None:
    key = BigInteger().with_variant(Integer(), "sqlite")
    op.create_table(
        "attempts",
        Column("id", _NAME, primary_key=True),
        Column("key", key, ForeignKey("audits.key", ondelete="CASCADE"), nullable=False),
        *(Column(name, _NAME, nullable=False) for name in ("trial", "problem")),
        Column("created", Double, nullable=False),
        Column("position", Integer, nullable=False),
        *(Column(name, Text, nullable=False) for name in ("record", "fix")),
        Column("result", Text),
    )
    for name in ("key", "trial", "problem"):
        op.create_index(f"attempts_by_{name}", "attempts", [name])
