"""Keep each served model's result in the reading exam."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, Text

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
