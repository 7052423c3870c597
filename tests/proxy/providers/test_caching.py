"""Replays read a warm prompt cache, and write nothing that will not be read."""

import pytest

from saidwhy.detectors.core.edits import Drop, Insert, Replace, apply
from saidwhy.proxy.providers import Usage, build_replay, read_request
from support.dialects import ANTHROPIC, BEDROCK, CHAT, RESPONSES

BRIEF, HOUR = {"type": "ephemeral"}, {"type": "ephemeral", "ttl": "1h"}
POINT = {"cachePoint": {"type": "default"}}
LONG = "A line of the handbook.\n" * 1000
OPENAI = "https://api.openai.com/v1"


def text(words, mark=None):
    return {"type": "text", "text": words} | ({"cache_control": mark} if mark else {})


def user(*content):
    return {"role": "user", "content": list(content)}


def replay(api, edits, upstream="http://localhost", served=None, **body):
    prompt = read_request(api.request(("user", "Hi"))[0], {"model": "m", **body})
    built = build_replay(prompt, edits, output_limit=50, upstream=upstream, served=served)
    said = [turn.content.split() for turn in read_request(prompt.path, built.body).conversation]
    assert said == [turn.content.split() for turn in apply(prompt.conversation, edits)]
    return built


def test_a_mark_ahead_of_the_edit_stays_as_it_was():
    system = [text(LONG, HOUR)]
    built = replay(ANTHROPIC, [Replace(1, 0, 2, "Yo")], system=system, messages=[user(text("Hi", BRIEF))])
    assert (built.body["system"], built.body["messages"]) == (system, [user(text("Yo"))])
    assert built.worst.long_write == built.input_bound


def test_an_unedited_replay_keeps_every_mark_and_key():
    fields = {"messages": [user(text("Hi", BRIEF))], "cache_control": BRIEF, "prompt_cache_key": "k"}
    assert fields.items() <= replay(CHAT, [], **fields).body.items()


@pytest.mark.parametrize("api", [ANTHROPIC, CHAT])
@pytest.mark.parametrize("edit", [Replace(1, 0, 2, "Yo"), Insert(1, "assistant", "Yo"), Drop(1)])
@pytest.mark.parametrize(("mark", "fields"), [(HOUR, {}), (None, {"cache_control": HOUR})])
def test_a_mark_behind_the_edit_moves_ahead_of_it_for_the_cheaper_lifetime(api, edit, mark, fields):
    messages = [{"role": "user", "content": LONG}, user(text("Hi")), user(text("Well?", mark))]
    built = replay(api, [edit], messages=messages, **fields)
    assert built.body["messages"][0] == user(text(LONG, BRIEF))
    assert (str(built.body).count("cache_control"), built.worst.long_write) == (1, 0)


def test_a_long_block_is_split_at_one_place_for_edits_near_its_end():
    def content(back):
        edit = Replace(0, len(LONG) - back, len(LONG) - back, "Thanks. ")
        return replay(ANTHROPIC, [edit], messages=[user(text(LONG, BRIEF))]).body["messages"][0]["content"]

    (head, tail), (same_head, _) = content(0), content(240)
    assert head == same_head and head["cache_control"] and head["text"].endswith("\n")
    assert head["text"] + tail["text"] == f"{LONG}Thanks. " and "cache_control" not in tail


def test_an_edit_at_the_very_start_leaves_nothing_to_cache():
    built = replay(ANTHROPIC, [Replace(0, 0, 1, "One")], messages=[user(text(LONG, BRIEF))])
    assert "cache_control" not in str(built.body)


def test_an_edit_that_every_replay_of_an_arm_shares_is_cached():
    edits = [Replace(0, 0, 1, "One"), Replace(1, 0, 0, "Thanks. ")]
    built = replay(ANTHROPIC, edits, system=[text(LONG, BRIEF)], messages=[user(text("Hi"))])
    assert built.body["system"][0]["cache_control"] == BRIEF


def test_bedrocks_cache_point_moves_too():
    built = replay(
        BEDROCK, [Replace(1, 0, 2, "Yo")], system=[{"text": LONG}], messages=[user({"text": "Hi"}, POINT)]
    )
    assert (built.body["system"], built.body["messages"]) == ([{"text": LONG}, POINT], [user({"text": "Yo"})])


@pytest.mark.parametrize(("api", "field"), [(CHAT, "messages"), (RESPONSES, "input")])
def test_openais_own_mark_moves_only_if_the_served_call_paid_for_a_long_write(api, field):
    turns = {field: [{"role": "system", "content": LONG}, {"role": "user", "content": "Hi"}]}
    edits = [Replace(1, 0, 2, "Yo")]
    cold = replay(api, edits, OPENAI, Usage(6000, 9, cache_write=6000), **turns).body
    assert (
        cold["prompt_cache_options"]
        == cold[field][0]["content"][0]["prompt_cache_breakpoint"]
        == {"mode": "explicit"}
    )
    assert "prompt_cache" not in str(
        replay(api, edits, OPENAI, Usage(6000, 9, cache_read=5900), **turns).body
    )
