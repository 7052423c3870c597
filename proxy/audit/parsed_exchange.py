"""An exchange with its request and reply parsed: what the auditor takes, from traffic, a log or the store."""

import json
import re
import time
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.form import Form
from saidwhy.proxy import providers
from saidwhy.proxy.exchange import Exchange, Headers, Obstacle, Trigger, header
from saidwhy.proxy.provenance import Provenance
from saidwhy.proxy.providers import Completion, Prompt, Usage, storable
from saidwhy.proxy.record import Audit, Original, ServedReply
from saidwhy.proxy.store.redaction import MARK

_TRACEPARENT = re.compile(r"[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-[0-9a-f]{16}-[0-9a-f]{2}")
REDACTED = Obstacle("request_redacted")
"""The one obstacle that is not stored, since a rerun has `allow_redacted` for it."""


@dataclass(frozen=True, repr=False)  # No repr: it holds text and keys.
class ParsedExchange:
    prompt: Prompt
    reply: Reply
    about: dict[str, Any] = field(default_factory=dict)
    """Fields of the record that come from outside the conversation: ids, route, tags."""
    headers: Headers = ()
    usage: Usage = field(default_factory=Usage)
    served_by: str | None = None
    """The model that the provider named in its reply."""
    response_headers: Headers = ()
    upstream: str | None = None
    """For whom the keys in `headers` and the path were meant."""
    obstacle: Obstacle | None = None
    """What bars replays, beyond what the request and the reply show."""
    key_dropped: bool = False
    provenance: Provenance | None = None

    @classmethod
    def of(cls, prompt: Prompt, served: Completion, headers: Headers = (), **about: Any) -> "ParsedExchange":
        about["response_id"] = served.id
        prompt = replace(prompt, obstacle=prompt.obstacle or served.obstacle)
        return cls(prompt, served.reply, about, headers, served.usage, served.model)

    @property
    def model(self) -> str:
        return self.prompt.model or self.served_by or ""

    @property
    def why_not_replayed(self) -> Obstacle | None:
        if (recorded := self.provenance) and (recorded.lost or recorded.elsewhere):
            reason = "request_incomplete" if recorded.lost else "no_model"
            return Obstacle(reason, f"{recorded.lost} {recorded.elsewhere}".strip())
        return self._own_obstacle

    @property
    def _own_obstacle(self) -> Obstacle | None:
        return Obstacle(self.prompt.obstacle) if self.prompt.obstacle else self.obstacle

    @property
    def form(self) -> Form:
        """As detectors are to see it."""
        lacks_text = self.provenance and self.provenance.lacks_text
        return replace(self.prompt.form, partial_history=True) if lacks_text else self.prompt.form

    def with_fields(self, **about: Any) -> "ParsedExchange":
        return replace(self, about=self.about | about)

    def record(self) -> Audit:
        """The audit, before any detector has run."""
        reply, tags = self.reply, self.about.get("tags", {})
        conversation = tags.get("conversation")
        return Audit(
            api=self.prompt.api,
            model=self.model,
            conversation=None if MARK in (conversation or "") else conversation,  # Or all would be one.
            prompt_version=tags.get("prompt_version"),
            messages=self.prompt.conversation,
            reply=ServedReply(
                text=reply.text,
                reasoning=reply.reasoning,
                reasoning_kind=reply.reasoning_kind,
                tool_calls=reply.tool_calls,
                finish=reply.finish,
            ),
            **self.about,
        )

    def original(self) -> Original:
        trace = _TRACEPARENT.match(header(self.headers, "traceparent") or "")
        obstacle = self._own_obstacle
        return Original(
            path=providers.public_path(self.prompt.path),
            request=providers.public_body(self.prompt.body),
            headers=providers.public_headers(self.headers),
            input_tokens=self.usage.input or None,
            output_tokens=self.usage.output or None,
            obstacle=obstacle.reason if obstacle and obstacle != REDACTED else None,
            traceparent=trace[0] if trace else None,
            provenance=self.provenance,
        )


def read_exchange(exchange: Exchange, limit: int) -> tuple[Prompt, Completion]:
    """Raises `Unreadable`."""

    def decoded(body: bytes, headers: Headers) -> bytes:
        return providers.decode(body, header(headers, "content-encoding"), limit)

    sent, returned = exchange.request_headers, exchange.response_headers
    prompt = providers.read_request(exchange.path, providers.parse_json(decoded(exchange.request_body, sent)))
    if exchange.reply_is_read:
        return prompt, Completion.from_json(exchange.response_body)
    body = decoded(exchange.response_body, returned)
    return prompt, providers.read_response(prompt, body, header(returned, "content-type") or "")


def from_exchange(exchange: Exchange, limit: int) -> ParsedExchange:
    """Raises `Unreadable`."""
    sent = exchange.request_headers
    trace = _TRACEPARENT.match(header(sent, "traceparent") or "")
    parsed = ParsedExchange.of(
        *read_exchange(exchange, limit),
        sent,
        id=exchange.id,
        created=datetime.fromtimestamp(exchange.received, UTC),
        trigger=exchange.trigger,
        route=exchange.route,
        sampling_probability=exchange.probability,
        request_id=storable(header(sent, "x-request-id") or "") or None,
        trace_id=trace and trace[1],
        tags={storable(name): storable(value) for name, value in exchange.tags.items()},
        redacted=exchange.redacted,
    )
    return replace(
        parsed,
        response_headers=exchange.response_headers,
        upstream=exchange.upstream,
        obstacle=exchange.obstacle,
        key_dropped=exchange.key_dropped,
        provenance=exchange.provenance,
    )


def to_exchange(parsed: ParsedExchange, id: str, trigger: Trigger) -> Exchange:
    """One that was read from a log or a trace, for the queue."""
    about, prompt = parsed.about, parsed.prompt
    served = Completion(
        parsed.reply, about["response_id"], parsed.served_by, parsed.usage, False, prompt.obstacle
    )
    request_id = [("x-request-id", about["request_id"])] if about.get("request_id") else []
    return Exchange(
        id=id,
        received=time.time(),
        route=about["route"],
        trigger=trigger,
        probability=None,
        path=providers.public_path(prompt.path),
        request_headers=(*parsed.headers, *request_id),
        request_body=json.dumps(prompt.body, ensure_ascii=False).encode(errors="backslashreplace"),
        response_headers=(),
        response_body=served.to_json().encode(),
        tags=about.get("tags", {}),
        obstacle=REDACTED if about.get("redacted") else None,
        redacted=about.get("redacted", False),
        reply_is_read=True,
        provenance=parsed.provenance or Provenance(""),
    )


def from_record(audit: Audit, original: Original) -> ParsedExchange:
    """A stored reply, for a new audit. Raises `Unreadable`."""
    served = audit.reply
    reply = Reply(
        served.text, served.reasoning, served.tool_calls, served.reasoning_kind == "summary", served.finish
    )
    about = audit.model_dump(include={"request_id", "response_id", "trace_id", "route", "tags", "redacted"})
    prompt = providers.read_request(original.path, original.request)
    if original.obstacle == "provider_tools":  # What the provider ran for the reply is not stored.
        prompt = replace(prompt, form=replace(prompt.form, partial_history=True))
    span = [("traceparent", original.traceparent)] if original.traceparent else []
    return ParsedExchange(
        replace(prompt, obstacle=prompt.obstacle or original.obstacle),
        reply,
        about | {"rerun_of": audit.id, "trigger": "on_demand"},
        (*original.headers.items(), *span),
        Usage(original.input_tokens or 0, original.output_tokens or 0),
        provenance=original.provenance,
    )
