"""OpenTelemetry's GenAI conventions: messages in attributes, of a span or of one log record."""

from typing import Any

from saidwhy.proxy.offline.forms.calls import FULLER_SOURCE, Origin, Rebuilt
from saidwhy.proxy.offline.forms.traces.parts import chat_turn, chat_turns
from saidwhy.proxy.offline.forms.traces.span import COUNT_LIMIT, LENGTH_LIMIT, Span
from saidwhy.proxy.offline.forms.values import decoded, first
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.hosts import standard_name
from saidwhy.proxy.providers.places import listed

MESSAGES, REPLY = "gen_ai.input.messages", "gen_ai.output.messages"
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"

_SWITCH = f"set `{CAPTURE}=span_only` (`true` in older instrumentation, whose logs must then be exported too)"
_PARAMETERS = {"stop_sequences": "stop", "choice.count": "n"}


def wrote(span: Span) -> bool:
    operation = span.text("gen_ai.operation.name").lower()
    return operation in ("chat", "generate_content") if operation else MESSAGES in span.attributes


def origin(span: Span) -> Origin:
    return Origin(
        "genai",
        address=span.address,
        provider=span.text("gen_ai.provider.name", "gen_ai.system"),
        model=span.text("gen_ai.request.model", "gen_ai.response.model"),
        response_id=span.text("gen_ai.response.id"),
    )


def rewrite(span: Span) -> Rebuilt:
    rebuilt = begin(span)
    add_messages(span, rebuilt, _SWITCH)
    return finish(span, rebuilt)


def begin(span: Span) -> Rebuilt:
    """All of the request but its messages."""
    known = origin(span)
    given = {_PARAMETERS.get(name, name): value for name, value in span.under("gen_ai.request.").items()}
    rebuilt = Rebuilt({"model": known.model, "parameters": given}, dialect=standard_name(known.provider))
    if tools := _whole(span, "gen_ai.tool.definitions", rebuilt, "the tools"):
        rebuilt.line["tools"] = [chat_tool(tool) for tool in tools]
        if any(tool.keys() <= {"type", "name"} and tool.get("type") == "function" for tool in tools):
            rebuilt.lose("detail", "the tools' parameters", FULLER_SOURCE)
    return rebuilt


def add_messages(span: Span, rebuilt: Rebuilt, switch: str) -> None:
    """`switch` turns on the capture of content."""
    asked, answered = (decoded(span.attributes.get(name)) for name in (MESSAGES, REPLY))
    has_reply = _has_content(answered) and not _is_emptied(answered[0])

    def why(messages: Any) -> str:
        return LENGTH_LIMIT if messages and isinstance(messages, str) else switch

    rebuilt.lose_text(why(asked), turns=not _has_content(asked), reply=False)
    rebuilt.lose_text(why(answered), turns=False, reply=not has_reply)
    if _has_content(asked):
        system = _system(span, rebuilt)
        opening = [{"role": "system", "parts": system}] if system and asked[0].get("parts") != system else []
        rebuilt.line["messages"] = [turn for one in (*opening, *asked) for turn in chat_turns(one, rebuilt)]
    if has_reply:
        add_reply(span, rebuilt, chat_turn(answered[0], rebuilt), answered[0].get("finish_reason"))


def add_reply(span: Span, rebuilt: Rebuilt, message: Json, finish_reason: Any) -> None:
    reason = finish_reason or next(iter(listed(span.attributes.get("gen_ai.response.finish_reasons"))), None)
    rebuilt.answer(
        message,
        reason,
        id=span.text("gen_ai.response.id"),
        model=span.text("gen_ai.response.model"),
        input_tokens=span.number("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens"),
        output_tokens=span.number("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens"),
    )


def finish(span: Span, rebuilt: Rebuilt) -> Rebuilt:
    """Note what the span shows that the request had, and does not hold."""
    line = rebuilt.line
    wanted = span.text("gen_ai.openai.request.response_format", "gen_ai.output.type")
    if wanted == "json_object":
        line.setdefault("response_format", {"type": wanted})
    elif wanted in ("json", "json_schema") and "response_format" not in line:
        line["response_format"] = {"type": "json_schema"}
        rebuilt.lose("detail", "the reply's schema", FULLER_SOURCE)
    if not line.get("tools") and any(
        rebuilt.holds('"tool_calls": [', key) for key in ("messages", "response")
    ):
        rebuilt.lose("detail", "the tools", FULLER_SOURCE)
    if span.dropped:
        rebuilt.lose("turns", "some attributes", COUNT_LIMIT)
    return rebuilt


def chat_tool(tool: Json) -> Json:
    """One that the provider runs stays as it is, and so forbids a replay."""
    if spec := tool.get("toolSpec"):  # Bedrock's.
        tool = spec | {"parameters": at(spec, "inputSchema", "json")}
    if "function" in tool or tool.get("type", "function") not in ("function", "custom"):
        return tool
    function = {name: tool.get(name) for name in ("name", "description", "strict")}
    function["parameters"] = decoded(first(tool, "parameters", "input_schema", "parameters_json_schema"))
    return {
        "type": "function",
        "function": {name: value for name, value in function.items() if value is not None},
    }


def _has_content(messages: Any) -> bool:
    """With capture off, some libraries still send each part's type."""
    if not isinstance(messages, list) or not messages:
        return False
    return not any(part == {"type": "text"} for message in messages for part in listed(message.get("parts")))


def _is_emptied(reply: Json) -> bool:
    """Whether it holds nothing, though the model was not stopped."""
    was_stopped = reply.get("finish_reason") in ("length", "content_filter")
    return not (was_stopped or any(reply.get(key) for key in ("parts", "content", "tool_calls")))


def _system(span: Span, rebuilt: Rebuilt) -> Any:
    given = span.attributes.get("gen_ai.system_instructions")
    if given and isinstance(given, str) and not given.startswith("[{"):
        return [{"type": "text", "content": given}]
    return _whole(span, "gen_ai.system_instructions", rebuilt, "the system prompt")


def _whole(span: Span, name: str, rebuilt: Rebuilt, what: str) -> Any:
    if isinstance(value := decoded(span.attributes.get(name) or None), str):
        rebuilt.lose("turns", what, LENGTH_LIMIT)
        return None
    return value
