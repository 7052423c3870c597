"""Each convention's spans as requests and replies, and what is said of those that lack a part."""

import json
import math
import random

import pytest

from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.proxy.offline import forms
from saidwhy.proxy.offline.files import BadEntry, Entry
from saidwhy.proxy.offline.forms.traces import otlp, wire
from saidwhy.proxy.offline.forms.traces.joining import Joiner
from support.traces import genai, langfuse, log, logs, protobuf, said, span, traces

SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}}
TOOL = {"type": "function", "function": {"name": "look", "parameters": SCHEMA}}
CALL = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": '{"id": "7"}'}}
MESSAGES = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "Where is 7?"},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "content": "lost", "tool_call_id": "c1"},
]
REQUEST = {"model": "m", "temperature": 0.5, "tools": [TOOL], "messages": MESSAGES}
BODY = {"id": "r", "choices": [{"message": {"role": "assistant", "content": "It is lost."}}]}
PARTS = [
    said("user", "Where is 7?"),
    {
        "role": "assistant",
        "parts": [{"type": "tool_call", "id": "c1", "name": "look", "arguments": {"id": "7"}}],
    },
    {"role": "user", "parts": [{"type": "tool_call_response", "id": "c1", "result": "lost"}]},
]
GENAI = genai(reply="It is lost.") | {
    "gen_ai.request.temperature": 0.5,
    "gen_ai.system_instructions": json.dumps(said("system", "Be brief.")["parts"]),
    "gen_ai.input.messages": json.dumps(PARTS),
    "gen_ai.tool.definitions": json.dumps([{"type": "function", **TOOL["function"]}]),
}
OPENINFERENCE = {
    "openinference.span.kind": "LLM",
    "input.value": json.dumps(REQUEST),
    "output.value": json.dumps(BODY),
}
FRAMEWORK = {
    "openinference.span.kind": "LLM",
    "input.value": json.dumps({"messages": [[{"lc": 1}]]}),
    "llm.invocation_parameters": json.dumps(
        {"model_name": "m", "temperature": 0.5, "api_base": "http://elsewhere"}
    ),
    "llm.tools.0.tool.json_schema": json.dumps(TOOL),
    **{
        f"llm.input_messages.{n}.message.{k}": m[k]
        for n, m in enumerate(MESSAGES)
        for k in m
        if k != "tool_calls"
    },
    "llm.input_messages.2.message.tool_calls.0.tool_call.id": "c1",
    "llm.input_messages.2.message.tool_calls.0.tool_call.function.name": "look",
    "llm.input_messages.2.message.tool_calls.0.tool_call.function.arguments": '{"id": "7"}',
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.content": "It is lost.",
}
NUMBERED = {
    "llm.request.type": "chat",
    "gen_ai.request.model": "m",
    "gen_ai.request.temperature": 0.5,
    "llm.request.functions.0.name": "look",
    "llm.request.functions.0.parameters": json.dumps(SCHEMA),
    **{f"gen_ai.prompt.{n}.{k}": m[k] for n, m in enumerate(MESSAGES) for k in m if k != "tool_calls"},
    **{f"gen_ai.prompt.2.tool_calls.0.{k}": v for k, v in (CALL["function"] | {"id": "c1"}).items()},
    "gen_ai.completion.0.role": "assistant",
    "gen_ai.completion.0.content": "It is lost.",
}
LANGFUSE = langfuse(reply="It is lost.") | {
    "langfuse.observation.input": json.dumps({"messages": MESSAGES, "tools": [TOOL]}),
    "langfuse.observation.model.parameters": json.dumps({"temperature": 0.5, "max_tokens": "Infinity"}),
}
PYDANTIC = GENAI | {"model_request_parameters": json.dumps({"allow_text_output": True})}
WHOLE = {
    "genai": GENAI,
    "structured values": GENAI | {"gen_ai.input.messages": PARTS},
    "no operation": GENAI | {"gen_ai.operation.name": None},
    "written by hand": GENAI
    | {
        "gen_ai.operation.name": "Chat",
        "gen_ai.system_instructions": None,
        "gen_ai.input.messages": json.dumps(MESSAGES),
        "gen_ai.output.messages": json.dumps([BODY["choices"][0]["message"]]),
    },
    "tools as Bedrock has them": GENAI
    | {
        "gen_ai.tool.definitions": json.dumps(
            [{"toolSpec": {"name": "look", "inputSchema": {"json": SCHEMA}}}]
        )
    },
    "openinference": OPENINFERENCE,
    "openinference around a framework": FRAMEWORK,
    "openllmetry": GENAI | {"gen_ai.is_streaming": False},
    "older openllmetry": NUMBERED,
    "langfuse": LANGFUSE,
    "pydantic-ai": PYDANTIC,
}


