import json
import struct

import pytest
from botocore.eventstream import EventStreamBuffer
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.core.conversation import ToolCall
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.providers import Unreadable, Usage, read_request, read_response
from support.dialects import (
    ANTHROPIC,
    BEDROCK,
    CHAT,
    GEMINI,
    OLLAMA,
    RESPONSES,
    Said,
    aws_message,
    encoded,
    sse,
)

SAID = Said("Grüße,\u2028世界 🌍", "First, é.", call={"verdict": "oui"})
SSE_DIALECTS = (CHAT, RESPONSES, ANTHROPIC, GEMINI)
texts = st.text(st.characters(codec="utf-8"), max_size=30)


def read(dialect, body, content_type="", headers=()):
    return read_response(read_request(*dialect.request(("user", "Hello"))), body, content_type, headers)


def outcome(dialect, body, content_type=""):
    with pytest.raises(Unreadable) as caught:
        read(dialect, body, content_type)
    return caught.value.outcome


def chat_message(model="m", **message):
    return read(CHAT, {"model": model, "choices": [{"message": message}]})


def chat_stream(*deltas):
    events = [json.dumps({"choices": [{"delta": delta}]}) for delta in deltas]
    return read(CHAT, "".join(f"data:{event}\n\n" for event in [*events, "[DONE]"]).encode())


@settings(derandomize=True, database=None, max_examples=30, deadline=None)
@given(texts, texts, st.none() | st.dictionaries(texts, texts | st.integers(), min_size=1, max_size=2))
def test_plain_and_streamed_replies_read_the_same(dialect, text, reasoning, call):
    said = Said(text, reasoning, call=call)
    for body in (dialect.plain(said), encoded(dialect.plain(said)), dialect.stream(said)):
        completion = read(dialect, body)
        assert (completion.reply.text, completion.reply.reasoning) == (text, reasoning.strip() or None)
        calls = [(call.name, json.loads(call.arguments)) for call in completion.reply.tool_calls]
        assert calls == ([("decide", call)] if call else [])
        assert (completion.usage.input, completion.usage.output, completion.cached) == (40, 20, False)


def test_a_stream_cut_at_any_byte_is_cut(dialect):
    body = b"".join(dialect.frames(Said("Grüße 🌍", "é")))
    whole = len(body if dialect is BEDROCK else body.rstrip())
    assert {outcome(dialect, body[:end], dialect.stream_type) for end in range(whole)} == {Outcome.CUT}
    assert read(dialect, body[:whole], dialect.stream_type).reply.text == "Grüße 🌍"


def test_an_error_inside_a_stream_is_the_providers(dialect):
    assert outcome(dialect, b"".join(dialect.frames(SAID)[:2]) + dialect.error) is Outcome.PROVIDER_ERROR


def test_an_error_in_place_of_a_reply_is_the_providers(dialect):
    assert outcome(dialect, b'{"error": {"message": "no"}}') is Outcome.PROVIDER_ERROR


@pytest.mark.parametrize(
    "body", [b"", b"<html>", b"{}", b"{", b"null", b'{"choices": 3, "output": 3}', b"[1]"]
)
def test_what_is_no_reply_is_unreadable(dialect, body):
    assert outcome(dialect, body, "application/json") is Outcome.UNREADABLE


@pytest.mark.parametrize("finish", ["length", "refusal"])
def test_truncation_and_refusal_are_marked(dialect, finish):
    said = Said("Well", finish=finish)
    expected = "stop" if (dialect, finish) == (OLLAMA, "refusal") else finish  # Ollama has no refusals.
    assert read(dialect, dialect.plain(said)).reply.finish == expected
    assert read(dialect, dialect.stream(said)).reply.finish == expected


def test_an_event_of_two_mebibytes_is_read(dialect):
    said = Said("é" * 2**20)
    assert read(dialect, dialect.stream(said)).reply.text == said.text


