"""The spans and log records of an OTLP request, from protobuf or from JSON.

An attribute's value is converted only when it is asked for, so a span of no interest costs little.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

from google.protobuf.message import DecodeError
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from saidwhy.proxy.offline.forms.calls import text
from saidwhy.proxy.offline.forms.traces.genai_logs import CHOICE, ROLES
from saidwhy.proxy.offline.forms.traces.span import Span, ids
from saidwhy.proxy.offline.forms.values import fields
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json, expecting
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.places import listed

Signal = Literal["traces", "logs"]
Item = Span | Unreadable
"""A bad span is given in its place, so that the others are not lost."""

_JSON_KEYS = {
    "traces": ("resourceSpans", "scopeSpans", "spans"),
    "logs": ("resourceLogs", "scopeLogs", "logRecords"),
}
_ERROR = 2


class _Attributes(Mapping[str, Any]):
    def __init__(self, raw: dict[str, Any], convert: Callable[[Any], Any]) -> None:
        self._raw, self._convert = raw, convert

    def __getitem__(self, key: str) -> Any:
        return self._convert(self._raw[key])

    def get(self, key: str, default: Any = None) -> Any:
        return self._convert(self._raw[key]) if key in self._raw else default

    def __contains__(self, key: object) -> bool:
        return key in self._raw

    def __iter__(self) -> Iterator[str]:
        return iter(self._raw)

    def __len__(self) -> int:
        return len(self._raw)


def signal_of(document: Any) -> Signal | None:
    if isinstance(document, dict) and "resourceSpans" in document:
        return "traces"
    return "logs" if isinstance(document, dict) and "resourceLogs" in document else None


def from_protobuf(body: bytes, signal: Signal) -> Iterator[Item]:
    """Raises `Unreadable` if the whole is no such request."""
    try:
        if signal == "traces":
            groups = ExportTraceServiceRequest.FromString(body).resource_spans
            scopes: Any = ((one.resource, s.scope, s.spans) for one in groups for s in one.scope_spans)
        else:
            logs = ExportLogsServiceRequest.FromString(body).resource_logs
            scopes = ((one.resource, s.scope, s.log_records) for one in logs for s in one.scope_logs)
    except DecodeError:
        raise Unreadable(f"not OTLP {signal} in protobuf, or nested over 100 deep") from None
    for resource, scope, items in scopes:
        about = {"service": text(_proto_pairs(resource.attributes).get("service.name")), "scope": scope.name}
        for item in items:
            yield _tried(_proto_span if signal == "traces" else _proto_log, item, about)


def from_json(document: Any, signal: Signal) -> Iterator[Item]:
    """Raises `Unreadable` if the whole is no such request."""
    groups, scopes, items = _JSON_KEYS[signal]
    with expecting(f"OTLP {signal} in JSON"):
        for group in _list(document, groups):
            service = text(_json_pairs(at(group, "resource", "attributes")).get("service.name"))
            for scope in _list(group, scopes):
                about = {"service": service, "scope": text(at(scope, "scope", "name"))}
                for item in _list(scope, items):
                    yield _tried(_json_span if signal == "traces" else _json_log, item, about)


def count_in(document: Any) -> int:
    """The spans or log records of a request in JSON, without reading them. 0 for anything else."""
    nodes = [document]
    if not (signal := signal_of(document)):
        return 0
    for key in _JSON_KEYS[signal]:
        nodes = [child for node in nodes for child in listed(at(node, key))]
    return len(nodes)


def _tried(read: Callable[[Any, Json], Span], item: Any, about: Json) -> Item:
    try:
        with expecting("a span or a log record as OTLP writes one"):
            return read(item, about)
    except Unreadable as error:
        return error


def _log(trace_id: str, span_id: str, name: str, body: Callable[[], Any], **known: Any) -> Span:
    """Unlike a span, it need not belong to a trace."""
    name = name or text(known["attributes"].get("event.name"))
    events = ((name, fields(body())),) if name in ROLES or name == CHOICE else ()
    in_trace = events or (trace_id.strip("0") and span_id.strip("0"))
    failed = "error.type" in known["attributes"]
    return Span(
        *ids(trace_id, span_id) if in_trace else ("", ""), **known, failed=failed, events=events, is_log=True
    )


def _proto_span(span: Any, about: Json) -> Span:
    return Span(
        *ids(span.trace_id.hex(), span.span_id.hex()),
        attributes=_proto_pairs(span.attributes),
        began=span.start_time_unix_nano / 1e9,
        ended=span.end_time_unix_nano / 1e9,
        failed=span.status.code == _ERROR,
        dropped=bool(span.dropped_attributes_count),
        **about,
    )


def _proto_log(log: Any, about: Json) -> Span:
    return _log(
        log.trace_id.hex(),
        log.span_id.hex(),
        log.event_name,
        lambda: _proto_value(log.body),
        attributes=_proto_pairs(log.attributes),
        ended=(log.time_unix_nano or log.observed_time_unix_nano) / 1e9,
        **about,
    )


def _proto_pairs(pairs: Any) -> _Attributes:
    return _Attributes({pair.key: pair for pair in pairs}, lambda pair: _proto_value(pair.value))


def _proto_value(value: Any) -> Any:
    match kind := value.WhichOneof("value"):
        case "array_value":
            return [_proto_value(item) for item in value.array_value.values]
        case "kvlist_value":
            return dict(_proto_pairs(value.kvlist_value.values))
        case None | "bytes_value":
            return None
    return getattr(value, kind)


def _json_span(span: Json, about: Json) -> Span:
    return Span(
        *ids(text(span.get("traceId")), text(span.get("spanId"))),
        attributes=_json_pairs(span.get("attributes")),
        began=int(span.get("startTimeUnixNano") or 0) / 1e9,
        ended=int(span.get("endTimeUnixNano") or 0) / 1e9,
        failed=at(span, "status", "code") in (_ERROR, "STATUS_CODE_ERROR"),
        dropped=bool(span.get("droppedAttributesCount")),
        **about,
    )


def _json_log(log: Json, about: Json) -> Span:
    return _log(
        text(log.get("traceId")),
        text(log.get("spanId")),
        text(log.get("eventName")),
        lambda: _json_value(log.get("body")),
        attributes=_json_pairs(log.get("attributes")),
        ended=(int(log.get("timeUnixNano") or 0) or int(log.get("observedTimeUnixNano") or 0)) / 1e9,
        **about,
    )


def _json_pairs(pairs: Any) -> _Attributes:
    return _Attributes({text(pair["key"]): pair.get("value") for pair in pairs or ()}, _json_value)


def _json_value(value: Any) -> Any:
    match value:
        case {"stringValue": plain} | {"boolValue": plain}:
            return plain
        case {"intValue": number}:
            return int(number)
        case {"doubleValue": number}:
            return float(number)
        case {"arrayValue": array}:
            return [_json_value(item) for item in _list(array, "values")]
        case {"kvlistValue": pairs}:
            return dict(_json_pairs(pairs.get("values")))
    return None


def _list(node: Json, key: str) -> list[Any]:
    if not isinstance(found := node.get(key) or [], list):
        raise TypeError
    return found
