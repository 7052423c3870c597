"""OpenInference. Around a provider's client it keeps whole bodies; around a framework, numbered messages."""

from saidwhy.proxy.offline.forms.calls import FULLER_SOURCE, Origin, Rebuilt, text
from saidwhy.proxy.offline.forms.traces.genai import MESSAGES, chat_tool
from saidwhy.proxy.offline.forms.traces.span import COUNT_LIMIT, LENGTH_LIMIT, Span, numbered
from saidwhy.proxy.offline.forms.values import fields, first, is_cut
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.hosts import standard_name

_HIDDEN = "__REDACTED__"
_SWITCH = "unset the `OPENINFERENCE_HIDE_*` variables"


def wrote(span: Span) -> bool:
    if MESSAGES in span.attributes and not span.scope.startswith("openinference"):
        return False  # Phoenix adds these attributes to spans of the GenAI conventions.
    is_completion = any(name in span.attributes for name in ("llm.prompts", "llm.prompts.0.prompt.text"))
    has_turns = "llm.input_messages.0.message.role" in span.attributes
    return span.text("openinference.span.kind") == "LLM" and (has_turns or not is_completion)


def origin(span: Span) -> Origin:
    given = fields(span.attributes.get("llm.invocation_parameters"))
    reply = fields(span.attributes.get("output.value"))
    return Origin(
        "openinference",
        address=span.address,
        provider=span.text("llm.provider", "llm.system"),
        model=text(first(given, "model", "model_name")) or span.text("llm.model_name"),
        response_id=span.text("gen_ai.response.id") or (text(reply.get("id")) if _is_body(reply) else ""),
    )


def rewrite(span: Span) -> Rebuilt:
    known = origin(span)
    given = fields(span.attributes.get("llm.invocation_parameters"))
    rebuilt = Rebuilt({"model": known.model, "parameters": given}, dialect=standard_name(known.provider))
    request, reply = (fields(span.attributes.get(f"{side}.value")) for side in ("input", "output"))
    if "model" in request and first(request, "messages", "input"):
        rebuilt.line |= request
    else:
        _add_numbered_request(span, rebuilt)
    if _is_body(reply):
        rebuilt.line["response"] = reply
    else:
        _add_numbered_reply(span, rebuilt)
    if rebuilt.holds(f'"url": "{_HIDDEN}"'):
        mend = "raise `OPENINFERENCE_BASE64_IMAGE_MAX_LENGTH`, and unset `OPENINFERENCE_HIDE_INPUT_IMAGES`"
        rebuilt.lose("detail", "an image", mend)
    elif rebuilt.holds(_HIDDEN) or rebuilt.holds(_HIDDEN, "input"):
        rebuilt.lose("turns", "part of the messages", _SWITCH)
    if "llm.invocation_parameters" not in span.attributes and "model" not in request:
        rebuilt.lose("detail", "the request's parameters", _SWITCH)
    rebuilt.lose_text(_SWITCH, turns=False, reply=rebuilt.holds(_HIDDEN, "response"))
    return rebuilt


def _is_body(reply: Json) -> bool:
    """A framework's span may hold the model's own JSON there."""
    return "choices" in reply or reply.get("object") == "response" or reply.keys() >= {"role", "stop_reason"}


def _add_numbered_request(span: Span, rebuilt: Rebuilt) -> None:
    turns = [_turn(flat, rebuilt) for flat in numbered(span.under("llm.input_messages."))]
    rebuilt.line["messages"] = turns
    rebuilt.lose_text(COUNT_LIMIT if span.dropped else _SWITCH, turns=not turns, reply=False)
    if tools := [fields(tool.get("tool.json_schema")) for tool in numbered(span.under("llm.tools."))]:
        rebuilt.line["tools"] = [chat_tool(tool) for tool in tools if tool]
    if is_cut(span.attributes.get("input.value")) or not all(tools):
        rebuilt.lose("turns", "the end of a long attribute", LENGTH_LIMIT)
    if span.dropped and turns:
        rebuilt.lose("turns", "some attributes", COUNT_LIMIT)


def _add_numbered_reply(span: Span, rebuilt: Rebuilt) -> None:
    if not (replies := numbered(span.under("llm.output_messages."))):
        rebuilt.lose_text(_SWITCH, turns=False, reply=True)
        return
    rebuilt.answer(
        _turn(replies[0], rebuilt),
        span.text("llm.finish_reason"),
        id=span.text("gen_ai.response.id"),
        model="",
        input_tokens=span.number("llm.token_count.prompt"),
        output_tokens=span.number("llm.token_count.completion"),
    )


def _turn(flat: Json, rebuilt: Rebuilt) -> Json:
    parts = []
    for part in numbered(flat, "message.contents."):
        kind = part.get("message_content.type")
        if url := part.get("message_content.image.image.url"):
            parts.append({"type": "image_url", "image_url": {"url": url}})
        elif kind == "text":
            parts.append({"type": "text", "text": part.get("message_content.text", "")})
        elif kind not in ("reasoning", "tool_use"):
            rebuilt.lose("detail", "a part of a message", FULLER_SOURCE)
    calls = [
        {
            name: first(call, f"tool_call.function.{name}", f"tool_call.{name}")
            for name in ("id", "name", "arguments")
        }
        for call in numbered(flat, "message.tool_calls.")
    ]
    role = flat.get("message.role", "assistant")
    turn = {
        "role": "tool" if "message.tool_call_id" in flat else "assistant" if role == "model" else role,
        "content": parts or flat.get("message.content", None if calls else ""),
        "tool_call_id": flat.get("message.tool_call_id"),
    }
    return turn | ({"tool_calls": calls} if calls else {})