def read(*documents):
    found = forms.exchanges(Entry("file", document) for document in documents)
    return [one if isinstance(one, BadEntry) else one[1] for one in found]


def one(attributes, **fields):
    (exchange,) = read(traces(span(attributes, **fields)))
    return exchange


@pytest.mark.parametrize("attributes", WHOLE.values(), ids=list(WHOLE))
def test_each_convention_gives_the_request_that_was_sent(attributes):
    exchange = one(attributes, traceId="AB" * 16, spanId="cd" * 8)
    assert (exchange.prompt.body, exchange.reply) == (REQUEST, Reply("It is lost."))
    assert exchange.provenance.lost == ""
    assert exchange.headers == (("traceparent", f"00-{'ab' * 16}-{'cd' * 8}-01"),)


def user(*parts):
    return json.dumps([{"role": "user", "parts": [*parts]}])


IMAGE = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "URL"}}]}]


@pytest.mark.parametrize(
    ("attributes", "extent", "switch"),
    [
        (genai(None, None), "reply", "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"),
        (genai(None, None) | {"gen_ai.is_streaming": True}, "reply", "TRACELOOP_TRACE_CONTENT"),
        (GENAI | {"gen_ai.input.messages": json.dumps(PARTS)[:50]}, "turns", "VALUE_LENGTH_LIMIT"),
        (GENAI | {"gen_ai.system_instructions": '[{"type": "te'}, "turns", "VALUE_LENGTH_LIMIT"),
        (GENAI | {"gen_ai.output.messages": '[{"role": "assis'}, "reply", "VALUE_LENGTH_LIMIT"),
        (GENAI | {"gen_ai.output.messages": '[{"role": "assistant", "parts": []}]'}, "reply", "the reply"),
        (
            FRAMEWORK | {"llm.invocation_parameters": json.dumps({"response_format": "<class 'Verdict'>"})},
            "detail",
            "the true value of `response_format`",
        ),
        (GENAI | {"gen_ai.tool.definitions": None}, "detail", "lacks the tools"),
        (GENAI | {"gen_ai.output.type": "json"}, "detail", "lacks the reply's schema"),
        (GENAI | {"gen_ai.input.messages": user()}, "turns", "a message's content"),
        (GENAI | {"gen_ai.input.messages": user({"type": "file", "file_id": "f"})}, "detail", "a file"),
        (PYDANTIC | {"gen_ai.input.messages": user({"type": "text"})}, "turns", "include_content"),
        (OPENINFERENCE | {"input.value": "__REDACTED__"}, "turns", "OPENINFERENCE_HIDE_"),
        (OPENINFERENCE | {"output.value": "__REDACTED__"}, "reply", "OPENINFERENCE_HIDE_"),
        (FRAMEWORK | {"input.value": json.dumps(REQUEST)[:50]}, "turns", "VALUE_LENGTH_LIMIT"),
        (
            OPENINFERENCE
            | {"input.value": json.dumps(REQUEST | {"messages": IMAGE}).replace("URL", "__REDACTED__")},
            "detail",
            "OPENINFERENCE_BASE64_IMAGE_MAX_LENGTH",
        ),
        (
            LANGFUSE
            | {"langfuse.observation.input": json.dumps(IMAGE).replace("URL", "@@@langfuseMedia:id=1@@@")},
            "detail",
            "an image",
        ),
        (LANGFUSE | {"langfuse.observation.input": json.dumps(MESSAGES)[:50]}, "turns", "VALUE_LENGTH_LIMIT"),
    ],
)
def test_a_visible_loss_is_named_with_its_switch(attributes, extent, switch):
    exchange = one(attributes)
    assert exchange.provenance.extent == extent and switch in exchange.provenance.lost
    assert exchange.why_not_replayed.reason == "request_incomplete"


