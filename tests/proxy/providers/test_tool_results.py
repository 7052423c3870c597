"""Detectors see every call, whoever ran it, and what came of it."""

import json

import pytest

from saidwhy.detectors.core.conversation import ToolCall, Turn, answered_calls
from saidwhy.detectors.library.messages import to_conversation
from saidwhy.proxy.offline.files import Entry
from saidwhy.proxy.offline.forms import exchanges
from saidwhy.proxy.providers import build_replay, read_request, read_response
from support.dialects import ANTHROPIC, BEDROCK, CHAT, GEMINI, OLLAMA, RESPONSES, sse

NAMES = ("build", "deploy")
CHAT_RUN = [
    {
        "role": "assistant",
        "tool_calls": [{"id": n, "function": {"name": n, "arguments": "{}"}} for n in NAMES],
    },
    {"role": "tool", "tool_call_id": "deploy", "content": "No quota", "is_error": True},
    {"role": "tool", "tool_call_id": "build", "content": [{"type": "text", "text": "Built"}]},
]
RUNS = {
    CHAT: CHAT_RUN,
    OLLAMA: [
        {"role": "assistant", "tool_calls": [{"function": {"name": n, "arguments": {}}} for n in NAMES]},
        {"role": "tool", "tool_name": "deploy", "content": "No quota", "is_error": True},
        {"role": "tool", "tool_name": "build", "content": "Built"},
    ],
    RESPONSES: [
        *({"type": "function_call", "call_id": n, "name": n, "arguments": "{}"} for n in NAMES),
        {"type": "function_call_output", "call_id": "deploy", "output": "No quota", "status": "failed"},
        {"type": "function_call_output", "call_id": "build", "output": "Built"},
    ],
    ANTHROPIC: [
        {"role": "assistant", "content": [{"type": "tool_use", "id": n, "name": n} for n in NAMES]},
        {
            "role": "user",
            "content": [
                {"type": "tool_result", "tool_use_id": "deploy", "content": "No quota", "is_error": True},
                {"type": "tool_result", "tool_use_id": "build", "content": "Built"},
            ],
        },
    ],
    GEMINI: [
        {"role": "model", "parts": [{"functionCall": {"name": n}} for n in NAMES]},
        {
            "role": "user",
            "parts": [
                {"functionResponse": {"name": "deploy", "response": {"error": "No quota"}}},
                {"functionResponse": {"name": "build", "response": {"output": "Built"}}},
            ],
        },
    ],
    BEDROCK: [
        {"role": "assistant", "content": [{"toolUse": {"toolUseId": n, "name": n}} for n in NAMES]},
        {
            "role": "user",
            "content": [
                {"toolResult": {"toolUseId": "deploy", "content": [{"text": "No quota"}], "status": "error"}},
                {"toolResult": {"toolUseId": "build", "content": [{"text": "Built"}]}},
            ],
        },
    ],
}


def prompt_with(api, *history, **fields):
    path, body = api.request_with(*history)
    return read_request(path, body | fields)


def results(conversation):
    pairs = answered_calls(conversation).items()
    return {call.name: (conversation[at].content, conversation[at].failed) for at, call in pairs}


@pytest.mark.parametrize("api", RUNS)
def test_results_that_come_out_of_order_are_paired_with_their_calls(api):
    found = results(prompt_with(api, *RUNS[api]).conversation)
    assert found["build"] == ("Built", False)
    assert "No quota" in found["deploy"][0] and found["deploy"][1]


def test_the_library_reads_them_alike():
    assert results(to_conversation(CHAT_RUN)) == {"build": ("Built", False), "deploy": ("No quota", True)}


def test_without_ids_a_call_that_got_no_result_does_not_take_a_later_one():
    asks = [Turn("assistant", "", (ToolCall("run", arguments),)) for arguments in ("1", "2")]
    conversation = (asks[0], Turn("user", "Not that"), asks[1], Turn("tool", "Done"))
    assert answered_calls(conversation) == {3: ToolCall("run", "2")}


def test_an_id_does_not_make_a_call_another():
    assert len({ToolCall("run", "{}", "a"), ToolCall("run", "{}", "b")}) == 1


@pytest.mark.parametrize("content", [{"exit": 1}, ["exit", 1]])
def test_a_result_that_was_never_serialised_is_read(content):
    turn = prompt_with(CHAT, {"role": "tool", "content": content}).conversation[-1]
    assert json.loads(turn.content) == content


