"""Amazon Bedrock Converse."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any
from urllib.parse import quote, unquote

from saidwhy.detectors.core.conversation import Finish
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.reader import Sheet
from saidwhy.detectors.library.messages import marked_failed
from saidwhy.proxy.providers.api import (
    Api,
    Request,
    above_thinking,
    has,
    is_only,
    remove,
    remove_premium,
    section,
)
from saidwhy.proxy.providers.apis.anthropic import claude_schema, clears_history
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at, declared
from saidwhy.proxy.providers.draft import Draft
from saidwhy.proxy.providers.places import (
    Place,
    Result,
    Text,
    block_text,
    data_text,
    listed,
    result_at,
    role_of,
    split_results,
    system_field,
    texts_at,
    tool_call,
)
from saidwhy.proxy.providers.style import Style
from saidwhy.proxy.providers.tools import switches_tools_on
from saidwhy.proxy.providers.usage import Usage, count, whole_number

_MODEL = re.compile(r"(?<=/model/)[^/?]+(?=/converse)")
_FINISHES: dict[str, Finish] = {
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "malformed_model_output": "length",
    "malformed_tool_use": "length",
    "guardrail_intervened": "refusal",
    "content_filtered": "refusal",
    "refusal": "refusal",
}


class BedrockConverse(Api):
    name = "bedrock-converse"
    path = re.compile(r"/model/[^/]+/converse(?:-stream)?$")
    provider = "aws.bedrock"
    accepts_blank_text = False

    def places(self, body: Json) -> Iterator[Place]:
        yield from system_field("system", texts_at(body, "system", _texts))
        for message in self.history(body):
            blocks = message["content"]
            uses = filter(None, (block.get("toolUse") for block in blocks))
            calls = [tool_call(use["name"], use.get("input"), use.get("toolUseId")) for use in uses]
            whole = Place(role_of(message), texts_at(message, "content", _texts), message, calls)
            if any(_is_signed(block.get("reasoningContent") or {}) for block in blocks):
                whole.signed = "history"
            yield from split_results(whole, blocks, _result, _texts)

    def is_inert(self, request: Request) -> bool:
        body, native = request.body, _native(request.body)
        own = all(is_only(tool, "toolSpec", "cachePoint") for tool in listed(at(body, "toolConfig", "tools")))
        added = any("toolAddition" in block for message in self.history(body) for block in message["content"])
        switched = has(native, "tools", "container") or switches_tools_on(native)
        return own and not (added or switched)

    def holds_state(self, request: Request) -> bool:
        return has(request.body, "promptVariables") or ":prompt/" in self.model(request)

    def shortens_history(self, body: Json) -> bool:
        return clears_history(_native(body))

    def form(self, body: Json) -> Form:
        choice = at(body, "toolConfig", "toolChoice")
        schema = at(body, "outputConfig", "textFormat", "structure", "jsonSchema", "schema")
        return declared(
            schema or claude_schema(_native(body)),
            [at(tool, "toolSpec") for tool in listed(at(body, "toolConfig", "tools"))],
            ["inputSchema", "json"],
            must_call=at(choice, "any") is not None or at(choice, "tool") is not None,
            only=[at(choice, "tool", "name")],
        )

    def output_limit(self, body: Json) -> int | None:
        return whole_number((body.get("inferenceConfig") or {}).get("maxTokens"))

    def model(self, request: Request) -> str:
        return unquote(_MODEL.findall(request.path)[0])

    def read(self, body: Json, draft: Draft) -> None:
        draft.note(None, None, body.get("usage"))
        for index, block in enumerate(body["output"]["message"]["content"]):
            _read_block(index, block, draft)
        draft.finish = _FINISHES.get(body.get("stopReason", ""), "stop")

    def read_event(self, event: Json, draft: Draft) -> None:
        match event:
            case {"contentBlockStart": {"contentBlockIndex": index, "start": block}}:
                _read_block(index, block, draft)
            case {"contentBlockDelta": {"contentBlockIndex": index, "delta": {"toolUse": use}}}:
                draft.add_piece(index, use.get("input", ""))
            case {"contentBlockDelta": {"delta": block}}:
                _read_block(0, block, draft)
            case {"messageStop": stop}:
                draft.finish, draft.ended = _FINISHES.get(stop.get("stopReason"), "stop"), True
            case {"metadata": metadata}:
                draft.note(None, None, metadata.get("usage"))

    def usage(self, counts: Json) -> Usage:
        read, written = count(counts, "cacheReadInputTokens"), count(counts, "cacheWriteInputTokens")
        details = listed(counts.get("cacheDetails"))
        long = sum(count(each, "inputTokens") for each in details if at(each, "ttl") == "1h")
        sent = count(counts, "inputTokens") + read + written
        return Usage(sent, count(counts, "outputTokens"), read, written, long)

    def reading(self, served: Request, sheet: Sheet, style: Style) -> Json:
        body: Json = {"messages": [self.message("user", sheet.material)]}
        if style.temperature:
            body["inferenceConfig"] = {"temperature": 0}
        if style.structured:
            structure = {"jsonSchema": {"name": sheet.task, "schema": json.dumps(sheet.schema)}}
            body["outputConfig"] = {"textFormat": {"type": "json_schema", "structure": structure}}
        # Converse has no setting for reasoning, and each maker has its own.
        if style.effort == "none" and "anthropic." in self.model(served):
            body["additionalModelRequestFields"] = {"thinking": {"type": "disabled"}}
        elif style.effort and "openai." in self.model(served):
            body["additionalModelRequestFields"] = {"reasoning_effort": style.effort}
        return body

    def prepare(self, request: Request, limit: int) -> None:
        request.path = request.path.replace("/converse-stream", "/converse", 1)
        body, native = request.body, _native(request.body)
        remove(native, "seed", "random_seed", "max_tokens", "max_completion_tokens")
        remove(body.get("guardrailConfig") or {}, "streamProcessingMode")
        remove_premium(body, "serviceTier", "performanceConfig")
        thinking = native.get("thinking") or native.get("reasoning_config")
        budget = thinking.get("budget_tokens") if isinstance(thinking, dict) else None
        limit = above_thinking(limit, budget, self.output_limit(body))
        section(body, "inferenceConfig")["maxTokens"] = limit
        # Roles must alternate, which an added or a dropped turn can upset.
        runs = [list(run) for _, run in groupby(body["messages"], key=role_of)]
        body["messages"] = [run[0] | {"content": [b for m in run for b in m["content"]]} for run in runs]

    def history(self, body: Json) -> list[Any]:
        stored_prompt = has(body, "promptVariables") and "messages" not in body
        return [] if stored_prompt else super().history(body)

    def message(self, role: str, text: str) -> Json:
        return {"role": role, "content": [{"text": text}]}

    def set_system(self, body: Json, text: str) -> None:
        body["system"] = [{"text": text}]

    def set_model(self, request: Request, model: str) -> None:
        request.path = _MODEL.sub(quote(model, safe=""), request.path, count=1)


API = BedrockConverse()


def _native(body: Json) -> Json:
    """Fields that Bedrock hands to the model unread."""
    return body.get("additionalModelRequestFields") or {}


def _is_signed(reasoning: Json) -> bool:
    return has(reasoning, "redactedContent") or has(reasoning.get("reasoningText") or {}, "signature")


def _texts(block: Json, blocks: list[Any]) -> list[Text]:
    match block:
        case {"json": _}:
            return [data_text(block, "json")]
        case {"guardContent": {"text": {"text": str()} as holder}}:
            return [Text(holder, "text", block, blocks)]
        case {"document": {"source": {"text": str()} as holder}}:
            return [Text(holder, "text", block, blocks)]
        case {"searchResult": result}:
            return texts_at(result, "content")
    return block_text(block, blocks)


def _result(block: Json) -> Result | None:
    if (result := block.get("toolResult")) is None:
        return None
    return result_at(result, "content", result.get("toolUseId"), read=_texts)


def _read_block(index: int, block: Json, draft: Draft) -> None:
    """A whole block, or the start or a delta of one."""
    match block:
        case {"text": text}:
            draft.text.append(text)
        case {"citationsContent": cited}:
            draft.text += [text.get() for text in texts_at(cited, "content")]
        case {"reasoningContent": {"reasoningText": {"text": text}} | {"text": text}}:
            draft.reasoning.append(text)
        case {"toolUse": {"type": "server_tool_use"} as use}:
            draft.add_run(use.get("name", ""), use.get("input"), use.get("toolUseId"), index)
        case {"toolResult": list(pieces)}:
            draft.add_result(pieces)
        case {"toolResult": result}:
            draft.add_result(result.get("content"), result.get("toolUseId"), failed=marked_failed(result))
        case {"toolUse": use}:
            draft.add_call(use["name"], use.get("input"), use.get("toolUseId"), index)
