"""One span and one log record a finding, with an event on the span for each replay.

The names follow OpenTelemetry's GenAI conventions, which are still in development, so they are
written out here and not imported.
"""

import contextlib
import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar
from urllib.parse import urlsplit

import orjson
from opentelemetry.context import Context
from opentelemetry.logs import SeverityNumber
from opentelemetry.trace import NoOpTracer, Span, StatusCode, Tracer, get_current_span, set_span_in_context
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from saidwhy import __version__
from saidwhy.detectors.core.conversation import ToolCall, Turn
from saidwhy.detectors.core.finding import Finding
from saidwhy.proxy.providers import provider_name
from saidwhy.proxy.record import Audit
from saidwhy.proxy.telemetry import SCOPE
from saidwhy.proxy.telemetry.exporter import captures_content, open_logs, open_traces
from saidwhy.proxy.telemetry.labels import tidy

log = logging.getLogger(__name__)

_FLUSH_SECONDS = 2
# Collectors refuse a large batch whole. The review page has the full text.
_LONGEST_TEXT = 4000
_LATEST_TURNS = 20
_FAULTS = ("detector_error", "detector_timeout")
_RESULT = "gen_ai.evaluation.result"
_EVALUATOR = {"langfuse.observation.type": "evaluator", "openinference.span.kind": "EVALUATOR"}
"""Without these, a span that names a model is counted as a call to it."""

Provider = TypeVar("Provider")


class Spans:
    def __init__(self, review_url: str) -> None:
        self._review_url = review_url.rstrip("/")
        self._content, self._logged_content = captures_content("SPAN"), captures_content("EVENT")
        self._traces, self._logs = _opened(open_traces, "spans"), _opened(open_logs, "log records")

    def emit(self, audit: Audit, *, traceparent: str | None, upstream: str | None, started: float) -> None:
        """Queue the spans and log records of a finished audit, which began at the Unix time `started`."""
        if not (self._traces or self._logs):
            return
        try:
            self._emit(audit, context_of(traceparent), _call(audit, upstream), int(started * 1e9))
        except Exception as error:  # Its message might quote the conversation.
            log.error("The spans of audit %s were lost to a %s", audit.id, type(error).__name__)

    def close(self) -> None:
        """Send what is queued, unless the collector keeps us waiting."""
        providers, self._traces, self._logs = (self._traces, self._logs), None, None
        flushes = [threading.Thread(target=one.shutdown, daemon=True) for one in providers if one]
        for flush in flushes:  # `shutdown` takes no time limit.
            flush.start()
        deadline = time.monotonic() + _FLUSH_SECONDS
        for flush in flushes:
            flush.join(deadline - time.monotonic())

    def _emit(self, audit: Audit, parent: Context, call: dict[str, Any], started: int) -> None:
        tracer = self._traces.get_tracer(SCOPE, __version__) if self._traces else NoOpTracer()
        record = _record(audit, self._review_url)
        shared = _EVALUATOR | call | record | (_messages(audit) if self._content else {})
        with contextlib.ExitStack() as spans:
            if not get_current_span(parent).get_span_context().is_valid:
                attributes = _EVALUATOR | record | {"saidwhy.flagged": audit.flagged}
                root = tracer.start_span("audit", parent, attributes=attributes, start_time=started)
                spans.callback(_end, root, started)
                parent = set_span_in_context(root, parent)
            for finding in audit.findings:
                _span(tracer, parent, shared, finding, started, self._content)
                if self._logs:
                    self._logs.get_logger(SCOPE, __version__).emit(
                        event_name=_RESULT,
                        timestamp=time.time_ns(),
                        context=parent,
                        severity_number=SeverityNumber.INFO,
                        attributes=call | record | _result(finding, self._logged_content),
                    )


def context_of(traceparent: str | None) -> Context:
    return TraceContextTextMapPropagator().extract({"traceparent": traceparent or ""})


def _opened(open_provider: Callable[[], Provider | None], what: str) -> Provider | None:
    try:
        return open_provider()
    except (ValueError, OSError) as error:
        log.error("No %s will be exported: %s", what, error)
        return None


def _span(
    tracer: Tracer, parent: Context, shared: dict[str, Any], finding: Finding, started: int, content: bool
) -> None:
    result = _result(finding, content)
    span = tracer.start_span(
        f"evaluate {finding.detector}", parent, attributes=shared | result, start_time=started
    )
    for replay in finding.evidence.get("replays", ()):
        span.add_event("saidwhy.replay", _replay(replay, content), int(replay["started"] * 1e9))
    span.add_event(_RESULT, result)  # For back ends that take no log records.
    if "error.type" in result:
        span.set_status(StatusCode.ERROR)
    _end(span, started)


def _end(span: Span, started: int) -> None:
    span.end(max(time.time_ns(), started))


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
        "gen_ai.input.messages": orjson.dumps(asked).decode(),
        "gen_ai.output.messages": orjson.dumps([answered]).decode(),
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