def test_a_shell_that_the_caller_runs_is_a_tool_like_any_other():
    call = {"type": "shell_call", "call_id": "c", "action": {"commands": ["make"]}}
    output = {"type": "shell_call_output", "call_id": "c", "output": [{"stderr": "No rule"}]}
    assert "No rule" in results(prompt_with(RESPONSES, call, output).conversation)["shell"][0]
    prompt = prompt_with(RESPONSES)
    assert "make" in read_response(prompt, {"output": [call]}).reply.tool_calls[0].arguments
    reply = read_response(prompt, {"output": [call, output]}).reply
    assert not reply.tool_calls and "No rule" in reply.provider_calls[0].result


CLAUDE_RAN = [
    {"type": "server_tool_use", "id": "s", "name": "code_execution", "input": {"code": "1/0"}},
    {
        "type": "code_execution_tool_result",
        "tool_use_id": "s",
        "content": {"type": "code_execution_tool_result_error", "error_code": "unavailable"},
    },
]
GEMINI_RAN = {
    "role": "model",
    "parts": [
        {"executableCode": {"code": "1/0"}},
        {"codeExecutionResult": {"outcome": "OUTCOME_FAILED", "output": "unavailable"}},
    ],
}
OPENAI_RAN = {"type": "mcp_call", "name": "python", "arguments": "1/0", "error": "unavailable"}


def is_the_failed_run(ran):
    return "1/0" in ran.call.arguments and "unavailable" in ran.result and ran.failed


@pytest.mark.parametrize(
    ("api", "entry", "body"),
    [
        (ANTHROPIC, {"role": "assistant", "content": CLAUDE_RAN}, {"content": CLAUDE_RAN}),
        (GEMINI, GEMINI_RAN, {"candidates": [{"content": GEMINI_RAN}]}),
        (RESPONSES, OPENAI_RAN, {"output": [OPENAI_RAN]}),
    ],
)
def test_what_the_provider_ran_shows_in_the_history_and_in_the_reply(api, entry, body):
    prompt = prompt_with(api, entry)
    served = read_response(prompt, body)
    (ran,) = served.reply.provider_calls
    assert is_the_failed_run(ran) and prompt.conversation[-1].provider_calls == (ran,)
    assert (served.obstacle, served.reply.tool_calls) == ("provider_tools", ())


def test_it_shows_in_a_stream():
    delta = {"type": "input_json_delta", "partial_json": '{"code": "1/0"}'}
    events = [
        {"type": "content_block_start", "index": 0, "content_block": CLAUDE_RAN[0] | {"input": {}}},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_start", "index": 1, "content_block": CLAUDE_RAN[1]},
        {"type": "message_stop"},
    ]
    (ran,) = read_response(prompt_with(ANTHROPIC), b"".join(map(sse, events))).reply.provider_calls
    assert is_the_failed_run(ran)


@pytest.mark.parametrize(
    ("api", "fields", "partial"),
    [
        (RESPONSES, {"previous_response_id": "r", "tools": [{"type": "web_search"}]}, True),
        (RESPONSES, {"input": [{"type": "compaction", "encrypted_content": "e"}]}, True),
        (GEMINI, {"cachedContent": "c", "tools": [{"googleSearch": {}}]}, True),
        (ANTHROPIC, {"context_management": {"edits": [{"type": "compact_20260112"}]}}, True),
        (ANTHROPIC, {"context_management": {"edits": [{"type": "clear_thinking_20251015"}]}}, False),
        (ANTHROPIC, {"tools": [{"type": "bash_20250124", "name": "bash"}]}, False),
        (CHAT, {}, False),
    ],
)
def test_the_form_tells_of_tools_and_of_a_history_that_is_not_whole(api, fields, partial):
    form = prompt_with(api, **fields).form
    assert (form.offers_tools, form.partial_history) == ("tools" in fields, partial)


def test_a_logs_error_mark_is_read_and_never_sent():
    result = {"type": "tool", "tool_call_id": "deploy", "content": "No quota", "status": "error"}
    [(_, exchange)] = exchanges(
        [Entry("line 1", {"messages": [CHAT_RUN[0], result], "response": "Deployed."})]
    )
    assert results(exchange.prompt.conversation) == {"deploy": ("No quota", True)}
    replay = build_replay(exchange.prompt, [], output_limit=9, upstream="http://localhost")
    assert "status" not in replay.body["messages"][-1]