def test_dropped_attributes_are_a_loss():
    assert "ATTRIBUTE_COUNT_LIMIT" in one(FRAMEWORK, droppedAttributesCount=3).provenance.lost


def test_reasoning_images_and_a_forced_output_tool_are_kept():
    answer = [
        {"type": "thinking", "content": "Hm."},
        {"type": "tool_call", "name": "look", "arguments": "{}"},
    ]
    exchange = one(
        GENAI
        | {
            "model_request_parameters": json.dumps(
                {"output_tools": [{"name": "look"}], "allow_text_output": False}
            )
        }
        | {"gen_ai.input.messages": user({"type": "blob", "mime_type": "image/png", "content": "AAAA"})}
        | {"gen_ai.output.messages": json.dumps([{"role": "assistant", "parts": answer}])}
    )
    assert exchange.reply == Reply("", "Hm.", (ToolCall("look", "{}"),)) and exchange.prompt.form.must_call
    assert (
        exchange.prompt.body["messages"][-1]["content"][0]["image_url"]["url"] == "data:image/png;base64,AAAA"
    )


def test_a_tool_that_the_provider_runs_forbids_replays():
    exchange = one(
        GENAI | {"gen_ai.tool.definitions": json.dumps([{"type": "web_search", "name": "search"}])}
    )
    assert exchange.why_not_replayed.reason == "provider_tools"


@pytest.mark.parametrize(
    ("provider", "path"), [("anthropic", "/v1/messages"), ("aws.bedrock", "/model/m/converse")]
)
def test_a_call_to_another_api_is_rebuilt_in_that_api(provider, path):
    chat, other = one(GENAI).prompt, one(GENAI | {"gen_ai.provider.name": provider}).prompt
    assert (other.path, other.model, other.obstacle) == (path, "m", None)
    assert (other.conversation, other.form) == (chat.conversation, chat.form)
    assert [turn["role"] for turn in other.body["messages"]] == ["user", "assistant", "user"]


def test_a_plain_call_to_responses_stays_in_that_api():
    request = {"model": "m", "input": "Where is 7?", "reasoning": {"effort": "low"}}
    said = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Lost."}]}
    bodies = {"input.value": request, "output.value": {"object": "response", "output": [said]}}
    exchange = one(OPENINFERENCE | {name: json.dumps(body) for name, body in bodies.items()})
    assert (exchange.prompt.path, exchange.reply.text) == ("/v1/responses", "Lost.")


def test_bedrocks_parameters_are_kept():
    given = {"maxTokens": 9, "topP": 0.5, "stopSequences": ["."]}
    exchange = one(FRAMEWORK | {"llm.provider": "aws", "llm.invocation_parameters": json.dumps(given)})
    assert exchange.prompt.body["inferenceConfig"] == given


@pytest.mark.parametrize(
    ("body", "is_over"),
    [
        (protobuf(traces(*[span(GENAI)] * 10)), False),
        (protobuf(traces(*[span({})] * 11)), True),
        (protobuf(logs(*[{}] * 11)), True),
        (protobuf(traces(span({}))) * 10, False),
        (b"\x0a\x00" * 100, True),
        (b"\xff" * 100, False),
    ],
    ids=["ten", "eleven", "logs", "a resource each", "empty resources", "garbage"],
)
def test_protobuf_is_counted_before_it_is_parsed(body, is_over):
    assert wire.has_more_than(10, body) == is_over


def test_other_spans_failed_calls_and_our_own_findings_give_nothing():
    others = [span({"http.method": "GET"}), span(GENAI | {"gen_ai.operation.name": "embeddings"})]
    others += [span(GENAI, status={"code": 2}), span(GENAI | {"saidwhy.audit.id": "1"})]
    assert read(traces(*others), traces(span(GENAI), scope="saidwhy")) == []


