"""One exchange, as applications and other tools log it."""

import json
import random

import pytest

from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.proxy.offline.files import BadEntry, Entry
from saidwhy.proxy.offline.forms import exchanges

SYSTEM, USER = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Is the lift safe?"}
ASKED = [SYSTEM, USER]
MESSAGE = {"role": "assistant", "content": "No."}
BODY = {"choices": [{"message": MESSAGE, "finish_reason": "stop"}]}
CLAUDES = {"type": "message", "role": "assistant", "content": [{"type": "text", "text": "No."}]}
ITEM = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "No."}]}
SCHEMA = {"type": "object", "properties": {"role": {"type": "string"}, "content": {"type": "string"}}}
FORMAT = {"type": "json_schema", "json_schema": {"name": "turn", "schema": SCHEMA}}
TOOLS = [{"type": "function", "function": {"name": "close", "parameters": {"type": "object"}}}]
CALL = {"id": "c1", "type": "function", "function": {"name": "close", "arguments": '{"lift": 2}'}}
CALLED = (ToolCall("close", '{"lift": 2}'),)
REQUEST = {"model": "m", "messages": ASKED, "temperature": 0.5, "tools": TOOLS}


def read(*lines):
    found = exchanges(Entry("here", json.loads(json.dumps(line))) for line in lines)
    return [each.cause if isinstance(each, BadEntry) else each[1] for each in found]


def one(line):
    [exchange] = read(line)
    return exchange


def langchain(kind, content, **more):
    path = ["langchain", "schema", "messages", f"{kind}Message"]
    return {"lc": 1, "type": "constructor", "id": path, "kwargs": {"content": content, **more}}


def test_the_requests_keys_are_kept_and_the_logs_own_are_not():
    request = REQUEST | {"response_format": FORMAT, "top_k": 5, "stop": "7", "reasoning": {"effort": "low"}}
    own = {
        "id": 1,
        "tags": ["a"],
        "metadata": {"x": 1},
        "provider": "acme",
        "stream": "stdout",
        "top_p": None,
    }
    messages = [SYSTEM, USER | {"sent_at": "noon"}]
    exchange = one(
        request | own | {"messages": messages, "response": "No.", "extra_body": {"house_style": 2}}
    )
    assert exchange.prompt.body == request | {"house_style": 2}
    assert exchange.prompt.form.schema == SCHEMA


def test_a_data_frames_gaps_and_floats_are_not_sent():
    line = {"messages": [USER], "response": "No.", "top_k": 5.0, "tools": float("nan"), "stop": ""}
    assert json.dumps(one(line).prompt.body) == json.dumps({"top_k": 5, "messages": [USER]})


def test_a_logged_search_is_not_replayed():
    line = {"messages": ASKED, "response": "No.", "web_search_options": {}}
    assert one(line).prompt.obstacle == "provider_tools"


REPLIES = [
    MESSAGE,
    [MESSAGE],
    BODY,
    BODY["choices"][0],
    CLAUDES,
    ITEM,
    [{"type": "reasoning", "summary": []}, ITEM],
    {"output": [ITEM]},
    {"candidates": [{"content": {"parts": [{"text": "No."}]}}]},
    {"output": {"message": {"role": "assistant", "content": [{"text": "No."}]}}},
    {"message": MESSAGE, "done": True},
    langchain("AI", "No."),
    {"type": "ai", "data": {"content": "No."}},
]


@pytest.mark.parametrize("reply", REPLIES)
def test_a_reply_is_found_in_what_wraps_it(reply):
    for response in (reply, json.dumps(reply), json.dumps(json.dumps(reply))):
        assert one({"messages": ASKED, "response": response}).reply == Reply("No.")


def test_a_logged_stream_is_joined():
    events = [{"choices": [{"delta": {"content": piece}}]} for piece in ("N", "o.")]
    stream = "".join(f"data: {json.dumps(event)}\n\n" for event in events) + "data: [DONE]\n\n"
    assert one({"messages": ASKED, "response": stream}).reply == Reply("No.")


@pytest.mark.parametrize(
    "text",
    [
        '{"choices": ["stairs", "lift"]}',
        '{"choices": [{"text": "stairs"}]}',
        '{"role": "engineer",  "content": "No."}',
        '{"content": "No."}',
        '{"type": "ai", "content": "It reads as generated."}',
        '{"candidates": [{"name": "Ada"}]}',
        '{"output": [], "message": "No.", "done": true}',
        '{"error": "none found"}',
        '"No."',
        "1.50",
        "null",
    ],
)
def test_a_reply_whose_own_text_is_json_stays_as_it_was_written(text):
    assert one({"messages": ASKED, "response": text}).reply.text == text


