"""What the admin port hands to ingest, and what it hears back."""

from dataclasses import dataclass, field
from typing import Literal

Kind = Literal["traces", "logs", "lines", "one"]
"""OTLP's two signals, the lines of a log, and one exchange to audit on demand."""

MOST_RECORDS = 50_000
"""Spans, log records or lines in one post."""


@dataclass(frozen=True, repr=False)  # No repr: it holds text.
class Post:
    kind: Kind
    body: bytes
    encoding: str | None = None
    is_protobuf: bool = False
    service: str = ""
    """Stands for `service.name` where the records have none of their own."""


@dataclass
class Receipt:
    calls: int = 0
    """Calls to a model that were found, drawn or not."""
    rejected: int = 0
    errors: list[str] = field(default_factory=list)
    """About the first few that were rejected. They hold no user text."""
    audit_id: str | None = None
    """Of an audit on demand."""


class PostRefused(Exception):
    """Nothing of it was taken. The message holds no user text."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message
