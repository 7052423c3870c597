"""OpenLLMetry: the GenAI conventions with some attributes of its own. Older releases number each message."""

from dataclasses import replace

from saidwhy.proxy.offline.forms.calls import Origin, Rebuilt
from saidwhy.proxy.offline.forms.traces import genai
from saidwhy.proxy.offline.forms.traces.span import LENGTH_LIMIT, Span, numbered
from saidwhy.proxy.offline.forms.values import decoded, fields
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at

_SWITCH = "unset `TRACELOOP_TRACE_CONTENT`"
_BASES = ("gen_ai.openai.api_base", "openai.api_base")
_SCHEMA = "gen_ai.request.structured_output_schema"
_SIGNS = (*_BASES, _SCHEMA, "gen_ai.is_streaming", "gen_ai.prompt.0.role")


def wrote(span: Span) -> bool:
    if "llm.request.type" in span.attributes:
        return span.text("llm.request.type") == "chat" or "gen_ai.prompt.0.role" in span.attributes
    return any(name in span.attributes for name in _SIGNS) and genai.wrote(span)


def origin(span: Span) -> Origin:
    return replace(genai.origin(span), source="openllmetry", address=span.text(*_BASES) or span.address)


def rewrite(span: Span) -> Rebuilt:
    rebuilt = genai.begin(span)
    line = rebuilt.line
    if turns := numbered(span.under("gen_ai.prompt.")):
        line["messages"] = [_turn(turn) for turn in turns]
        if replies := numbered(span.under("gen_ai.completion.")):
            genai.add_reply(span, rebuilt, _turn(replies[0]), replies[0].get("finish_reason"))
        rebuilt.lose_text(_SWITCH, turns=False, reply=not replies)
    else:
        genai.add_messages(span, rebuilt, _SWITCH)
    if functions := numbered(span.under("llm.request.functions.")):
        line["tools"] = [genai.chat_tool(function) for function in functions]
    if schema := fields(span.attributes.get(_SCHEMA)):
        whole = {"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}}
        line["response_format"] = schema if schema.get("type") in ("json_object", "text") else whole
    elif _SCHEMA in span.attributes:
        rebuilt.lose("detail", "the reply's schema", LENGTH_LIMIT)
    return genai.finish(span, rebuilt)


def _turn(flat: Json) -> Json:
    """A list of parts is kept as JSON text, like any text that a user wrote."""
    content = flat.get("content")
    match decoded(content):
        case [*parts] if parts and all(at(part, "type") in ("text", "image_url") for part in parts):
            content = parts
    turn = {
        "role": flat.get("role", "assistant"),
        "content": content,
        "tool_call_id": flat.get("tool_call_id"),
    }
    return turn | ({"tool_calls": calls} if (calls := numbered(flat, "tool_calls.")) else {})
