"""A logged reply: its text, a message, or the body of any provider."""

import re
from dataclasses import replace
from typing import Any

from saidwhy.proxy.offline.forms.turns import as_chat, tool_calls
from saidwhy.proxy.offline.forms.values import FAILED, decoded, fields, first, structure
from saidwhy.proxy.providers import Completion, Prompt, Unreadable, read_response, storable
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.places import json_text, listed

_CHAT_STREAM = re.compile(r'data: ?\{[^\n]*"choices"')
_OPENS_WRAPPER = re.compile(r'\{\s*(?:"role":\s*"assistant"|"id":\s*"(?:chatcmpl-|msg_|resp_))')
_SAID = {"content", "tool_calls", "function_call", "refusal"}
_BESIDE = {"type", "id", "reasoning", "reasoning_content", "finish_reason"}
_CHAT, _RESPONSES, _ANTHROPIC = "openai-chat", "openai-responses", "anthropic-messages"


def read_reply(prompt: Prompt, response: Any, line: Json) -> Completion:
    """`line` may hold parts of the reply beside its text."""
    if isinstance(response, str) and _CHAT_STREAM.match(response):
        return read_response(replace(prompt, api=_CHAT), storable(response).encode())
    is_wrapped = isinstance(response, str) and _OPENS_WRAPPER.match(response)
    value = structure(response, "response") if is_wrapped else decoded(response)
    if not _is_asked_for(value, prompt):
        if found := _body(value) or _body_around(value, line):
            return read_response(replace(prompt, api=found[0]), found[1])
        if _is_message(response):
            return read_response(replace(prompt, api=_CHAT), _chat_body(response, line))
        if at(response, "error"):
            raise Unreadable(FAILED)
        if isinstance(response, dict | list) and not prompt.body.get("response_format"):
            raise Unreadable("needs `response` to be the reply's text, a message, or a provider's body")
    text = response if isinstance(response, str | None) else json_text(response)
    return read_response(replace(prompt, api=_CHAT), _chat_body({"content": text}, line))


def _is_asked_for(value: Any, prompt: Prompt) -> bool:
    """Whether it has only keys of the request's schema, which makes it the model's own text."""
    wanted = fields(at(prompt.form.schema, "properties"))
    return isinstance(value, dict) and bool(value) and value.keys() <= wanted.keys()


def _is_message(value: Any) -> bool:
    """One without a role."""
    return isinstance(value, dict) and not _SAID.isdisjoint(value) and value.keys() <= _SAID | _BESIDE


def _body(value: Any) -> tuple[str, Json] | None:
    """The API and the body. Each shape is matched in depth, since a reply's own JSON may share a key."""
    match value:
        case {"choices": [{"message": dict()} | {"finish_reason": _}, *_]} | {"object": "chat.completion"}:
            return _CHAT, value
        case {"object": "response"} | {"output": [{"type": "message" | "reasoning" | "function_call"}, *_]}:
            return _RESPONSES, value
        case {"candidates": [{"content": {"parts": _}} | {"finishReason": _}, *_]} | {
            "promptFeedback": {"blockReason": _}
        }:
            return "gemini", value
        case {"output": {"message": {"role": "assistant"}}}:
            return "bedrock-converse", value
        case {"message": {"role": "assistant"}, "done": bool()}:
            return "ollama", value
    return None


def _body_around(value: Any, line: Json) -> tuple[str, Json] | None:
    """The same, where the log has only a part of the body."""
    match value:
        case {"message": {"role": "assistant"} as message}:
            return _body_around(message, line | value)
        case dict() | [_, *_] if all(map(_is_item, listed(value))):
            return _RESPONSES, {"output": listed(value)}
        case {"role": "model", "parts": list()}:
            return "gemini", {"candidates": [{"content": value}]}
        case {"role": "assistant", "content": list()} if _is_claudes(value):
            return _ANTHROPIC, value
        case {"role": "assistant"} if not value.keys().isdisjoint(_SAID):
            return _CHAT, _chat_body(value, line)
        case (
            {"type": "ai", "additional_kwargs": _}
            | {"type": "ai", "data": {"content": _}}
            | {"lc": 1, "kwargs": _}
        ):
            return _CHAT, _chat_body(value, line)
        case [{"role": "assistant"} as message]:
            return _body_around(message, line)
    return None


def _is_item(value: Any) -> bool:
    """Of the output of OpenAI Responses."""
    match value:
        case (
            {"type": "message", "content": [{"type": "output_text" | "refusal"}, *_]}
            | {"type": "reasoning", "summary": list()}
            | {"type": "function_call", "call_id": _}
        ):
            return True
    return False


def _is_claudes(message: Json) -> bool:
    blocks = [at(block, "type") for block in message["content"]]
    return message.get("type") == "message" or ("tool_use" in blocks and not message.get("tool_calls"))


def _chat_body(message: Json, line: Json) -> Json:
    reasoning = first(line, "reasoning_content", "reasoning")
    if not isinstance(reasoning, str | dict | None):  # An object is the request's.
        raise Unreadable("needs `reasoning` to be text")
    beside = {
        "reasoning": reasoning if isinstance(reasoning, str) else None,
        "tool_calls": tool_calls(line.get("tool_calls")),
    }
    finish = first(line | message, "finish_reason", "stop_reason")
    return {"choices": [{"message": beside | as_chat(message), "finish_reason": finish}]}
