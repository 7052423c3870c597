"""Logged messages, as Chat's."""

from typing import Any

from saidwhy.detectors.library.messages import marked_failed
from saidwhy.proxy.offline.forms.values import fields, first, structure
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.places import json_text, listed

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")
_LANGCHAIN_ROLES = {"human": "user", "ai": "assistant", "aimessagechunk": "assistant"}
_KEYS = (
    *("name", "tool_call_id", "function_call", "refusal", "audio", "annotations", "executed_tools", "prefix"),
    *("reasoning", "reasoning_content", "reasoning_details", "thinking_blocks"),
    *("cache_control", "extra_content"),
)


def turns(messages: Any) -> list[Json]:
    """No provider has vetted them, and one of another shape would be read as blank."""
    if not isinstance(messages, list) or not messages:
        raise Unreadable("needs `messages` to be a list of turns")
    found = [as_chat(fields(message)) for message in messages]
    for number, turn in enumerate(found, 1):
        if turn["role"] not in _ROLES:
            raise Unreadable(f"needs turn {number} to have a `role`, one of {', '.join(_ROLES)}")
        if turn["role"] != "assistant" and not isinstance(turn["content"], str | list):
            raise Unreadable(f"needs turn {number} to have its text in `content`")
    return found


def as_chat(message: Json) -> Json:
    """Without the log's own keys. LangChain's messages are taken too, however it serialised them."""
    inner = fields(first(message, "kwargs", "data")) if "content" not in message else {}
    message = fields((message | inner).get("additional_kwargs")) | _class_role(message) | (inner or message)
    role = str(first(message, "role", "type")).strip().lower()
    turn = {"role": _LANGCHAIN_ROLES.get(role, role), "content": _content(message.get("content"), role)}
    turn |= {key: message[key] for key in _KEYS if message.get(key) is not None}
    if turn["role"] == "tool" and marked_failed(message):
        turn["status"] = "error"
    if calls := tool_calls(message.get("tool_calls")):
        turn["tool_calls"] = calls
    return turn


def tool_calls(value: Any) -> list[Json]:
    return [_call(call) for call in listed(structure(value, "tool_calls") or None)]


def _class_role(message: Json) -> Json:
    """LangChain's JavaScript tells the role only by the name of the class, such as `HumanMessage`."""
    return {"type": message["id"][-1].partition("Message")[0]} if "lc" in message else {}


def _content(content: Any, role: str) -> Any:
    if isinstance(content, list):
        if role != "tool" or all(isinstance(part, dict) and "type" in part for part in content):
            return [{"type": "text", "text": part} if isinstance(part, str) else part for part in content]
    elif isinstance(content, str | None) or (role == "user" and isinstance(content, dict)):
        return content
    return json_text(content)  # The log parsed it.


def _call(call: Any) -> Json:
    if at(call, "custom", "name"):
        return dict(call)
    function = fields(at(call, "function")) or fields(call)
    if not isinstance(function.get("name"), str):
        raise Unreadable("needs each of `tool_calls` to have a `name`")
    arguments = first(function, "arguments", "args", "input")
    text = arguments if isinstance(arguments, str) else json_text(arguments or {})
    kept = {key: call[key] for key in ("id", "extra_content") if at(call, key)}
    return kept | {"type": "function", "function": {"name": function["name"], "arguments": text}}
