"""A request that was rebuilt as Chat, in the API of the provider that it was really made to."""

from collections.abc import Callable
from itertools import groupby
from urllib.parse import quote

from saidwhy.proxy.offline.forms.apis import MESSAGES
from saidwhy.proxy.offline.forms.values import fields, first
from saidwhy.proxy.providers import Prompt, read_request
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.places import json_text, listed

_SYSTEM = ("system", "developer")
_USUAL_LIMIT = 4096
"""Anthropic wants one. A replay sets its own."""


def in_dialect(prompt: Prompt, provider: str) -> Prompt:
    rewrite = _DIALECTS.get(provider) if prompt.api == "openai-chat" else None
    return read_request(*rewrite(prompt.body)) if rewrite else prompt


def _anthropic(body: Json) -> tuple[str, Json]:
    def blocks(turn: Json) -> list[Json]:
        if turn["role"] == "tool":
            return [
                {"type": "tool_result", "tool_use_id": turn.get("tool_call_id"), "content": turn["content"]}
            ]
        uses = [
            {"type": "tool_use", "id": id, "name": name, "input": given} for id, name, given in _calls(turn)
        ]
        return [*map(_anthropic_part, _parts(turn)), *uses]

    system, messages = _alternating(body, blocks)
    schema = at(body, "response_format", "json_schema", "schema")
    return MESSAGES, _present(
        **{name: body.get(name) for name in ("model", "temperature", "top_p", "top_k", "thinking")},
        system=system,
        messages=messages,
        max_tokens=first(body, "max_tokens", "max_completion_tokens") or _USUAL_LIMIT,
        stop_sequences=listed(first(body, "stop", "stop_sequences")),
        tools=[_tool(tool, "input_schema", lambda schema: schema) for tool in listed(body.get("tools"))],
        tool_choice={"type": "any"} if body.get("tool_choice") == "required" else None,
        output_config={"format": {"type": "json_schema", "schema": schema}}
        if schema
        else body.get("output_config"),
    )


def _anthropic_part(part: Json) -> Json:
    if not (url := at(part, "image_url", "url")):
        return part
    kind, inline, data = url.removeprefix("data:").partition(";base64,")
    source = {"type": "base64", "media_type": kind, "data": data} if inline else {"type": "url", "url": url}
    return {"type": "image", "source": source}


def _converse(body: Json) -> tuple[str, Json]:
    def blocks(turn: Json) -> list[Json]:
        said = [*map(_converse_part, _parts(turn))]
        if turn["role"] == "tool":
            return [{"toolResult": {"toolUseId": turn.get("tool_call_id"), "content": said}}]
        return said + [
            {"toolUse": {"toolUseId": id, "name": name, "input": given}} for id, name, given in _calls(turn)
        ]

    system, messages = _alternating(body, blocks)
    tools = [
        _tool(tool, "inputSchema", lambda schema: {"json": schema}) for tool in listed(body.get("tools"))
    ]
    schema = at(body, "response_format", "json_schema", "schema")
    structure = {"jsonSchema": {"name": "reply", "schema": json_text(schema)}}
    return f"/model/{quote(body.get('model') or '-', safe='')}/converse", _present(
        system=system,
        messages=messages,
        inferenceConfig=_present(
            maxTokens=body.get("max_tokens"),
            temperature=body.get("temperature"),
            topP=body.get("top_p"),
            stopSequences=listed(body.get("stop")),
        ),
        toolConfig=_present(
            tools=[{"toolSpec": tool} for tool in tools],
            toolChoice={"any": {}} if body.get("tool_choice") == "required" else None,
        ),
        outputConfig=schema and {"textFormat": {"type": "json_schema", "structure": structure}},
    )


def _converse_part(part: Json) -> Json:
    match _anthropic_part(part):
        case {"type": "text", "text": said}:
            return {"text": said}
        case {"source": {"media_type": kind, "data": data}}:
            return {"image": {"format": kind.removeprefix("image/"), "source": {"bytes": data}}}
    return part


def _alternating(body: Json, blocks: Callable[[Json], list[Json]]) -> tuple[list[Json], list[Json]]:
    """The system's blocks, and the other turns, with tool results inside the user's."""
    system = [block for turn in body["messages"] if turn["role"] in _SYSTEM for block in blocks(turn)]
    others = (turn for turn in body["messages"] if turn["role"] not in _SYSTEM)
    runs = groupby(others, lambda turn: "assistant" if turn["role"] == "assistant" else "user")
    return system, [
        {"role": role, "content": [b for turn in run for b in blocks(turn)]} for role, run in runs
    ]


def _parts(turn: Json) -> list[Json]:
    content = turn["content"]
    return (
        [{"type": "text", "text": content}]
        if content and isinstance(content, str)
        else listed(content or None)
    )


def _calls(turn: Json) -> list[tuple[str, str, Json]]:
    return [
        (call.get("id"), call["function"]["name"], fields(call["function"]["arguments"]))
        for call in listed(turn.get("tool_calls"))
    ]


def _tool(tool: Json, schema_key: str, wrap: Callable[[Json], Json]) -> Json:
    if not (function := tool.get("function")):
        return tool
    schema = wrap(function.get("parameters") or {"type": "object"})
    return _present(name=function["name"], description=function.get("description"), **{schema_key: schema})


def _present(**values: object) -> Json:
    return {name: value for name, value in values.items() if value not in (None, [], {})}


def _gemini(body: Json) -> tuple[str, Json]:
    return "/v1beta/openai/chat/completions", body


_DIALECTS = {"anthropic": _anthropic, "aws.bedrock": _converse, "gcp.gemini": _gemini}
