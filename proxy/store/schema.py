"""The tables as they stand after the last migration."""

import re
from hashlib import sha256
from typing import Any

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
    true,
)

REVISION = "2"
REVISION_TABLE = "saidwhy_revision"
"""Alembic's own name for it may be taken, by an application in the same database."""

metadata = MetaData()

Key = BigInteger().with_variant(Integer(), "sqlite")  # There, only INTEGER makes it the row id.
_UNSTORABLE = re.compile(r"[\0\ud800-\udfff]")


class Name(TypeDecorator[str]):
    """Text that a caller chose and that we index.

    PostgreSQL refuses NUL, and index entries over 2,704 bytes. A name that could not be kept whole
    ends in its digest, so that it is never taken for another.
    """

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or (len(value) <= 256 and not _UNSTORABLE.search(value)):
            return value
        return f"{_UNSTORABLE.sub('?', value[:200])}…{sha256(ascii(value).encode()).hexdigest()[:32]}"


def _audit_key(*, primary: bool = True) -> Column[int]:
    return Column(
        "key", Key, ForeignKey("audits.key", ondelete="CASCADE"), primary_key=primary, nullable=False
    )


audits = Table(
    "audits",
    metadata,
    # The time of creation in nanoseconds, made unique. So every index is also in time order.
    Column("key", Key, primary_key=True, autoincrement=False),
    Column("id", Name, nullable=False),
    Column("request_id", Name),
    Column("trace_id", Name),
    Column("route", Name, nullable=False),
    Column("model", Name, nullable=False),
    Column("flagged", Boolean, nullable=False),
    Column("reviewed", Boolean, nullable=False),
    Column("hold", Boolean, nullable=False),
    Column("size", Integer, nullable=False),  # Of its contents, in bytes.
    Column("touched", Double),  # When an auditor last worked on it; null once it is done.
    Column("response_id", Name),
    Column("source", Name),  # The id of the audit that it reruns, or of the nearest still stored.
    Column("result", Text),  # `judged`, or else its weightiest verdict. Null unless detectors have finished.
    Column("waiting", Boolean, nullable=False, server_default=true()),  # No label yet, or a flag with none.
    Index("audits_by_id", "id", unique=True),
    Index("audits_by_request", "request_id", "key"),
    Index("audits_by_trace", "trace_id", "key"),
    Index("audits_by_route", "route", "key"),
    Index("audits_by_model", "model", "key"),
    Index("audits_by_both", "route", "model", "key"),
    Index("audits_by_flag", "flagged", "key"),
    Index("audits_by_review", "reviewed", "key"),
    Index("audits_by_touch", "touched"),
    Index("audits_by_response", "response_id", "key"),
    Index("audits_by_source", "source"),
    Index("audits_by_result", "result", "key"),
    Index("audits_by_waiting", "flagged", "waiting", "key"),
)

# Apart from `audits`, so that filters scan narrow rows.
contents = Table(
    "contents",
    metadata,
    _audit_key(),
    Column("brief", Text, nullable=False),  # What a list shows, so that it never reads a long record.
    Column("record", Text, nullable=False),
    Column("original", Text),
)

findings = Table(
    "findings",
    metadata,
    _audit_key(),
    Column("detector", Name, primary_key=True),
    Column("verdict", Text, nullable=False),
    Column("reason", Name),
    Column("label", Text),  # Of its latest review.
    Index("findings_by_detector", "detector", "key"),
    Index("findings_by_both", "detector", "verdict", "key"),
    Index("findings_by_verdict", "verdict", "key"),
    Index("findings_by_reason", "detector", "reason", "verdict", "key"),
    Index("findings_by_label", "label", "key"),
    sqlite_with_rowid=False,
)

tags = Table(
    "tags",
    metadata,
    _audit_key(),
    Column("name", Name, primary_key=True),
    Column("value", Name, nullable=False),
    Index("tags_by_name", "name", "key"),
    Index("tags_by_value", "name", "value", "key"),
    sqlite_with_rowid=False,
)

reviews = Table(
    "reviews",
    metadata,
    _audit_key(),
    Column("number", Integer, primary_key=True, autoincrement=False),
    Column("detector", Name, nullable=False),
    Column("label", Text, nullable=False),
    Column("record", Text, nullable=False),
    Column("batch", Name),
    Index("reviews_by_batch", "batch"),
)

problems = Table(
    "problems",
    metadata,
    Column("id", Name, primary_key=True),
    Column("route", Name, nullable=False),
    Column("detector", Name, nullable=False),
    Column("evidence", Name, nullable=False),  # A digest of its first flag's kind and field.
    Column("status", Text, nullable=False, server_default="open"),
    Column("note", Text, nullable=False, server_default=""),
    Column("first_seen", Double, nullable=False),
    Column("last_seen", Double, nullable=False),
    Column("decided", Double),
    Column("reopened", Double),
    Column("model", Name, nullable=False),  # This and the next are those that it began under.
    Column("prompt_version", Name),
    Column("report", Text),  # The cause and the advice, if a study found it and no flag.
    Index("problems_by_recency", "route", "detector", "last_seen"),
    Index("problems_by_evidence", "evidence"),
)