@settings(derandomize=True, database=None, max_examples=40, deadline=None)
@given(st.sampled_from(SSE_DIALECTS), st.sampled_from([b"\n", b"\r\n", b"\r"]), st.randoms())
def test_line_ends_comments_and_unknown_fields_change_nothing(dialect, end, random):
    body = random.choice([b"", b"\xef\xbb\xbf"])
    for line in dialect.stream(SAID).splitlines():
        noise = random.choice([[], [b":"], [b": keep-alive"], [b"id: 7"], [b"retry"]])
        # The space after the colon is optional, and an event's data may span lines.
        line = line.replace(b"data: {", random.choice([b"data:{", b"data: {" + end + b"data: "]), 1)
        body += end.join([*noise, line, b""])
    assert read(dialect, body).reply == read(dialect, dialect.stream(SAID)).reply


def test_geminis_array_is_a_stream():
    body = json.dumps(GEMINI.events(SAID), indent=2).encode()
    assert read(GEMINI, body, "application/json").reply == read(GEMINI, GEMINI.stream(SAID)).reply
    assert outcome(GEMINI, body[:-40]) is Outcome.CUT
    assert outcome(GEMINI, encoded(GEMINI.events(SAID)[:-1])) is Outcome.CUT


def test_a_prompt_that_gemini_blocks_is_a_refusal():
    assert read(GEMINI, {"promptFeedback": {"blockReason": "SAFETY"}}).reply.finish == "refusal"


def test_aws_headers_of_every_type_are_skipped_as_botocore_skips_them():
    values = [b"", b"", b"1", b"12", b"1234", b"12345678", b"\0\2ab", b"\0\1c", b"12345678", b"u" * 16]
    headers = b"".join(struct.pack(">BBB", 1, 65 + kind, kind) + value for kind, value in enumerate(values))
    message = aws_message("messageStop", {"stopReason": "max_tokens"}, more_headers=headers)
    reference = EventStreamBuffer()
    reference.add_data(message)
    assert [event.headers[":event-type"] for event in reference] == ["messageStop"]
    assert read(BEDROCK, message).reply.finish == "length"


def test_a_flipped_bit_in_an_aws_stream_is_noticed():
    body = aws_message("messageStop", {"stopReason": "end_turn"})
    for at in range(len(body)):
        assert outcome(BEDROCK, body[:at] + bytes([body[at] ^ 1]) + body[at + 1 :]) is Outcome.UNREADABLE


def test_surrogates_are_joined_across_events_and_lone_ones_replaced():
    reply = chat_stream({"content": "a\ud83d"}, {"content": "\ude00b\udc00", "reasoning": "\ud800"}).reply
    assert (reply.text, reply.reasoning) == ("a😀b\ufffd", "\ufffd")


@pytest.mark.parametrize(
    ("message", "reasoning", "text"),
    [
        ({"content": "<think>Hm.</think>\nYes."}, "Hm.", "Yes."),
        ({"content": "Hm.</think>Yes."}, "Hm.", "Yes."),
        ({"content": "<think>Hm.</think>Yes.", "reasoning_content": "Hm."}, "Hm.", "Yes."),
        ({"content": "Write </think> last.", "reasoning": "Hm."}, "Hm.", "Write </think> last."),
        ({"content": None, "reasoning": " \n"}, None, ""),
    ],
)
def test_reasoning_is_parted_from_the_text(message, reasoning, text):
    reply = chat_message(**message).reply
    assert (reply.reasoning, reply.text) == (reasoning, text)


@pytest.mark.parametrize(
    ("dialect", "model", "kind"),
    [
        (CHAT, "m", "raw"),
        (CHAT, "anthropic/claude-sonnet-5", "summary"),
        (ANTHROPIC, "m", "summary"),
        (ANTHROPIC, "deepseek-v4", "raw"),
        (ANTHROPIC, "claude-3-7-sonnet", "raw"),
        (RESPONSES, "m", "summary"),
        (OLLAMA, "m", "raw"),
    ],
)
def test_summaries_are_told_from_raw_reasoning(dialect, model, kind):
    assert read(dialect, dialect.plain(SAID) | {"model": model}).reply.reasoning_kind == kind


