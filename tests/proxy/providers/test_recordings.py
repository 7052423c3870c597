"""Real exchanges with twenty-one providers, from public test recordings."""

import json

import pytest

from saidwhy.detectors.core.edits import Replace
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.providers import AUDITABLE, Unreadable, build_replay, read_request, read_response
from support.needs import recordings


@pytest.fixture(scope="module")
def rows():
    return recordings("wire/exchanges")


@pytest.fixture(scope="module")
def successes(rows):
    return [row for row in rows if row["status"] < 400 and "error-in-200" not in row["tags"]]


def prompt_of(row):
    return read_request(row["path"], json.loads(row["request_body"]))


def completion_of(row):
    content_type = row["response_headers"].get("content-type", "")
    return read_response(prompt_of(row), row["response_body"].encode(), content_type)


def squeezed(text):
    return text and "".join(text.split())


def test_every_path_is_known(rows):
    assert [row["id"] for row in rows if not AUDITABLE.search(row["path"].partition("?")[0])] == []


def test_replies_are_read_as_expected(successes):
    for row in successes:
        reply, expect = completion_of(row).reply, row["expect"]
        assert squeezed(reply.text) == squeezed(expect["text"]), row["id"]
        assert squeezed(reply.reasoning) == squeezed(expect["reasoning"]), row["id"]
        assert len(reply.tool_calls) == expect["tool_calls"], row["id"]
        assert (reply.finish == "length") == ("truncated" in row["tags"]), row["id"]
        if reply.finish == "stop":
            assert all(call.name and json.loads(call.arguments) is not None for call in reply.tool_calls)


def test_tokens_include_what_the_headline_counts_leave_out(successes):
    for row in successes:
        completion, usage = completion_of(row), row["usage_inclusive"]
        assert completion.usage.input == (usage["input_tokens"] or 0), row["id"]
        if row["api"] == "openai-chat" and completion.usage.output != (usage["output_tokens"] or 0):
            total = json.loads(row["response_body"])["usage"]["total_tokens"]
            assert completion.usage.input + completion.usage.output == total, row["id"]
        else:
            assert completion.usage.output == (usage["output_tokens"] or 0), row["id"]


def test_an_error_inside_a_200_is_the_providers(rows):
    failed = [row for row in rows if "error-in-200" in row["tags"]]
    assert failed
    for row in failed:
        with pytest.raises(Unreadable) as caught:
            completion_of(row)
        assert caught.value.outcome is Outcome.PROVIDER_ERROR


def test_no_request_that_made_the_provider_act_is_replayed(successes):
    acted = [row for row in successes if {"server-tool", "background"} & set(row["tags"])]
    assert acted
    assert [row["id"] for row in acted if not prompt_of(row).obstacle] == []


def test_the_last_turn_of_any_other_request_can_be_edited(successes):
    for row in successes:
        prompt = prompt_of(row)
        if prompt.obstacle or prompt.conversation[-1].role == "assistant":
            continue
        *earlier, last = prompt.conversation
        edit = Replace(len(earlier), 0, 0, "Hello. ")
        replay = build_replay(prompt, [edit], output_limit=5000, upstream="http://localhost")
        again = read_request(replay.path, json.loads(replay.data))
        assert again.conversation[:-1] == tuple(earlier), row["id"]
        assert again.conversation[-1].content == "Hello. " + last.content, row["id"]
        assert again.output_limit == replay.output_limit == 5000, row["id"]


def test_the_input_bound_is_never_below_the_providers_count(successes):
    for row in successes:
        if not (prompt := prompt_of(row)).obstacle:
            replay = build_replay(prompt, [], output_limit=100, upstream="http://localhost")
            assert replay.input_bound >= (row["usage_inclusive"]["input_tokens"] or 0), row["id"]
