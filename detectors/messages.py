"""The library's input: chat messages as most clients write them."""

from collections.abc import Mapping, Sequence
from typing import Any

from saidwhy.detectors.conversation import Conversation, Reply, Role, ToolCall, Turn, split_thinking
from saidwhy.detectors.edits import Drop, Edit, Insert, Prefill, Replace, splice

Message = Mapping[str, Any]

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "tool": "tool",
}


def to_conversation(messages: Sequence[Message]) -> Conversation:
    if not messages:
        raise ValueError("messages is empty")
    for index, message in enumerate(messages):
        if not isinstance(message, Mapping) or message.get("role") not in _ROLES:
            raise ValueError(f"messages[{index}] must be a dict whose role is one of {', '.join(_ROLES)}")
    return tuple(Turn(_ROLES[message["role"]], _text(message), _calls(message)) for message in messages)


def to_reply(reply: str | Message | Reply) -> Reply:
    if isinstance(reply, Reply):
        return reply
    message = {"content": reply} if isinstance(reply, str) else reply
    if not isinstance(message, Mapping) or not message.keys() & {"content", "tool_calls"}:
        raise TypeError("a reply must be text, a Reply, or a dict with content or tool_calls")
    thought, text = split_thinking(_text(message))
    reasoning = message.get("reasoning_content") or message.get("reasoning") or thought
    return Reply(text, reasoning, _calls(message), finish="refusal" if message.get("refusal") else "stop")


def edited(messages: Sequence[Message], edits: Sequence[Edit]) -> list[dict[str, Any]]:
    """The messages of a replay. Images, tool call ids and unknown fields stay as they were."""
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
    return content if isinstance(content, str) else "\n".join(p["text"] for p in content if "text" in p)


def _calls(message: Message) -> tuple[ToolCall, ...]:
    functions = [call["function"] for call in message.get("tool_calls") or ()]
    return tuple(ToolCall(function["name"], function["arguments"]) for function in functions)