@pytest.mark.parametrize("response", [MESSAGE, json.dumps(MESSAGE)])
def test_a_message_that_the_schema_asks_for_is_the_models_own(response):
    line = {"messages": ASKED, "response_format": FORMAT, "response": response}
    assert one(line).reply.text == json.dumps(MESSAGE)


@pytest.mark.parametrize(
    "line",
    [
        {"messages": ASKED, "response": "", "tool_calls": [CALL], "reasoning": "Worn."},
        {"messages": ASKED, "tool_calls": json.dumps([CALL]), "reasoning_content": "Worn."},
        {"messages": ASKED, "tool_calls": [{"name": "close", "args": {"lift": 2}}], "reasoning": "Worn."},
        {"messages": ASKED, "response": {"tool_calls": [CALL]}, "reasoning": "Worn."},
        {"messages": [*ASKED, {"role": "assistant", "tool_calls": [CALL], "reasoning_content": "Worn."}]},
    ],
)
def test_a_reply_keeps_its_calls_and_reasoning(line):
    assert one(line).reply == Reply("", "Worn.", CALLED)


def test_a_reply_that_was_cut_off_says_so():
    assert one({"messages": ASKED, "response": "N", "finish_reason": "length"}).reply.finish == "length"


LANGFUSE = {"type": "GENERATION", "model": "m", "modelParameters": {"temperature": 0.5}, "output": MESSAGE}
LANGFUSE |= {"input": {"messages": ASKED, "tools": TOOLS}}
LANGSMITH = {
    "run_type": "llm",
    "inputs": {"messages": [[langchain("System", "Be brief."), langchain("Human", "Is the lift safe?")]]},
    "outputs": {"generations": [[{"text": "No.", "message": langchain("AI", "No.", type="ai")}]]},
    "extra": {
        "invocation_params": {"_type": "x", "model": "m", "temperature": 0.5, "stop": None, "tools": TOOLS}
    },
}
HELICONE = {"request_path": "https://example.com/v1/chat/completions", "response_status": 200}
HELICONE |= {"request_body": REQUEST, "response_body": BODY}
LITELLM = {"call_type": "acompletion", "model": "m", "messages": ASKED, "response": BODY}
LITELLM |= {"model_parameters": {"temperature": 0.5, "tools": TOOLS}}
LINES = {
    "last turn": REQUEST | {"messages": [*ASKED, MESSAGE | {"weight": 1}]},
    "last turn and response": REQUEST | {"messages": [*ASKED, MESSAGE], "response": "No."},
    "all in strings": {key: json.dumps(value) for key, value in REQUEST.items()}
    | {"model": "m", "output": "No."},
    "system apart": REQUEST
    | {"messages": None, "system": "Be brief.", "prompt": USER["content"], "completion": "No."},
    "request without a path": {"request": json.dumps(REQUEST), "response": "No."},
    "request and a message": {"path": "/v1/chat/completions", "request": REQUEST, "response": MESSAGE},
    "langfuse": LANGFUSE,
    "langfuse's scheduled export": {
        "type": "GENERATION",
        "provided_model_name": "m",
        "model_parameters": '{"temperature": "0.5", "max_tokens": "Infinity", "top_p": 1}',
        "input": json.dumps(LANGFUSE["input"]),
        "output": "No.",
    },
    "langfuse through langchain": LANGFUSE | {"input": [*ASKED, {"role": "tool", "content": TOOLS[0]}]},
    "langfuse's trace": {"input": "Lift?", "observations": [{"type": "SPAN", "input": "Lift?"}, LANGFUSE]},
    "langsmith": {"runs": [{"run_type": "chain"}, LANGSMITH]},
    "langsmith's wrapped client": {"run_type": "llm", "inputs": REQUEST, "outputs": BODY},
    "helicone": HELICONE,
    "litellm": LITELLM,
}


@pytest.mark.parametrize("line", LINES.values(), ids=list(LINES))
def test_every_export_gives_the_request_that_was_sent(line):
    exchange = one(line)
    assert (exchange.prompt.path, exchange.prompt.body) == ("/v1/chat/completions", REQUEST)
    assert exchange.reply == Reply("No.")


def test_langfuse_keeps_the_schema_apart_and_may_parse_the_reply():
    exchange = one(
        LANGFUSE | {"metadata": {"response_format": json.dumps(FORMAT)}, "output": {"safe": False}}
    )
    assert (exchange.prompt.form.schema, exchange.reply.text) == (SCHEMA, '{"safe": false}')