# The problem that each flag belongs to.
flags = Table(
    "flags",
    metadata,
    _audit_key(),
    Column("detector", Name, primary_key=True),
    Column("problem", Name, ForeignKey("problems.id", ondelete="CASCADE"), nullable=False),
    Column("signature", Name, nullable=False),  # A digest of all that places it without a comparison.
    Column("novel", Boolean, nullable=False),  # Whether it was the first with its signature.
    Column("score", Double, nullable=False),
    Column("prompt_version", Name),
    Column("cause", Text, nullable=False),
    Column("vector", LargeBinary),  # The embedding of its passage.
    # Copies of its audit's and its finding's, so that a problem is summed up from indexes alone.
    Column("model", Name, nullable=False),
    Column("label", Text),
    Index("flags_by_problem", "problem", "key"),
    Index("flags_by_novelty", "problem", "novel", "key"),
    Index("flags_by_label", "problem", "label", "novel", "score", "key"),
    Index("flags_by_version", "problem", "model", "prompt_version", "key"),
    Index("flags_by_signature", "signature"),
)

# What each audit adds to a study of factors.
samples = Table(
    "samples",
    metadata,
    _audit_key(),
    Column("route", Name, nullable=False),
    Column("log", Name, nullable=False),  # A digest of the log that it came from. Empty for traffic.
    Column("tested", Boolean, nullable=False),
    Column("record", Text, nullable=False),
    Index("samples_by_route", "route", "log", "tested", "key"),
)

factor_reviews = Table(
    "factor_reviews", metadata, Column("id", Name, primary_key=True), Column("label", Text, nullable=False)
)

# The `hidden` factors that open no problem until they are reviewed. Working them out is too slow for a page.
factor_doubts = Table(
    "factor_doubts",
    metadata,
    Column("study", Name, primary_key=True),
    Column("id", Name, primary_key=True),
    Column("route", Name, nullable=False),
    Column("until", BigInteger, nullable=False),  # No key of the study's audits is as late.
)

# A fix, tried on the case that is this audit.
attempts = Table(
    "attempts",
    metadata,
    Column("id", Name, primary_key=True),
    _audit_key(primary=False),
    *(Column(name, Name, nullable=False) for name in ("trial", "problem")),
    Column("created", Double, nullable=False),
    Column("position", Integer, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("record", "fix")),
    Column("result", Text),
    *(Index(f"attempts_by_{name}", name) for name in ("key", "trial", "problem")),
)

# Each audit's distinct words. An FTS5 table in SQLite, whose `rowid` is the audit's key.
search = Table("search", metadata, Column("rowid", Key, primary_key=True), Column("words", Text))


def _totals(name: str, groups: dict[str, Any], sums: dict[str, Any]) -> Table:
    """Sums for each route and group, over `span` hours from `hour`, which counts from the epoch."""
    keys = {"span": Integer, "hour": BigInteger, "route": Name, **groups}
    return Table(
        name,
        metadata,
        *(Column(column, kind, primary_key=True) for column, kind in keys.items()),
        *(Column(column, kind, nullable=False) for column, kind in sums.items()),
        sqlite_with_rowid=False,
    )


_COUNT = {"count": BigInteger}
outcomes = _totals("outcomes", {"outcome": Text}, _COUNT)
audit_counts = _totals(
    "audit_counts", {"model": Name, "sampled": Boolean, "verdict": Text, "versions": Text}, _COUNT
)
finding_counts = _totals("finding_counts", {"detector": Name, "verdict": Text, "reason": Name}, _COUNT)
pair_sums = _totals(
    "pair_sums",
    {"model": Name, "detector": Name, "reasoning_kind": Text, "measure": Text},
    {"units": BigInteger}
    | dict.fromkeys(("weight", "up", "down", "weight_squared", "net_squared", "net_by_weight"), Double),
)

# What each conversation has added to `pair_sums` on a day. The digest stands for its name.
conversations = Table(
    "conversations",
    metadata,
    Column("day", BigInteger, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("turns", BigInteger, nullable=False),
    *(Column(name, Double, nullable=False) for name in ("weight", "up", "down")),
)

spending = Table(
    "spending",
    metadata,
    Column("scope", Text, primary_key=True),
    Column("day", Text, primary_key=True),
    Column("tokens", BigInteger, nullable=False),
    Column("dollars", Double, nullable=False),
)

# What audits would have spent under each cap, had it held none back.
demand = Table(
    "demand",
    metadata,
    Column("hour", BigInteger, primary_key=True),
    Column("scope", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("tokens", Double, nullable=False),
    Column("dollars", Double, nullable=False),
)

switches = Table("switches", metadata, Column("name", Text, primary_key=True))

exams = Table(
    "exams",
    metadata,
    *(Column(name, Name, primary_key=True) for name in ("upstream", "api", "model", "version")),
    Column("sat", Double, nullable=False),
    Column("passed", Boolean),  # Null until a sitting has reached a result.
    Column("style", Text),
)

# Digests of the ids and tags that were deleted lately.
deletions = Table(
    "deletions",
    metadata,
    Column("name", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Index("deletions_by_time", "at"),
)

saved_jobs = Table(
    "saved_jobs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("received", Double, nullable=False),
    *(Column(name, Text, nullable=False) for name in ("route", "trigger", "names")),
    Column("job", Text),
)

# Jobs that are open, or that ended lately.
jobs = Table(
    "jobs",
    metadata,
    Column("id", Name, primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("route", "trigger")),
    Column("touched", Double, nullable=False),
    Column("outcome", Text),
    Index("jobs_by_touch", "touched"),
    Index("jobs_by_outcome", "outcome", "touched"),
)

opt_outs = Table(
    "opt_outs",
    metadata,
    Column("key", Key, primary_key=True, autoincrement=False),  # The time in nanoseconds, made to ascend.
    Column("marks", LargeBinary, nullable=False),
)

# Each `serve` that forwards, or did until it crashed.
forwarders = Table(
    "forwarders",
    metadata,
    Column("name", Text, primary_key=True),
    Column("until", Double, nullable=False),  # Up to then, all its opt-outs are stored.
    Column("asked", Double),  # When a process that started found this row. A live one writes it anew.
)