def test_a_refusal_in_its_own_field_is_text_and_marked():
    item = {"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}
    for completion in (chat_message(refusal="No."), read(RESPONSES, {"output": [item]})):
        assert (completion.reply.text, completion.reply.finish) == ("No.", "refusal")


def test_whole_calls_streamed_under_one_index_stay_apart():
    calls = [{"index": 0, "function": {"name": name, "arguments": "{}"}} for name in "abc"]
    reply = chat_stream(*({"tool_calls": [call]} for call in calls)).reply
    assert reply.tool_calls == tuple(ToolCall(name, "{}") for name in "abc")


def test_items_are_kept_when_the_closing_event_leaves_them_out():
    body = b"".join(RESPONSES.frames(SAID)[:-1]) + sse({"type": "response.completed", "response": {}})
    assert read(RESPONSES, body).reply == read(RESPONSES, RESPONSES.stream(SAID)).reply


@pytest.mark.parametrize("count", [0, -5, "12", 10**30, float("nan"), True, None])
def test_counts_that_cannot_be_true_are_absent(count):
    completion = read(
        CHAT, CHAT.plain(SAID) | {"usage": {"prompt_tokens": count, "completion_tokens": count}}
    )
    assert (completion.usage.tokens, completion.cached) == (0, False)


def test_a_cache_hit_is_noticed():
    free = {"usage": {"prompt_tokens": 0, "completion_tokens": 0, "cost": 0}}
    assert read(CHAT, CHAT.plain(SAID) | free).cached
    assert read(CHAT, CHAT.plain(SAID), headers=(("X-OpenRouter-Cache-Status", "HIT"),)).cached
    assert not read(CHAT, CHAT.plain(SAID), headers=(("cf-aig-cache-status", "MISS"),)).cached


@pytest.mark.parametrize(
    ("api", "body"),
    [
        (CHAT, {"choices": [{"message": {"executed_tools": [{"type": "search"}]}}]}),
        (CHAT, {"choices": [{"message": {"annotations": [{"type": "url_citation", "url_citation": {}}]}}]}),
        (CHAT, {"choices": [{"message": {}}], "citations": ["https://example.com"]}),
        (RESPONSES, {"output": [{"type": "web_search_call"}]}),
        (ANTHROPIC, {"content": [{"type": "server_tool_use", "name": "web_search"}]}),
        (GEMINI, {"candidates": [{"groundingMetadata": {"groundingChunks": [{"web": {}}]}}]}),
        (BEDROCK, {"output": {"message": {"content": [{"toolUse": {"type": "server_tool_use"}}]}}}),
    ],
)
def test_a_reply_can_show_that_the_provider_ran_a_tool(api, body):
    assert read(api, body).obstacle == "provider_tools"
    assert read(api, api.plain(SAID)).obstacle is None


@pytest.mark.parametrize(
    ("api", "body", "finish"),
    [
        (CHAT, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}, "refusal"),
        (CHAT, {"choices": [{"finish_reason": "function_call_filter: MALFORMED_FUNCTION_CALL"}]}, "length"),
        (CHAT, {"choices": [{"finish_reason": "model_context_window_exceeded", "message": {}}]}, "length"),
        (CHAT, {"choices": [{"finish_reason": "eos_token", "message": {}}]}, "stop"),
        (ANTHROPIC, {"content": [], "stop_reason": "server_timeout"}, "length"),
        (ANTHROPIC, {"content": [], "stop_reason": "schema_enforcement_failed"}, "length"),
        (GEMINI, {"candidates": [{"finishReason": 1}]}, "stop"),
        (GEMINI, {"candidates": [{"finishReason": 2}]}, "length"),
        (GEMINI, {"candidates": [{"finishReason": 3}]}, "refusal"),
    ],
)
def test_each_providers_own_word_for_an_ending_is_known(api, body, finish):
    assert read(api, body).reply.finish == finish


@pytest.mark.parametrize("reason", ["error", "network_error", "insufficient_system_resource"])
def test_an_ending_can_be_a_failure(reason):
    body = {"choices": [{"message": {"content": "The answer"}, "finish_reason": reason}]}
    assert outcome(CHAT, body) is Outcome.PROVIDER_ERROR


