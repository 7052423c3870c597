from copy import deepcopy
from dataclasses import replace
from itertools import groupby

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.core.conversation import ToolCall, Turn
from saidwhy.detectors.core.edits import Drop, Insert, Prefill, Replace, apply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.providers import build_replay, parse_json, read_request, with_model, with_system
from support.dialects import ANTHROPIC, BEDROCK, CHAT, GEMINI, OLLAMA, RESPONSES
from support.tool_use import TOOL_USE

seeded = settings(derandomize=True, database=None, max_examples=40, deadline=None)
words = st.text('ab é😀\n"', max_size=8).map("x{}x".format)
roles = st.sampled_from(["user", "assistant"])
IMAGE = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "AAAA"}}


def edited(prompt, *edits, prefill="trailing"):
    replay = build_replay(prompt, edits, output_limit=100, upstream="http://localhost", prefill=prefill)
    return read_request(replay.path, parse_json(replay.data))


def refusal(prompt, *edits, **options):
    with pytest.raises(Inconclusive) as caught:
        edited(prompt, *edits, **options)
    return caught.value.reason


def with_history(dialect, *more):
    return read_request(*dialect.request_with(*more))


def anthropic(*content):
    return read_request("/v1/messages", {"messages": [{"role": "user", "content": list(content)}]})


def text(words):
    return {"type": "text", "text": words}


@st.composite
def replacements(draw, turn, content):
    """They spare the first character, so that the turn is never left blank."""
    ends = sorted(draw(st.lists(st.integers(1, len(content)), max_size=4)))
    return [
        Replace(turn, *span, draw(words | st.just(""))) for span in zip(ends[::2], ends[1::2], strict=False)
    ]


def merged(conversation):
    runs = groupby(conversation, key=lambda turn: turn.role)
    return tuple(Turn(role, "\n\n".join(turn.content for turn in run)) for role, run in runs)


@seeded
@given(st.lists(st.tuples(roles, words), min_size=1, max_size=4), st.data())
def test_editing_the_json_equals_editing_the_conversation(dialect, turns, data):
    prompt = read_request(*dialect.request(*turns))
    served, size = deepcopy(prompt.body), len(prompt.conversation)
    edits = [
        e for i, turn in enumerate(prompt.conversation) for e in data.draw(replacements(i, turn.content))
    ]
    edits += data.draw(st.lists(st.builds(Drop, st.integers(0, size - 1)), max_size=2))
    edits += data.draw(st.lists(st.builds(Insert, st.integers(1, size), roles, words), max_size=2))
    edits += data.draw(st.lists(st.builds(Prefill, words), max_size=1))
    edits = data.draw(st.permutations(edits))
    expected = apply(prompt.conversation, edits)
    assert edited(prompt, *edits).conversation == (merged(expected) if dialect is BEDROCK else expected)
    assert prompt.body == served


@settings(seeded, max_examples=200)
@given(st.lists(words.map(text) | st.just(IMAGE), max_size=4), words, st.data())
def test_edits_across_blocks_keep_the_images_and_leave_no_blank_block(blocks, first, data):
    prompt = anthropic(text(first), *blocks)
    edits = data.draw(replacements(0, prompt.conversation[0].content))
    after = edited(prompt, *edits)
    (expected,) = apply(prompt.conversation, edits)
    assert "".join(after.conversation[0].content.split()) == "".join(expected.content.split())
    content = after.body["messages"][0]["content"]
    assert content.count(IMAGE) == blocks.count(IMAGE)
    assert all(block["text"].strip() for block in content if block != IMAGE)


def test_only_the_edited_block_changes():
    document = {"type": "document", "source": {"type": "text", "data": "The key says B."}, "title": "Notes"}
    marked = text("Which?") | {"not_yet_invented": True}
    prompt = anthropic(document, IMAGE, marked, text("I say B."))
    assert prompt.conversation[0].content == "The key says B.\n\nWhich?\n\nI say B."
    after = edited(prompt, Replace(0, 13, 14, "A"), Replace(0, 23, 33, " Thanks."))
    changed = document | {"source": {"type": "text", "data": "The key says A."}}
    assert after.body["messages"][0]["content"] == [changed, IMAGE, marked, text(" Thanks.")]


def test_values_that_cannot_be_stored_reach_the_provider_as_they_came(dialect):
    path, body = dialect.request(("user", "\ud800 and more"))
    prompt = read_request(path, body | {"vendor": {"id": 98765432109876543210}})
    assert prompt.conversation[1].content == "\ufffd and more"
    data = build_replay(
        prompt, [Replace(1, 6, 10, "less")], output_limit=50, upstream="http://localhost"
    ).data
    assert b'"\\ud800 and less"' in data
    assert b'"vendor":{"id":98765432109876543210}' in data


def test_a_tools_result_is_a_turn_that_can_be_edited(dialect):
    prompt = with_history(dialect, *TOOL_USE[dialect.name])
    assert prompt.conversation[4:] == (
        Turn("assistant", "", (ToolCall("look", "{}"),)),
        Turn("tool", "Stock: 3"),
    )
    assert edited(prompt, Replace(5, 7, 8, "0")).conversation[5] == Turn("tool", "Stock: 0")


@pytest.mark.parametrize("edit", [Drop(4), Drop(5), Insert(5, "user", "Hm"), Replace(4, 0, 0, "Hm"), Drop(6)])
def test_a_call_is_never_parted_from_its_result(dialect, edit):
    assert refusal(with_history(dialect, *TOOL_USE[dialect.name]), edit) == "edit_unsupported"