def test_langchains_tool_turns_become_chats():
    called = langchain("AI", "", tool_calls=[{"name": "close", "args": {"lift": 2}, "id": "c1"}])
    result = {"type": "tool", "content": {"closed": True}, "tool_call_id": "c1", "status": "success"}
    assert one({"messages": [USER, called, result], "response": "Done."}).prompt.body["messages"][1:] == [
        {"role": "assistant", "content": "", "tool_calls": [CALL]},
        {"role": "tool", "content": '{"closed": true}', "tool_call_id": "c1"},
    ]


USED = {
    "role": "assistant",
    "content": [{"type": "tool_use", "id": "c1", "name": "close", "input": {"lift": 2}}],
}
RESULT = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c1", "content": "Closed."}]}
ITEMS = [
    {"type": "function_call", "call_id": "c1", **CALL["function"]},
    {"type": "function_call_output", "call_id": "c1", "output": "Closed."},
]


@pytest.mark.parametrize(
    ("line", "path"),
    [
        ({"system": "Be brief.", "messages": [USER, USED, RESULT]}, "/v1/messages"),
        ({"instructions": "Be brief.", "input": [USER, *ITEMS]}, "/v1/responses"),
    ],
)
def test_another_apis_turns_are_read_and_replayed_as_its_own(line, path):
    prompt = one(line | {"response": "No."}).prompt
    assert (prompt.path, prompt.body) == (path, line)
    assert [turn.content for turn in prompt.conversation] == ["Be brief.", USER["content"], "", "Closed."]
    assert prompt.conversation[2].tool_calls == CALLED


def test_a_history_that_the_provider_holds_is_not_replayed():
    assert (
        one({"input": "And now?", "previous_response_id": "r", "output": "No."}).prompt.obstacle
        == "server_state"
    )


def test_an_anthropic_batch_is_paired():
    asked = {"custom_id": "a", "params": {"model": "m", "messages": [USER]}}
    [exchange] = read({"custom_id": "a", "result": {"type": "succeeded", "message": CLAUDES}}, asked)
    assert (exchange.prompt.api, exchange.reply) == ("anthropic-messages", Reply("No."))
    assert read(asked, {"custom_id": "a", "result": {"type": "expired"}}) == [
        "is a request that failed in the batch"
    ]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (LANGFUSE | {"level": "ERROR", "output": None}, "a call that failed"),
        (LANGFUSE | {"input": None}, "export those fields"),
        (LANGFUSE | {"input": json.dumps(ASKED)[:40]}, "cut short"),
        (LANGFUSE | {"output": json.dumps(MESSAGE)[:-3]}, "cut short"),
        (LANGSMITH | {"error": "Timeout"}, "a call that failed"),
        (HELICONE | {"response_status": 429}, "a call that failed"),
        (HELICONE | {"request_body": {}}, "--include-body"),
        (LITELLM | {"status": "failure"}, "a call that failed"),
    ],
)
def test_what_an_export_lost_is_named(line, cause):
    assert cause in one(line)


def test_an_export_with_half_a_schema_is_read_but_not_replayed():
    obstacle = one(LANGFUSE | {"metadata": {"response_format": json.dumps(FORMAT)[:40]}}).why_not_replayed
    assert obstacle.reason == "request_incomplete" and "`response_format`" in obstacle.summary


@pytest.mark.parametrize(
    ("content", "switch"),
    [
        ("redacted-by-litellm", "turn_off_message_logging"),
        ([{"type": "image_url", "image_url": {"url": "[base64_data truncated: 2KB]"}}], "MAX_BASE64_LENGTH"),
    ],
)
def test_what_litellm_left_out_is_not_replayed(content, switch):
    obstacle = one(LITELLM | {"messages": [USER | {"content": content}]}).why_not_replayed
    assert obstacle.reason == "request_incomplete" and switch in obstacle.summary


def damaged(node, draw):
    if draw.random() < 0.08:
        return draw.choice([None, 7, True, "", "secret", "[", [], [[]], {}, ["secret"], {"secret": {}}])
    if isinstance(node, dict):
        return {key: damaged(value, draw) for key, value in node.items()}
    return [damaged(value, draw) for value in node] if isinstance(node, list) else node


def test_a_damaged_line_never_stops_the_run_or_shows_its_text():
    draw = random.Random(0)
    for line in [*LINES.values(), *({"messages": ASKED, "response": reply} for reply in REPLIES)] * 40:
        *others, last = read(damaged(line, draw), LANGFUSE)
        assert last.reply == Reply("No.")
        assert all("secret" not in each if isinstance(each, str) else each.record().api for each in others)
