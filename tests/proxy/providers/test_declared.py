"""A request's schema, tools and tool choice, on every API."""

import random
from copy import deepcopy
from dataclasses import replace

import pytest

from saidwhy.detectors.core.form import Form, Tool
from saidwhy.proxy.providers.apis import APIS
from saidwhy.proxy.providers.prompts import read_request

SCHEMA = {"type": "object", "properties": {"type": {"type": "string", "enum": ["KEEP", "drop"]}}}
UPPER = {"type": "OBJECT", "properties": {"type": {"type": "STRING", "enum": ["KEEP", "drop"]}}}
AS_TEXT = '{"type": "object", "properties": {"type": {"type": "string", "enum": ["KEEP", "drop"]}}}'
FILE, ASK = Tool("file", "Files it.", SCHEMA), Tool("ask", "Asks back.", SCHEMA)
SHAPED, OFFERED = Form(SCHEMA), Form(tools=(FILE, ASK))
ANY, NAMED = Form(tools=(FILE, ASK), must_call=True), Form(tools=(ASK,), must_call=True)

MESSAGES = {"messages": [{"role": "user", "content": [{"type": "text", "text": "Keep it?"}]}]}
REQUESTS = {
    "chat": ("/v1/chat/completions", MESSAGES),
    "responses": ("/v1/responses", {"input": "Keep it?"}),
    "anthropic": ("/v1/messages", MESSAGES),
    "gemini": ("/v1beta/models/m:generateContent", {"contents": [{"parts": [{"text": "Keep it?"}]}]}),
    "ollama": ("/api/chat", MESSAGES),
    "bedrock": ("/model/m/converse", MESSAGES),
}


def functions(**parameters):
    return [{"name": tool.name, "description": tool.description, **parameters} for tool in (FILE, ASK)]


def read(api, fields):
    path, body = REQUESTS[api]
    return read_request(path, body | fields)


PLAIN = functions(parameters=SCHEMA)
CHAT = {"tools": [{"type": "function", "function": function} for function in PLAIN]}
CHOSEN = {"type": "function", "function": {"name": "ask"}}
FLAT = {"tools": functions(type="function", parameters=SCHEMA)}
CLAUDE = {"tools": functions(input_schema=SCHEMA)}
GOOGLE = {"tools": [{"functionDeclarations": functions(parameters=UPPER)}]}
AMAZON = {"tools": [*({"toolSpec": f} for f in functions(inputSchema={"json": SCHEMA})), {"cachePoint": {}}]}
CASES = [
    ("chat", {"response_format": {"type": "json_schema", "json_schema": {"schema": SCHEMA}}}, SHAPED),
    ("chat", {"response_format": {"type": "json_object", "schema": SCHEMA}}, SHAPED),
    ("chat", {"response_format": {"type": "json_object"}}, Form()),
    ("chat", {"guided_json": AS_TEXT}, SHAPED),
    ("chat", {"structured_outputs": {"json": SCHEMA}}, SHAPED),
    ("chat", {"guided_choice": ["keep", "drop"]}, Form({"type": "string", "enum": ["keep", "drop"]})),
    ("chat", CHAT | {"tool_choice": "auto"}, OFFERED),
    ("chat", CHAT | {"tool_choice": "required"}, ANY),
    ("chat", CHAT | {"tool_choice": CHOSEN}, NAMED),
    ("chat", CHAT | {"tool_choice": {"allowed_tools": {"mode": "required", "tools": [CHOSEN]}}}, NAMED),
    ("chat", {"functions": PLAIN, "function_call": "auto"}, OFFERED),
    ("chat", {"functions": PLAIN, "function_call": {"name": "ask"}}, NAMED),
    ("responses", {"text": {"format": {"type": "json_schema", "schema": SCHEMA}}}, SHAPED),
    (
        "responses",
        {"tools": [{"type": "web_search"}, {"type": "namespace", "name": "n", **FLAT}]},
        replace(OFFERED, other_tools=True),
    ),
    ("responses", FLAT | {"tool_choice": "required"}, ANY),
    ("responses", FLAT | {"tool_choice": {"type": "function", "name": "ask"}}, NAMED),
    ("responses", FLAT | {"tool_choice": {"mode": "auto", "tools": [{"name": "ask"}]}}, Form(tools=(ASK,))),
    ("anthropic", {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}}, SHAPED),
    ("anthropic", {"output_format": {"type": "json_schema", "schema": SCHEMA}}, SHAPED),
    ("anthropic", CLAUDE | {"tool_choice": {"type": "auto"}}, OFFERED),
    ("anthropic", CLAUDE | {"tool_choice": {"type": "any"}}, ANY),
    ("anthropic", CLAUDE | {"tool_choice": {"type": "tool", "name": "ask"}}, NAMED),
    ("gemini", {"generationConfig": {"responseSchema": UPPER}}, SHAPED),
    ("gemini", {"generation_config": {"response_json_schema": SCHEMA}}, SHAPED),
    ("gemini", {"tools": {"function_declarations": functions(parameters_json_schema=SCHEMA)}}, OFFERED),
    ("gemini", GOOGLE | {"toolConfig": {"functionCallingConfig": {"mode": "ANY"}}}, ANY),
    (
        "gemini",
        GOOGLE | {"tool_config": {"function_calling_config": {"mode": 2, "allowed_function_names": ["ask"]}}},
        NAMED,
    ),
    ("ollama", {"format": SCHEMA}, SHAPED),
    ("ollama", {"format": "json"}, Form()),
    ("ollama", CHAT, OFFERED),
    ("bedrock", {"outputConfig": {"textFormat": {"structure": {"jsonSchema": {"schema": AS_TEXT}}}}}, SHAPED),
    ("bedrock", {"additionalModelRequestFields": {"output_config": {"format": {"schema": SCHEMA}}}}, SHAPED),
    ("bedrock", {"toolConfig": AMAZON | {"toolChoice": {"auto": {}}}}, OFFERED),
    ("bedrock", {"toolConfig": AMAZON | {"toolChoice": {"any": {}}}}, ANY),
    ("bedrock", {"toolConfig": AMAZON | {"toolChoice": {"tool": {"name": "ask"}}}}, NAMED),
]