def test_a_call_is_never_read_without_its_arguments():
    call = {"name": "decide", "partialArgs": [{"jsonPath": "$.verdict", "stringValue": "oui"}]}
    event = {"candidates": [{"content": {"parts": [{"functionCall": call}]}, "finishReason": "STOP"}]}
    assert outcome(GEMINI, sse(event)) is Outcome.UNREADABLE


def test_a_compaction_is_counted_too():
    usage = {
        "input_tokens": 900,
        "output_tokens": 20,
        "iterations": [{"type": "compaction", "input_tokens": 5000}],
    }
    assert read(ANTHROPIC, {"content": [], "usage": usage}).usage.input == 5900


def test_reasoning_that_only_the_total_counts_is_output():
    usage = {"prompt_tokens": 40, "completion_tokens": 20, "total_tokens": 560}
    assert read(CHAT, CHAT.plain(SAID) | {"usage": usage}).usage.output == 520


def test_only_the_first_candidate_is_read_wherever_it_stands():
    candidates = [{"index": index, "content": {"parts": [{"text": str(index)}]}} for index in (1, 0)]
    assert read(GEMINI, {"candidates": candidates}).reply.text == "0"


def test_only_the_first_choice_of_a_stream_is_read():
    choices = [{"index": n, "delta": {"content": str(n)}, "finish_reason": "stop"} for n in (1, 0)]
    assert read(CHAT, sse({"choices": choices})).reply.text == "0"


@pytest.mark.parametrize(
    ("api", "body", "expected"),
    [
        (CHAT, {"choices": [{"message": {}, "error": {"code": 502}}]}, Outcome.PROVIDER_ERROR),
        (CHAT, {"object": "error", "message": "no"}, Outcome.PROVIDER_ERROR),
        (CHAT, b"event: error\ndata: overloaded\n\n", Outcome.PROVIDER_ERROR),
        (OLLAMA, {"message": {"content": "The"}, "done": False}, Outcome.CUT),
        (RESPONSES, {"status": "cancelled", "output": []}, Outcome.CUT),
    ],
)
def test_rarer_forms_of_failure_are_no_reply(api, body, expected):
    assert outcome(api, body) is expected


def test_a_ping_need_not_be_json():
    assert read(CHAT, b"event: ping\ndata: 12:00\n\n" + CHAT.stream(SAID)).reply.text == SAID.text


def test_tokens_written_to_a_cache_are_input():
    usage = {"input_tokens": 10, "cache_creation_input_tokens": 900, "output_tokens": 20}
    assert read(ANTHROPIC, {"content": [], "usage": usage}).usage.input == 910


@pytest.mark.parametrize(
    ("api", "counts"),
    [
        (
            CHAT,
            {"prompt_tokens": 100, "completion_tokens": 9}
            | {"prompt_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}},
        ),
        (
            RESPONSES,
            {"input_tokens": 100, "output_tokens": 9}
            | {"input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}},
        ),
        (
            ANTHROPIC,
            {
                "input_tokens": 10,
                "output_tokens": 9,
                "cache_read_input_tokens": 60,
                "cache_creation_input_tokens": 30,
            },
        ),
        (
            BEDROCK,
            {"inputTokens": 10, "outputTokens": 9, "cacheReadInputTokens": 60, "cacheWriteInputTokens": 30},
        ),
    ],
)
def test_cache_reads_and_writes_are_parts_of_the_input(api, counts):
    assert read(api, api.plain(SAID) | {"usage": counts}).usage == Usage(100, 9, 60, 30)


@pytest.mark.parametrize(
    ("split", "long"), [({}, 30), ({"cache_creation": {"ephemeral_1h_input_tokens": 20}}, 20)]
)
def test_a_write_lasts_as_long_as_the_reply_says_or_else_as_was_asked(split, long):
    path, body = ANTHROPIC.request(("user", "Hello"))
    prompt = read_request(path, body | {"cache_control": {"type": "ephemeral", "ttl": "1h"}})
    reply = {"content": [], "usage": {"cache_creation_input_tokens": 30} | split}
    assert read_response(prompt, reply).usage.long_write == long
