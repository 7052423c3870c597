"""Which API a request was written for, where the log does not say."""

from typing import Any

from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.places import listed

CHAT, MESSAGES = "/v1/chat/completions", "/v1/messages"
NO_PATH = f"needs the `path` of an API that saidwhy reads, such as {CHAT}"
RESPONSES_KEYS = ("instructions", "text", "max_output_tokens", "previous_response_id", "conversation")

_RESPONSES_PARTS = ("function_call", "function_call_output", "input_text", "output_text")


def likely_path(request: Json) -> str:
    """Never Gemini's or Bedrock's, which name the model."""
    if "messages" in request and request.keys().isdisjoint(("modelId", "inferenceConfig", "toolConfig")):
        return MESSAGES if is_for_anthropic(request) else CHAT
    if "input" in request:
        return "/v1/responses"
    raise Unreadable(NO_PATH)


def is_for_anthropic(request: Json) -> bool:
    """Whether it has parts that only that API takes, and none of Chat's tool results."""
    messages = listed(request["messages"])
    if any(at(message, "role") == "tool" for message in messages):
        return False
    has_tools = any(at(tool, "input_schema") for tool in listed(request.get("tools")))
    return "system" in request or has_tools or _has_part(messages, ("tool_use", "tool_result"))


def is_for_responses(line: Json, asked: Any) -> bool:
    """Whether the line or its turns have parts that only OpenAI Responses takes."""
    flat_tools = any(
        at(tool, "type") == "function" and at(tool, "name") for tool in listed(line.get("tools"))
    )
    has_keys = (
        flat_tools
        or line.get("instructions")
        or line.get("previous_response_id")
        or at(line, "text", "format")
        or line.get("max_output_tokens")
        or at(line, "response", "object") == "response"
    )
    return bool(has_keys and "messages" not in line) or _has_part(listed(asked), _RESPONSES_PARTS)


def _has_part(messages: list[Any], kinds: tuple[str, ...]) -> bool:
    parts = (part for message in messages for part in (message, *listed(at(message, "content"))))
    return any(at(part, "type") in kinds for part in parts)