@pytest.mark.parametrize(("api", "fields", "form"), CASES)
def test_the_form_is_read_and_the_request_is_left_as_it_was(api, fields, form):
    before = deepcopy(fields)
    assert read(api, fields).form == form
    assert fields == before


def test_googles_schema_becomes_json_schema_at_every_depth():
    given = {
        "type_": 6,
        "properties": {"is_ok": {"any_of": [{"ref": "#/defs/ok_list"}, {"$ref": "#/$defs/ok_list"}]}},
        "defs": {"ok_list": {"type": "ARRAY", "max_items": 2, "items": {"type": "BOOLEAN", "enum": None}}},
    }
    assert read("gemini", {"generationConfig": {"response_schema": given}}).form.schema == {
        "type": "object",
        "properties": {"is_ok": {"anyOf": [{"$ref": "#/$defs/ok_list"}] * 2}},
        "$defs": {"ok_list": {"type": "array", "maxItems": 2, "items": {"type": "boolean"}}},
    }


def test_half_a_surrogate_pair_never_reaches_an_answer():
    assert read("chat", {"guided_choice": ["a\ud83d"]}).form.schema["enum"] == ["a\ufffd"]


def damaged(node, draw):
    if draw.random() < 0.2:
        return draw.choice([None, 7, True, "", "{", "[]", [], [[]], {}, {"name": {}}])
    if isinstance(node, dict):
        return {key: damaged(value, draw) for key, value in node.items()}
    return [damaged(value, draw) for value in node] if isinstance(node, list) else node


def test_a_malformed_declaration_still_gives_a_form():
    draw = random.Random(0)
    for api, fields, _ in CASES * 30:
        body = {key: damaged(value, draw) for key, value in fields.items()}
        form = APIS[read(api, {}).api].form(body)
        assert form.schema is None or isinstance(form.schema, dict)
        assert all(isinstance(tool.name, str) and isinstance(tool.parameters, dict) for tool in form.tools)
