"""Anthropic Messages."""

import re
from collections.abc import Iterator
from typing import Any, ClassVar

from saidwhy.detectors.core.conversation import Finish, ProviderCall
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.reader import Sheet
from saidwhy.proxy.providers.api import (
    Api,
    Request,
    above_thinking,
    carried,
    has,
    is_jwt,
    remove,
    remove_premium,
    section,
)
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at, declared
from saidwhy.proxy.providers.draft import Draft
from saidwhy.proxy.providers.places import (
    Place,
    Result,
    Text,
    block_text,
    listed,
    result_at,
    role_of,
    split_results,
    system_field,
    texts_at,
    tool_call,
)
from saidwhy.proxy.providers.style import Style
from saidwhy.proxy.providers.tools import is_function, switches_tools_on
from saidwhy.proxy.providers.usage import Usage, count, whole_number

_FINISHES: dict[str, Finish] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "pause_turn": "length",
    "server_timeout": "length",
    "compaction": "length",
    "schema_enforcement_failed": "length",
    "refusal": "refusal",
}
_API_KEY, _OAUTH_TOKEN, _OAUTH_BETA = "sk-ant-api", "sk-ant-oat", "oauth-2025-04-20"
_MOST_UNSTREAMED = 21_333
"""A longer reply may pass the ten minutes that Anthropic allows a call which is not streamed."""


class AnthropicMessages(Api):
    name = "anthropic-messages"
    # A bare `/messages` suffix would also match OpenAI's threads, where a POST changes the thread.
    path = re.compile(r"(?:^|/v1)/messages/?$")
    provider = "anthropic"
    accepts_blank_text = False
    headers: ClassVar = {"anthropic-version": "2023-06-01"}

    def places(self, body: Json) -> Iterator[Place]:
        yield from system_field("system", texts_at(body, "system"))
        for message in self.history(body):
            blocks = _blocks(message)
            uses = (block for block in blocks if block.get("type") == "tool_use")
            calls = [tool_call(use["name"], use.get("input"), use.get("id")) for use in uses]
            whole = Place(role_of(message), texts_at(message, "content", _texts), message, calls)
            whole.provider_calls = _provider_calls(blocks)
            if any(b.get("signature") or b.get("type") == "redacted_thinking" for b in blocks):
                whole.signed = "history"
            yield from split_results(whole, blocks, _result, _texts)

    def is_inert(self, request: Request) -> bool:
        body = request.body
        blocks = (block for message in body["messages"] for block in _blocks(message))
        added = any(block.get("type") == "tool_addition" or has(block, "tool_changes") for block in blocks)
        own = all(map(is_function, listed(body.get("tools"))))
        return own and not (added or has(body, "container") or switches_tools_on(body))

    def holds_state(self, request: Request) -> bool:
        body = request.body
        return has(body.get("resumption") or {}, "token") or has(body, "thread", "compaction")

    def shortens_history(self, body: Json) -> bool:
        blocks = (block for message in body["messages"] for block in _blocks(message))
        return clears_history(body) or any(block.get("type") == "compaction" for block in blocks)

    def form(self, body: Json) -> Form:
        return declared(
            claude_schema(body),
            listed(body.get("tools")),
            ["input_schema"],
            must_call=at(body, "tool_choice", "type") in ("any", "tool"),
            only=[at(body, "tool_choice", "name")],
        )

    def output_limit(self, body: Json) -> int | None:
        return whole_number(body.get("max_tokens"))

    def read(self, body: Json, draft: Draft) -> None:
        draft.note(body.get("id"), body.get("model"), body.get("usage"))
        for index, block in enumerate(body["content"]):
            _read_block(index, block, draft)
        draft.finish = _FINISHES.get(body.get("stop_reason", ""), "stop")

    def read_event(self, event: Json, draft: Draft) -> None:
        match event.get("type"):
            case "message_start":
                self.read({"content": []} | event["message"], draft)
            case "content_block_start":
                _read_block(event["index"], event["content_block"], draft)
            case "content_block_delta":
                _read_block(event["index"], event["delta"], draft)
            case "message_delta":
                draft.note(None, None, event.get("usage"))
                draft.finish = _FINISHES.get(event["delta"].get("stop_reason"), draft.finish)
            case "message_stop":
                draft.ended = True

    def usage(self, counts: Json) -> Usage:
        # The counts leave out a compaction, which is listed as a step of its own.
        steps = [counts, *(s for s in listed(counts.get("iterations")) if s.get("type") == "compaction")]

        def total(name: str) -> int:
            return sum(count(step, name) for step in steps)

        read, written = total("cache_read_input_tokens"), total("cache_creation_input_tokens")
        long = total("cache_creation.ephemeral_1h_input_tokens")
        return Usage(total("input_tokens") + read + written, total("output_tokens"), read, written, long)

    def reading(self, served: Request, sheet: Sheet, style: Style) -> Json:
        body = carried(served.body, "model", "provider", "inference_geo")  # Where the text may go.
        body["messages"] = [self.message("user", sheet.material)]
        if style.temperature:
            body["temperature"] = 0
        if style.structured:
            section(body, "output_config")["format"] = {"type": "json_schema", "schema": sheet.schema}
        if style.effort == "none":
            body["thinking"] = {"type": "disabled"}
        elif style.effort:
            section(body, "output_config")["effort"] = "low"
        return body

    def prepare(self, request: Request, limit: int) -> None:
        body = request.body
        # A fallback is another model, with an output limit of its own.
        remove(body, "stream", "fallbacks", "fallback_credit_token", "resumption", "diagnostics")
        remove(body, "billing_policy")  # It can send the bill to the app's own customer.
        remove_premium(body, "speed", "service_tier")
        if request.provider == "anthropic" or body.get("service_tier") == "auto":
            body["service_tier"] = "standard_only"  # Priority capacity is for live traffic.
        budget = (body.get("thinking") or {}).get("budget_tokens")
        body["max_tokens"] = above_thinking(limit, budget, self.output_limit(body))
        if body["max_tokens"] > _MOST_UNSTREAMED:
            body["stream"] = True

    def set_system(self, body: Json, text: str) -> None:
        body["system"] = text

    def key_header(self, path: str, key: str) -> tuple[str, str]:
        is_token = key.startswith(_OAUTH_TOKEN) or is_jwt(key)
        return super().key_header(path, key) if is_token else ("x-api-key", key)

    def headers_for(self, key: str, public: dict[str, str]) -> dict[str, str]:
        headers = dict(public)
        betas = [beta for beta in map(str.strip, headers.pop("anthropic-beta", "").split(",")) if beta]
        betas = [beta for beta in betas if beta != _OAUTH_BETA] + [_OAUTH_BETA] * key.startswith(_OAUTH_TOKEN)
        if key.startswith(_API_KEY):  # It may have a workspace of its own, and then refuses any other.
            remove(headers, "anthropic-workspace-id")
        return headers | ({"anthropic-beta": ",".join(betas)} if betas else {})


