"""The GenAI conventions' messages, which are lists of typed parts, as Chat's."""

from typing import Any

from saidwhy.proxy.offline.forms.calls import FULLER_SOURCE, Rebuilt
from saidwhy.proxy.offline.forms.values import first
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.places import json_text

_THOUGHTS = ("reasoning", "thinking")


def chat_turns(message: Json, rebuilt: Rebuilt) -> list[Json]:
    """Each tool result is a turn of its own, whatever role carried it."""
    if _is_chat(message):
        return [message]
    parts = message.get("parts") or []
    if not parts and message["role"] != "assistant":
        rebuilt.lose("turns", "a message's content", FULLER_SOURCE)
    results = [_result(part) for part in parts if part["type"] == "tool_call_response"]
    if results and len(results) == len(parts):
        return results
    turn = chat_turn(message, rebuilt)
    turn.pop("reasoning_content", None)  # Earlier thoughts cannot be sent back without their signatures.
    return [*results, turn]


def chat_turn(message: Json, rebuilt: Rebuilt) -> Json:
    if _is_chat(message):
        return message
    content: list[Json] = []
    calls, thoughts, refusals = [], [], []
    for part in message.get("parts") or []:
        match part:
            case {"type": "text", "content": str(said)} | {"type": "text", "text": str(said)}:
                content.append({"type": "text", "text": said})
            case {"type": "tool_call"}:
                calls.append(part)
            case {"type": kind} if kind in _THOUGHTS:
                thoughts.append(part.get("content") or "")
            case {"type": "refusal", "content": str(said)}:
                refusals.append(said)
            case {"type": "tool_call_response"}:
                pass
            case _ if url := _image(part):
                content.append({"type": "image_url", "image_url": {"url": url}})
            case {"type": str(kind)} if "tool" in kind:
                rebuilt.lose("turns", "the work of a tool that the provider ran", FULLER_SOURCE)
            case _:
                rebuilt.lose("detail", "an image, a file or another part of a message", FULLER_SOURCE)
    role = message.get("role") or "assistant"
    turn: Json = {"role": "assistant" if role == "model" else role, "content": _content(content, bool(calls))}
    beside = {
        "name": message.get("name"),
        "tool_calls": calls,
        "reasoning_content": "\n\n".join(thoughts),
        "refusal": "".join(refusals),
    }
    return turn | {name: value for name, value in beside.items() if value}


def _is_chat(message: Json) -> bool:
    """Instrumentation that is written by hand often records the request's own messages."""
    return "parts" not in message and bool(message.get("content") or message.get("tool_calls"))


def _content(parts: list[Any], has_calls: bool) -> Any:
    match parts:
        case [{"text": said}]:
            return said
        case []:
            return None if has_calls else ""
    return parts


def _result(part: Json) -> Json:
    result = first(part, "response", "result")
    said = result if isinstance(result, str) else json_text(result)
    return {"role": "tool", "tool_call_id": part.get("id"), "content": said}


def _image(part: Json) -> str | None:
    kind = str(first(part, "mime_type", "media_type"))
    match part:
        case {"type": "uri", "modality": "image", "uri": str(url)} | {"type": "image-url", "url": str(url)}:
            return url if url.startswith(("https://", "http://", "data:")) else None
        case {"type": "blob" | "binary", "content": str(data)} if data and kind.startswith("image/"):
            return data if data.startswith("data:") else f"data:{kind};base64,{data}"
    return None
