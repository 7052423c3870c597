"""Phoenix's spans, from its API or from the data frame that its client gives."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from saidwhy.proxy.offline.forms.calls import text
from saidwhy.proxy.offline.forms.traces.span import Span, ids
from saidwhy.proxy.offline.forms.values import fields, first
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at


def wrote(line: Json) -> bool:
    has_context = "context.span_id" in line or bool(at(line, "context", "span_id"))
    return ("span_kind" in line and has_context) or _is_like_otlp(line)


def span(line: Json) -> Span:
    return _from_otlp(line) if _is_like_otlp(line) else _from_own(line)


def _is_like_otlp(line: Json) -> bool:
    """As `spans/otlpv1` gives it: in snake case, with a null for each type that a value has not."""
    return line.keys() >= {"span_id", "trace_id", "end_time_unix_nano", "attributes"}


def _from_otlp(line: Json) -> Span:
    return Span(
        *ids(text(line["trace_id"]), text(line["span_id"])),
        attributes=dict(
            _flattened({pair["key"]: _plain(pair["value"]) for pair in line["attributes"] or ()})
        ),
        failed=at(line, "status", "code") == 2,
        ended=int(line["end_time_unix_nano"] or 0) / 1e9,
    )


def _plain(typed: Json) -> Any:
    if array := typed.get("array_value"):
        return [_plain(item) for item in array["values"]]
    return first(typed, *typed)


def _from_own(line: Json) -> Span:
    columns = {key.removeprefix("attributes."): line[key] for key in line if key.startswith("attributes.")}
    attributes = dict(_flattened(fields(line.get("attributes")) | columns))
    if line["span_kind"] != "UNKNOWN":  # Phoenix moves the attribute here.
        attributes.setdefault("openinference.span.kind", line["span_kind"])
    line = line | {f"context.{name}": value for name, value in fields(line.get("context")).items()}
    ended = first(line, "end_time") or 0
    return Span(
        *ids(text(line.get("context.trace_id")), text(line["context.span_id"])),
        attributes=attributes,
        failed=line.get("status_code") == "ERROR",
        ended=datetime.fromisoformat(ended).timestamp() if isinstance(ended, str) else ended / 1000,
    )


def _flattened(node: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Phoenix nests what was sent as `llm.input_messages.0.message.role`."""
    for key, value in node.items():
        name = prefix + key
        if isinstance(value, list) and name.startswith("llm.") and all(isinstance(v, dict) for v in value):
            value = {str(number): item for number, item in enumerate(value)}
        if isinstance(value, dict):
            yield from _flattened(value, f"{name}.")
        if value is not None and value == value:  # A data frame's gaps are null or NaN.
            yield name, value
