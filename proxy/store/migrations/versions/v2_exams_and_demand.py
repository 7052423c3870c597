"""Keep results in the reading exam, and pace the budget by demand."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Text, text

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
