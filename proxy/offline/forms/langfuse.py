"""Langfuse's observations, from its API, its pages or its scheduled export."""

from typing import Any

from saidwhy.proxy.offline.forms.calls import FULLER_SOURCE, Origin, Rebuilt, text
from saidwhy.proxy.offline.forms.values import decoded, fields, first
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.places import json_text

_OTHER_STEPS = ("SPAN", "EVENT", "AGENT", "TOOL", "CHAIN", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")
_INVENTED = {
    "max_tokens": "Infinity",
    "temperature": 1,
    "top_p": 1,
    "frequency_penalty": 0,
    "presence_penalty": 0,
    "service_tier": "default",
}
"""Langfuse records these where the request had none, and some models refuse them."""


def wrote(line: Json) -> bool:
    is_observation = line.get("type") in ("GENERATION", "generation", *_OTHER_STEPS)
    return is_observation and line.keys().isdisjoint(("messages", "response"))


def origin(line: Json) -> Origin | None:
    if line["type"] in _OTHER_STEPS:
        return None
    return Origin(
        "langfuse",
        service=text(at(fields(line.get("metadata")), "resourceAttributes", "service.name")),
        request_id=text(line.get("id")),
        trace_id=text(first(line, "traceId", "trace_id")),
        failed=line.get("level") == "ERROR" and not line.get("output"),
    )


def rewrite(line: Json) -> Rebuilt:
    if line.get("input") is None or (output := line.get("output")) is None:
        raise Unreadable("is a Langfuse generation without its `input` and `output`; export those fields too")
    given, metadata = fields(first(line, "modelParameters", "model_parameters")), fields(line.get("metadata"))
    rewritten = {
        "model": first(line, "model", "provided_model_name", "providedModelName"),
        "parameters": {
            name: value for name, value in given.items() if decoded(value) != decoded(_INVENTED.get(name))
        },
        "response_format": metadata.get("response_format"),
        "finish_reason": metadata.get("finish_reason"),
        "input": _with_tools(line["input"]),
        "response": output if isinstance(output, str) else json_text(output),  # Its API may have parsed it.
    }
    rebuilt = Rebuilt(rewritten)
    if rebuilt.holds("@@@langfuseMedia:", "input"):
        rebuilt.lose("detail", "an image or a file, which Langfuse keeps apart", FULLER_SOURCE)
    return rebuilt


def _with_tools(asked: Any) -> Any:
    """LangChain's callback appends the tools on offer to the messages."""
    if not isinstance(messages := decoded(asked), list):
        return asked
    tools = [message["content"] for message in messages if _is_tool(message)]
    return {"messages": [m for m in messages if not _is_tool(m)], "tools": tools} if tools else asked


def _is_tool(message: Any) -> bool:
    is_defined = at(message, "content", "function", "name") or at(message, "content", "input_schema")
    return bool(is_defined) and message.get("role") == "tool" and "tool_call_id" not in message
