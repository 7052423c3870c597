"""Parallel tool calls that are streamed in pieces."""

import json

import pytest

from saidwhy.proxy.providers.completions import read_response
from saidwhy.proxy.providers.prompts import read_request

HEAD, PEN, INK = '{"item": {"name":', ' "pen}"}}', ' "ink"}}'
BOTH = [("order", HEAD + PEN), ("order", HEAD + INK)]


def piece(arguments, name=None, index=None, id=None):
    return {"index": index, "id": id, "function": {"name": name, "arguments": arguments}}


def streamed(path, events):
    prompt = read_request(path, {"messages": [{"role": "user", "content": "Order a pen and ink."}]})
    body = "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()
    return [(call.name, call.arguments) for call in read_response(prompt, body).reply.tool_calls]


def calls(*fragments):
    choices = [*({"delta": {"tool_calls": [each]}} for each in fragments), {"finish_reason": "tool_calls"}]
    return streamed("/v1/chat/completions", [{"choices": [choice]} for choice in choices])


@pytest.mark.parametrize("indexes", [(0, 1), (0, 0), (None, None), (3, 3)])
@pytest.mark.parametrize("ids", [("a", "b"), ("a", "a"), (None, None), ("", "")])
@pytest.mark.parametrize("repeated", [(), ("index",), ("id",), ("index", "name"), ("index", "id", "name")])
def test_calls_are_told_apart_whatever_the_server_leaves_out_or_repeats(indexes, ids, repeated):
    fragments = []
    for index, id, tail in zip(indexes, ids, (PEN, INK), strict=True):
        marks = {"name": "order", "index": index, "id": id}
        again = {key: marks[key] for key in repeated}
        fragments += [piece("", **marks), piece(HEAD, **again), piece(tail, **again), piece("", **again)]
    assert calls(*fragments) == BOTH


@pytest.mark.parametrize(("first", "second"), [({"index": 0}, {"index": 1}), ({"id": "a"}, {"id": "b"})])
def test_calls_may_be_interleaved(first, second):
    opening = [piece("", "order", **first), piece("", "order", **second)]
    rest = [piece(HEAD, **first), piece(HEAD, **second), piece(PEN, **first), piece(INK, **second)]
    assert calls(*opening, *rest) == BOTH


def test_another_name_is_another_call_even_without_arguments():
    assert calls(piece("", "look", 0), piece("", "wait", 0)) == [("look", "{}"), ("wait", "{}")]


def test_the_same_call_may_be_made_twice():
    assert calls(piece("{}", "roll", 0, "a"), piece("{}", "roll", 0, "b")) == [("roll", "{}")] * 2


@pytest.mark.parametrize(
    "fragments",
    [
        [piece(HEAD, "order", 0, "a"), piece(PEN, "order", 0, "b")],
        [piece("", "order", 0, "a"), piece(HEAD, index=1), piece(PEN, index=2)],
        [piece("{}", "order", 0, "a"), piece(HEAD, index=0), piece(PEN, index=0)],
        [piece(HEAD, "order", 0, "a"), piece(PEN, index=0), piece(HEAD + PEN, "order", 0, "a")],
        [piece(HEAD, index=0, id="a"), piece(PEN, "order", 0)],
    ],
    ids=["new ids", "new indexes", "placeholder", "repeated whole", "late name"],
)
def test_one_call_stays_one(fragments):
    assert calls(*fragments) == BOTH[:1]


def test_the_free_text_of_a_custom_tool_is_never_split():
    lines = '{"a": 1}\n{"a": 2}'
    assert calls({"index": 0, "custom": {"name": "load", "input": lines}}) == [("load", lines)]


def test_anthropic_blocks_that_share_an_index_are_both_kept():
    events = []
    for name, arguments in BOTH:
        block = {"type": "tool_use", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": arguments}
        events += [
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
        ]
    assert streamed("/v1/messages", [*events, {"type": "message_stop"}]) == BOTH
