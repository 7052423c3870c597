"""The library's input: chat messages as most clients write them."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from saidwhy.detectors.core.conversation import Conversation, Reply, Role, ToolCall, Turn
from saidwhy.detectors.core.edits import Drop, Edit, Insert, Prefill, Replace, splice
from saidwhy.detectors.core.form import Form, Tool
from saidwhy.detectors.core.spelling import folded
from saidwhy.detectors.reading.syntax.thinking import split_thinking

Message = Mapping[str, Any]
AnyReply = str | Message | BaseModel | Reply
Chat = Callable[[list[dict[str, Any]]], Awaitable[AnyReply]]
"""A model as a function: chat messages in, the reply's text or the assistant's message out."""

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
    "function": "tool",
}


def as_dict(message: Message | BaseModel) -> Message:
    """openai and litellm return a message as an object, which applications append to their history."""
    return message.model_dump(exclude_none=True) if isinstance(message, BaseModel) else message


def to_conversation(messages: Sequence[Message]) -> Conversation:
    if not messages:
        raise ValueError("messages is empty")
    for index, message in enumerate(messages):
        if not isinstance(message, Mapping) or _role(message) not in _ROLES:
            raise ValueError(f"messages[{index}] must be a dict whose role is one of {', '.join(_ROLES)}")
    return tuple(map(_turn, messages))


def _role(message: Message) -> str:
    return folded(str(message.get("role")))


def _turn(message: Message) -> Turn:
    turn = Turn(_ROLES[_role(message)], _text(message), _calls(message))
    if turn.role != "tool":
        return turn
    call_id, tool = message.get("tool_call_id"), message.get("name") or message.get("tool_name")
    return replace(turn, call_id=call_id or "", tool=tool or "", failed=marked_failed(message))


def marked_failed(result: Message) -> bool:
    """Anthropic's mark on a tool's result, or that of Bedrock, LangChain or OpenAI Responses."""
    return result.get("is_error") is True or result.get("status") in ("error", "failed")


def to_reply(reply: AnyReply) -> Reply:
    if isinstance(reply, Reply):
        return reply
    message = {"content": reply} if isinstance(reply, str) else as_dict(reply)
    if not isinstance(message, Mapping) or not message.keys() & {"content", "tool_calls", "refusal"}:
        raise TypeError("a reply must be text, a Reply, or a message such as response.choices[0].message")
    thought, text = split_thinking(_text(message))
    reasoning = message.get("reasoning_content") or message.get("reasoning") or thought
    return Reply(text, reasoning, _calls(message), finish="refusal" if message.get("refusal") else "stop")


def to_form(request: Mapping[str, Any]) -> Form:
    """From the other keys of a Chat request: `response_format`, `tools` and `tool_choice`."""
    shape, choice = request.get("response_format"), request.get("tool_choice")
    if isinstance(shape, type) and issubclass(shape, BaseModel):  # As litellm takes it.
        shape = {"json_schema": {"schema": shape.model_json_schema()}}
    functions = [_part(tool, "function") or _part(tool, "custom") for tool in request.get("tools") or ()]
    tools = [
        Tool(f["name"], f.get("description") or "", _part(f, "parameters")) for f in functions if "name" in f
    ]
    named = _part(choice, "function").get("name")
    return Form(
        _part(_part(shape, "json_schema"), "schema") or None,
        tuple(tool for tool in tools if named in (None, tool.name)),
        must_call=bool(named) or choice in ("required", "any"),
        other_tools=not all(functions) or bool(request.get("functions")),
    )


def _part(node: object, name: str) -> Mapping[str, Any]:
    part = node.get(name) if isinstance(node, Mapping) else None
    return part if isinstance(part, Mapping) else {}


def edited(messages: Sequence[Message], edits: Sequence[Edit]) -> list[dict[str, Any]]:
    """The messages of a replay. Images, tool call ids and unknown fields stay as they were."""
    messages = [{**message, "role": _role(message)} for message in messages]
    result: list[dict[str, Any]] = []
    for index in range(len(messages) + 1):
        inserts = [edit for edit in edits if isinstance(edit, Insert) and edit.before == index]
        result += [{"role": insert.role, "content": insert.text} for insert in inserts]
        if index < len(messages) and Drop(index) not in edits:
            own = [edit for edit in edits if isinstance(edit, Replace) and edit.turn == index]
            result.append(_rewritten(messages[index], own) if own else dict(messages[index]))
    return result + [{"role": "assistant", "content": e.text} for e in edits if isinstance(e, Prefill)]


def _rewritten(message: Message, replacements: list[Replace]) -> dict[str, Any]:
    text = splice(_text(message), replacements)
    if not isinstance(parts := message.get("content"), list):
        return {**message, "content": text}
    # The text parts become one, in the place of the first.
    first = next((index for index, part in enumerate(parts) if "text" in part), 0)
    after = [part for part in parts[first:] if "text" not in part]
    return {**message, "content": [*parts[:first], {"type": "text", "text": text}, *after]}


def _text(message: Message) -> str:
    content = message.get("content") or ""
    if isinstance(content, Mapping):  # A tool's result that was never serialised.
        return json.dumps(content, ensure_ascii=False, default=str)
    return content if isinstance(content, str) else "\n".join(p["text"] for p in content if "text" in p)


def _calls(message: Message) -> tuple[ToolCall, ...]:
    legacy = [{"function": message["function_call"]}] if message.get("function_call") else []
    return tuple(map(_call, message.get("tool_calls") or legacy))


def _call(call: Message) -> ToolCall:
    """Ollama gives the arguments as an object, and a custom tool has `input` in their place."""
    tool = call.get("function") or call["custom"]
    arguments = tool.get("arguments", tool.get("input", ""))
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return ToolCall(tool["name"], text, call.get("id") or "")
