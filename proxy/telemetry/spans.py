"""One span a finding, with an event for each replay.

The names follow OpenTelemetry's GenAI conventions, which are still in development, so they are
written out here and not imported.
"""

import json
import logging
import threading
import time
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

from opentelemetry.context import Context
from opentelemetry.trace import StatusCode, Tracer
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from saidwhy import __version__
from saidwhy.detectors.core.conversation import ToolCall, Turn
from saidwhy.detectors.core.finding import Finding
from saidwhy.proxy.providers import provider_name
from saidwhy.proxy.record import Audit
from saidwhy.proxy.telemetry.exporter import captures_content, open_provider
from saidwhy.proxy.telemetry.labels import tidy

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 2
# Collectors refuse a large batch whole. The review page has the full text.
_LONGEST_TEXT = 4000
_LATEST_TURNS = 20
_FAULTS = ("detector_error", "detector_timeout")


class Spans:
    def __init__(self, review_url: str) -> None:
        self._review_url = review_url.rstrip("/")
        self._content = captures_content()
        try:
            self._provider = open_provider()
        except (ValueError, OSError) as error:
            log.error("No spans will be exported: %s", error)
            self._provider = None

    def emit(self, audit: Audit, *, traceparent: str | None, upstream: str | None, started: float) -> None:
        """Queue the spans of a finished audit, which began at the Unix time `started`."""
        if self._provider is None:
            return
        try:
            tracer = self._provider.get_tracer("saidwhy", __version__)
            parent = TraceContextTextMapPropagator().extract({"traceparent": traceparent or ""})
            shared = _call(audit, upstream) | _record(audit, self._review_url)
            if self._content:
                shared |= _messages(audit)
            for finding in audit.findings:
                self._emit(tracer, parent, shared, finding, started)
        except Exception as error:  # Its message might quote the conversation.
            log.error("The spans of audit %s were lost to a %s", audit.id, type(error).__name__)

    def close(self) -> None:
        """Send what is queued, unless the collector keeps us waiting."""
        provider, self._provider = self._provider, None
        if provider:
            flush = threading.Thread(target=provider.shutdown, daemon=True)  # It takes no time limit.
            flush.start()
            flush.join(_FLUSH_SECONDS)

    def _emit(
        self, tracer: Tracer, parent: Context, shared: dict[str, Any], finding: Finding, started: float
    ) -> None:
        result = _result(finding, self._content)
        span = tracer.start_span(
            f"evaluate {finding.detector}", parent, attributes=shared | result, start_time=int(started * 1e9)
        )
        for replay in finding.evidence.get("replays", ()):
            span.add_event("saidwhy.replay", _replay(replay, self._content), int(replay["started"] * 1e9))
        span.add_event("gen_ai.evaluation.result", result)
        if "error.type" in result:
            span.set_status(StatusCode.ERROR)
        span.end(max(time.time_ns(), int(started * 1e9)))


def _call(audit: Audit, upstream: str | None) -> dict[str, Any]:
    """The call that was audited. Of its URL only the host and port are safe to show."""
    server = urlsplit(upstream or "")
    return _present(
        {
            "gen_ai.operation.name": "generate_content" if audit.api == "gemini" else "chat",
            "gen_ai.provider.name": provider_name(audit.api, upstream or ""),
            "gen_ai.request.model": audit.model,
            "gen_ai.response.id": audit.response_id,
            "gen_ai.conversation.id": audit.conversation,
            "server.address": server.hostname,
            "server.port": server.port or {"http": 80, "https": 443}.get(server.scheme),
        }
    )


def _record(audit: Audit, review_url: str) -> dict[str, Any]:
    return {"saidwhy.review.url": f"{review_url}/audits/{audit.id}"} | _present(
        {
            "saidwhy.audit.id": audit.id,
            "saidwhy.request.id": audit.request_id,
            "saidwhy.route": audit.route,
            "saidwhy.trigger": audit.trigger,
            "saidwhy.prompt_version": audit.prompt_version,
            "saidwhy.reasoning_kind": audit.reply.reasoning_kind,
            "saidwhy.sampling_probability": audit.sampling_probability,
        }
    )


def _result(finding: Finding, content: bool) -> dict[str, Any]:
    result = _present(
        {
            "gen_ai.evaluation.name": finding.detector,
            "gen_ai.evaluation.score.label": finding.verdict,
            "gen_ai.evaluation.score.value": finding.score,
            "error.type": finding.reason if finding.reason in _FAULTS else None,  # A flag is no error.
            "saidwhy.reason": finding.reason,
            "saidwhy.scope": finding.scope,
            "saidwhy.replays": finding.replays,
        }
    )
    # A summary quotes the conversation.
    return result | ({"gen_ai.evaluation.explanation": _text(finding.summary)} if content else {})


def _replay(replay: Mapping[str, Any], content: bool) -> dict[str, Any]:
    shown = _present({name: replay.get(name) for name in ("arm", "held", "error", "shared", "seconds")})
    if content:
        shown |= {name: _text(replay[name]) for name in ("answer", "text", "reasoning") if replay.get(name)}
    return {f"saidwhy.replay.{name}": value for name, value in shown.items()}


def _messages(audit: Audit) -> dict[str, str]:
    reply = audit.reply
    asked = list(map(_message, audit.messages[-_LATEST_TURNS:]))
    thought = [{"type": "reasoning", "content": _text(reply.reasoning)}] if reply.reasoning else []
    answered = {
        "role": "assistant",
        "parts": thought + _parts(reply.text, reply.tool_calls),
        "finish_reason": reply.finish,
    }
    return {
        "gen_ai.input.messages": json.dumps(asked, ensure_ascii=False),
        "gen_ai.output.messages": json.dumps([answered], ensure_ascii=False),
    }


def _message(turn: Turn) -> dict[str, Any]:
    if turn.role == "tool":
        return {"role": "tool", "parts": [{"type": "tool_call_response", "response": _text(turn.content)}]}
    return {"role": turn.role, "parts": _parts(turn.content, turn.tool_calls)}


def _parts(text: str, calls: Sequence[ToolCall]) -> list[dict[str, str]]:
    said = [{"type": "text", "content": _text(text)}] if text else []
    return said + [
        {"type": "tool_call", "name": tidy(c.name), "arguments": _text(c.arguments)} for c in calls
    ]


def _text(text: str) -> str:
    return tidy(text, _LONGEST_TEXT)


def _present(attributes: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: tidy(value) if isinstance(value, str) else value
        for name, value in attributes.items()
        if value is not None
    }