def test_a_call_that_two_tracers_record_is_read_once_but_a_like_call_is_not_lost():
    def at(seconds, attributes):
        return span(attributes, endTimeUnixNano=str(int(seconds * 1e9)))

    first = at(100, langfuse())
    assert len(read(traces(first, first, at(100.1, genai())))) == 1
    assert len(read(traces(first, at(100, langfuse()), at(105, genai())))) == 3
    assert len(read(traces(span(genai(id="7")), span(genai(id="7")), span(genai("Other?", id="7"))))) == 2


CALLED = span(genai(None, None))
ASKED = [log(CALLED, "gen_ai.user.message", {"content": "Sure?"})] * 2
CHOSEN = log(CALLED, "gen_ai.choice", {"finish_reason": "stop", "message": {"content": "Yes."}})


@pytest.mark.parametrize("seed", range(6))
def test_a_span_and_its_logs_join_in_any_order_and_a_resent_batch_adds_no_turn(seed):
    posts = [traces(CALLED), logs(*ASKED), logs(*ASKED), logs(CHOSEN)]
    random.Random(seed).shuffle(posts)
    (exchange,) = read(*posts)
    assert [turn.content for turn in exchange.prompt.conversation] == ["Sure?", "Sure?"]
    assert (exchange.reply.text, exchange.provenance.lost) == ("Yes.", "")


def test_logs_that_come_again_after_their_call_was_whole_are_not_a_second_call():
    assert len(read(traces(CALLED), logs(*ASKED, CHOSEN), logs(*ASKED, CHOSEN))) == 1


def test_half_a_call_waits_a_while_and_then_says_what_it_lacks():
    joiner = Joiner()
    list(forms.traced("", otlp.from_json(traces(CALLED), "traces"), joiner, 0))
    assert list(forms.overdue(joiner, 5)) == []
    ((_, call),) = forms.overdue(joiner, 11)
    assert "CAPTURE_MESSAGE_CONTENT" in call.parse().provenance.lost
    assert list(forms.overdue(joiner, math.inf)) == []
    assert "export the application's traces" in read(logs(*ASKED, CHOSEN))[0].provenance.lost


def test_phoenix_exports_are_read_flat_or_nested():
    ids = {"trace_id": "ab" * 16, "span_id": "cd" * 8}
    attributes = {key: value for key, value in OPENINFERENCE.items() if "kind" not in key}
    page = {
        "data": [
            {"context": ids, "span_kind": "LLM", "end_time": "2026-01-01T00:00:00Z", "attributes": attributes}
        ]
    }
    frame = {f"context.{key}": id for key, id in ids.items()} | {
        "span_kind": "LLM",
        "attributes.llm.model_name": "m",
        "attributes.llm.invocation_parameters": "{}",
        "attributes.llm.input_messages": [{"message.role": "user", "message.content": "Where is 7?"}],
        "attributes.llm.output_messages": [{"message": {"role": "assistant", "content": "It is lost."}}],
        "attributes.server": {"address": "h", "port": 1},
        "attributes.input.value": None,
    }
    assert read(page)[0].prompt.body == REQUEST
    assert (read(frame)[0].prompt.body["messages"], read(frame)[0].reply.text) == (
        MESSAGES[1:2],
        "It is lost.",
    )


def damaged(node, draw):
    if draw.random() < 0.03:
        return draw.choice(
            [None, 7, 1e400, True, "", "secret", "[", [], [[]], {}, ["secret"], {"secret": {}}]
        )
    if isinstance(node, dict):
        return {key: damaged(value, draw) for key, value in node.items()}
    if isinstance(node, str) and node.startswith(("[", "{")):
        return json.dumps(damaged(json.loads(node), draw))
    return [damaged(value, draw) for value in node] if isinstance(node, list) else node


def test_a_damaged_span_is_read_or_named_without_its_text_and_never_loses_its_neighbour():
    draw = random.Random(0)
    for attributes in [*WHOLE.values(), GENAI | {"gen_ai.provider.name": "aws.bedrock"}] * 60:
        *bad, good = read(traces(damaged(span(attributes), draw), span(genai("Still here?"))))
        assert "Still here?" in str(
            [s.prompt.conversation for s in (*bad, good) if not isinstance(s, BadEntry)]
        )
        assert not any("secret" in str(one) for one in (*bad, good) if isinstance(one, BadEntry))