API = AnthropicMessages()


def claude_schema(body: Json) -> Any:
    return at(body, "output_config", "format", "schema") or at(body, "output_format", "schema")


def clears_history(body: Json) -> bool:
    edits = listed(at(body, "context_management", "edits"))
    return any(not str(at(edit, "type")).startswith("clear_thinking") for edit in edits)


def _blocks(message: Json) -> list[Any]:
    return message["content"] if isinstance(message.get("content"), list) else []


def _texts(block: Json, blocks: list[Any]) -> list[Text]:
    """Documents and search results are read too: retrieved text is a common place for a cue."""
    if block.get("type") == "search_result":
        return texts_at(block, "content")
    if block.get("type") == "document":
        source = block["source"]
        if source.get("type") == "text":
            return [Text(source, "data", block, blocks)]
        return texts_at(source, "content")
    return block_text(block, blocks)


def _result(block: Json) -> Result | None:
    if block.get("type") != "tool_result":
        return None
    return result_at(block, "content", block.get("tool_use_id"), read=_texts)


def _provider_calls(blocks: list[Any]) -> tuple[ProviderCall, ...]:
    draft = Draft()
    for index, block in enumerate(blocks):
        _read_block(index, block, draft)
    return draft.provider_calls


def _legible(node: Any) -> Any:
    """A server tool's result, without what only the provider can read."""
    if isinstance(node, list):
        return [_legible(item) for item in node]
    if not isinstance(node, dict):
        return node
    hidden = ("data",) if node.get("type") == "base64" else ("encrypted_content", "encrypted_stdout")
    return {name: _legible(value) for name, value in node.items() if name not in hidden}


def _read_block(index: int, block: Json, draft: Draft) -> None:
    """A whole block, or a delta of one."""
    match block.get("type"):
        case "text" | "text_delta":
            draft.text.append(block.get("text", ""))
        case "thinking" | "thinking_delta":
            draft.reasoning.append(block.get("thinking", ""))
            draft.summarised = True
        case "tool_use":
            draft.add_call(block["name"], block.get("input"), block.get("id"), index)
        case "server_tool_use" | "mcp_tool_use":
            draft.add_run(block.get("name", ""), block.get("input"), block.get("id"), index)
        case str(kind) if kind.endswith("_tool_result"):
            content = block.get("content")
            failed = block.get("is_error") is True or str(at(content, "type")).endswith("_error")
            draft.add_result(_legible(content), block.get("tool_use_id"), failed=failed)
        case "input_json_delta":
            draft.add_piece(index, block["partial_json"])
