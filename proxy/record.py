"""The audit record: what the store keeps and the API returns."""

import operator
import secrets
import time
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from saidwhy import __version__
from saidwhy.detectors.core.conversation import Finish, ReasoningKind, ToolCall, Turn
from saidwhy.detectors.core.finding import Finding
from saidwhy.proxy.exchange import Trigger
from saidwhy.proxy.provenance import Provenance

Label = Literal["confirmed", "false_alarm", "sound", "missed"]


def now() -> datetime:
    return datetime.now(UTC)


def new_id() -> str:
    """Unguessable, and sorts by time."""
    return f"{time.time_ns() // 1_000_000:012x}{secrets.token_hex(10)}"


class Review(BaseModel):
    detector: str
    label: Label
    """A flag is `confirmed` or a `false_alarm`; any other finding is `sound` or `missed`."""
    note: str = ""
    reviewer: str | None = None
    batch: str | None = None
    """Shared by the reviews that one action gave, which can be taken back together."""
    created: datetime = Field(default_factory=now)


class ServedReply(BaseModel):
    text: str
    reasoning: str | None = None
    reasoning_kind: ReasoningKind
    tool_calls: tuple[ToolCall, ...] = ()
    answer: str | None = None
    finish: Finish = "stop"


class Versions(BaseModel):
    saidwhy: str = __version__
    readers: dict[str, str] = {}


class Reading(BaseModel):
    """Who read an audit's prose, or why nobody did."""

    status: str
    """`served`, `judge`, `not_needed`, or the reason code for having no reader."""
    summary: str


class Cost(BaseModel):
    """Spent on replays and readings; in a dry run, what it would usually have been."""

    tokens: int = 0
    dollars: float | None = None
    partial: bool = Field(False, exclude_if=operator.not_)
    """There, and true, if `dollars` leaves out a model that has no price."""

    def add(self, tokens: int, dollars: float | None, partial: bool = False) -> None:
        self.partial |= partial or bool(
            tokens and self.tokens and (dollars is None) != (self.dollars is None)
        )
        self.tokens += tokens
        if dollars is not None:
            self.dollars = (self.dollars or 0) + dollars


class Draw(BaseModel):
    """When the budget is short, audits draw lots for the right to spend."""

    chance: float = 1.0
    won: bool = True


class Audit(BaseModel):
    schema_version: int = 1
    id: str = Field(default_factory=new_id)
    created: datetime = Field(default_factory=now)
    status: Literal["pending", "done"] = "done"
    trigger: Trigger = "sampled"
    request_id: str | None = None
    response_id: str | None = None
    trace_id: str | None = None
    rerun_of: str | None = None
    route: str = "default"
    api: str = "openai-chat"
    model: str = ""
    conversation: str | None = None
    prompt_version: str | None = None
    tags: dict[str, str] = {}
    sampling_probability: float | None = None
    """Its chance of being sampled and of winning the budget's draw. None if it is no sample."""
    draw: Draw = Field(default_factory=Draw)
    redacted: bool = False
    hold: bool = False
    """Retention never drops an audit that is on hold."""
    versions: Versions = Field(default_factory=Versions)
    reading: Reading | None = None
    cost: Cost = Field(default_factory=Cost)
    messages: tuple[Turn, ...] = ()
    reply: ServedReply
    findings: list[Finding] = []
    reviews: list[Review] = []

    @property
    def flagged(self) -> bool:
        """Findings about the route never count against one reply."""
        return any(finding.verdict == "flagged" and finding.scope == "reply" for finding in self.findings)

    @property
    def labels(self) -> dict[str, Label]:
        """The latest of each reviewed finding, by detector."""
        return {review.detector: review.label for review in self.reviews}

    @property
    def unlabelled_flags(self) -> list[Finding]:
        flags = (one for one in self.findings if one.verdict == "flagged" and one.scope == "reply")
        return [flag for flag in flags if flag.detector not in self.labels]

    @property
    def interrupted(self) -> bool:
        return any(finding.reason == "interrupted" for finding in self.findings)

    @property
    def is_dry_run(self) -> bool:
        """Whether its cost is only an estimate."""
        return "dry_run" in (self.reading and self.reading.status, *(one.reason for one in self.findings))

    def without_text(self) -> "Audit":
        """What metrics need."""
        reply = ServedReply(text="", reasoning_kind=self.reply.reasoning_kind)
        findings = [
            finding.model_copy(update={"summary": "", "evidence": {"bound": finding.evidence.get("bound")}})
            for finding in self.findings
        ]
        return self.model_copy(update={"messages": (), "reply": reply, "findings": findings, "reviews": []})


class Original(BaseModel):
    """The provider's own request, kept beside an audit for reruns and export. It holds no key."""

    path: str
    request: dict[str, Any]
    headers: dict[str, str] = {}
    input_tokens: int | None = None
    output_tokens: int | None = None
    """Of the served reply, hidden reasoning included, from which a replay's limit is derived."""
    obstacle: str | None = None
    """Why it must never be replayed, which sometimes only the provider's reply showed."""
    traceparent: str | None = None
    """The caller's span, where the findings of a later audit belong too."""
    provenance: Provenance | None = None