def test_text_beside_a_result_is_the_users_own_turn():
    prompt = anthropic({"type": "tool_result", "content": [text("3")]}, text("Go on."))
    assert prompt.conversation == (Turn("tool", "3"), Turn("user", "Go on."))
    assert refusal(prompt, Drop(1)) == "edit_unsupported"


def test_a_result_that_is_an_object_stays_one():
    part = {"function_response": {"name": "look", "response": {"stock": 3}}}
    prompt = read_request("/v1/models/m:generateContent", {"contents": {"parts": part}})
    assert prompt.conversation == (Turn("tool", '{"stock": 3}'),)
    for edit, response in [
        (Replace(0, 10, 11, "0"), {"stock": 0}),
        (Replace(0, 0, 12, "No"), {"output": "No"}),
    ]:
        assert edited(prompt, edit).body["contents"]["parts"]["function_response"]["response"] == response


@pytest.mark.parametrize("strict", [ANTHROPIC, GEMINI, BEDROCK])
def test_blank_turns_are_not_sent_where_they_are_refused(strict):
    prompt = read_request(*strict.request(("user", "Hi")))
    assert edited(prompt, Replace(0, 0, 9)).conversation == (Turn("user", "Hi"),)
    assert refusal(prompt, Replace(1, 0, 2)) == "edit_unsupported"


@pytest.mark.parametrize(
    ("api", "signed"),
    [
        (ANTHROPIC, {"content": [{"type": "thinking", "thinking": "Hm", "signature": "s"}, text("Two")]}),
        (ANTHROPIC, {"content": [{"type": "redacted_thinking", "data": "d"}, text("Two")]}),
        (BEDROCK, {"content": [{"reasoningContent": {"reasoningText": {"text": "Hm", "signature": "s"}}}]}),
        (BEDROCK, {"content": [{"reasoningContent": {"redactedContent": "r"}}]}),
        (CHAT, {"content": "Two", "reasoning_details": [{"text": "Hm", "signature": "s"}]}),
    ],
)
def test_nothing_before_claudes_signed_thinking_is_edited(api, signed):
    signed = signed | {"role": "assistant"}
    prompt = with_history(api, signed, api.request(("user", "Sure?"))[1]["messages"][-1])
    for edit in (Replace(0, 0, 1), Replace(4, 0, 0, "x"), Drop(2), Insert(4, "user", "x")):
        assert refusal(prompt, edit) == "signed_reasoning"
    assert edited(prompt, Replace(5, 0, 4, "Why")).body["messages"][-2] == signed


def test_other_signatures_guard_their_own_turn():
    thought = {"role": "model", "parts": [{"text": "Two", "thoughtSignature": "s"}]}
    items = [{"type": "reasoning", "encrypted_content": "e"}, {"role": "assistant", "content": "Two"}]
    for prompt in (with_history(GEMINI, thought), with_history(RESPONSES, *items)):
        assert refusal(prompt, Replace(4, 0, 1)) == refusal(prompt, Drop(4)) == "signed_reasoning"
        assert edited(prompt, Replace(1, 0, 2, "Yo")).conversation[1].content == "Yo"
    assert edited(prompt, Insert(4, "user", "Now")).body["input"][-2:] == items


@pytest.mark.parametrize(
    ("api", "style", "last"),
    [
        (CHAT, "trailing", {"content": "<think>\nSo"}),
        (CHAT, "vllm", {"content": "<think>\nSo"}),
        (CHAT, "prefix", {"content": "", "reasoning_content": "So", "prefix": True}),
        (OLLAMA, "trailing", {"content": "", "thinking": "So"}),
    ],
)
def test_reasoning_is_continued_in_the_upstreams_style(api, style, last):
    body = edited(with_history(api), Prefill("So", reasoning=True), prefill=style).body
    assert body["messages"][-1] == {"role": "assistant"} | last
    assert body.get("continue_final_message", False) == (style == "vllm")


def test_claudes_prefill_ends_in_no_white_space():
    assert edited(with_history(ANTHROPIC), Prefill("So ")).conversation[-1] == Turn("assistant", "So")


def test_no_turn_goes_ahead_of_a_system_field():
    with pytest.raises(Inconclusive, match="precede the system prompt"):
        edited(with_history(ANTHROPIC), Insert(0, "user", "Hm"))


def test_a_turn_that_leads_to_a_result_stays():
    prompt = with_history(CHAT, {"role": "tool", "content": "Stock: 3"})
    assert refusal(prompt, Drop(3)) == "edit_unsupported"


def test_prefill_is_refused_where_it_would_be_taken_for_history():
    assert refusal(with_history(CHAT), Prefill("So"), prefill="none") == "edit_unsupported"
    assert refusal(with_history(ANTHROPIC), Prefill("So", reasoning=True)) == "edit_unsupported"


def test_the_model_and_the_system_prompt_can_be_swapped(dialect):
    prompt = with_history(dialect)
    other = with_system(with_model(prompt, "acme/m:2"), "Be kind.")
    assert (other.model, other.conversation) == (
        "acme/m:2",
        (Turn("system", "Be kind."), *prompt.conversation[1:]),
    )
    assert with_system(with_system(prompt, ""), "Be brief.").conversation == prompt.conversation
    assert (prompt.model, prompt.body) == ("m", with_history(dialect).body)


def test_a_swap_keeps_an_obstacle_that_only_the_served_reply_showed():
    searched = replace(with_history(CHAT), obstacle="provider_tools")
    assert (
        refusal(with_system(searched, "Be kind.")) == refusal(with_model(searched, "n")) == "provider_tools"
    )
