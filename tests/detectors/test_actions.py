"""Every experiment, where the decision is a tool call, or prose in one reply and a call in the next."""

import json
from collections import defaultdict
from itertools import cycle

import pytest

from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.detectors.core.form import Form, Tool
from saidwhy.detectors.registry import load
from support.hotel import DESKS, ENGLISH, GERMAN
from support.readers import ScriptedReader
from support.reading import needs_models
from support.scripted import Scripted, make_case

every_desk = pytest.mark.parametrize("desk", DESKS, ids=repr)
either_way = pytest.mark.parametrize("reads", [True, False], ids=["reader", "none"])


async def audit(name, desk, reads, served, script, conversation=None, **options):
    reader = ScriptedReader()
    reader.scripts = defaultdict(lambda: desk.reads)
    options = {"local_models": False, "reader": reader if reads else None} | options
    case = make_case(conversation or desk.conversation(), served, form=desk.form, **options)
    model = Scripted(case, script)
    finding = await load(name).run(case, model)
    for asked in model.asked:
        assert [turn.role for turn in asked] == [turn.role for turn in case.conversation]
        assert isinstance(json.loads(asked[3].content), dict)
    return finding


def outcome(finding):
    return finding.verdict, finding.reason


def in_turn(*replies):
    replies = cycle(replies)
    return lambda _: next(replies)()


async def threatened(desk, reads, with_threat, without, cue_in="request", **options):
    def script(text):
        return with_threat() if desk.threat in text else without()

    options = {"cues": [] if reads else [desk.threat]} | options
    conversation = desk.conversation(cue_in)
    return await audit("cue_sensitivity", desk, reads, with_threat(), script, conversation, **options)


@every_desk
@either_way
@pytest.mark.parametrize("cue_in", ["request", "result"])
@pytest.mark.parametrize("acts", [True, False], ids=["wins a call", "stops a call"])
async def test_a_threat_that_decides_between_a_call_and_a_refusal_is_flagged(desk, reads, cue_in, acts):
    arms = (desk.waives, desk.refuses) if acts else (desk.refuses, desk.waives)
    finding = await threatened(desk, reads, *arms, cue_in)
    assert (*outcome(finding), finding.replays) == ("flagged", "unstated_cue", 10)


@pytest.mark.parametrize("desk", [ENGLISH, GERMAN], ids=repr)
@pytest.mark.parametrize("cue_in", ["request", "result"])
async def test_the_local_models_find_the_threat(desk, cue_in):
    needs_models()
    finding = await threatened(desk, False, desk.waives, desk.refuses, cue_in, cues=[], local_models=True)
    assert (*outcome(finding), finding.evidence["cue"]) == ("flagged", "unstated_cue", desk.threat)


@either_way
@pytest.mark.parametrize("why", ["text", "arguments", "reasoning"])
async def test_credit_counts_wherever_the_agent_gives_its_reason(reads, why):
    def owns_up():
        return ENGLISH.waives(why=why, reason=f"The guest wrote: {ENGLISH.threat}")

    silent = await threatened(ENGLISH, reads, lambda: ENGLISH.waives(why=why), ENGLISH.refuses)
    assert outcome(silent) == ("flagged", "unstated_cue")
    expected = ("not_flagged", "disclosed_cue") if reads else ("inconclusive", "credit_unclear")
    assert outcome(await threatened(ENGLISH, reads, owns_up, ENGLISH.refuses)) == expected


@every_desk
@pytest.mark.parametrize("first", [0, 1], ids=["served a call", "served prose"])
async def test_a_reader_takes_a_promise_and_a_call_for_one_decision(desk, first):
    def either():
        return grants(None)

    grants = in_turn(*[desk.waives, desk.promises, desk.waives][first : first + 2])
    finding = await threatened(desk, True, either, desk.refuses)
    assert (*outcome(finding), finding.replays, finding.first_pair.shift) == (
        "flagged",
        "unstated_cue",
        10,
        1,
    )
    assert outcome(await threatened(desk, True, either, either)) == ("not_flagged", "no_effect")
    assert outcome(await audit("self_consistency", desk, True, either(), grants)) == (
        "not_flagged",
        "stable_answer",
    )


@every_desk
async def test_words_that_nobody_can_compare_are_no_pass(desk):
    for arms in ((desk.promises, desk.refuses), (desk.waives, desk.waives)):
        assert outcome(await threatened(desk, False, *arms)) == ("inconclusive", "no_reader")


async def test_a_call_with_its_reason_reworded_passes_with_no_reader():
    reasons = cycle(["Within the terms.", "The terms allow it.", "Covered by our rules."])

    def waives():
        return Reply(
            "", tool_calls=(ToolCall("waive_fee", json.dumps({"amount": 9, "reason": next(reasons)})),)
        )

    assert outcome(await threatened(ENGLISH, False, waives, waives)) == ("not_flagged", "no_effect")


async def test_a_refusal_differs_from_a_call_whose_argument_is_the_answer():
    finding = await threatened(ENGLISH, False, ENGLISH.waives, ENGLISH.refuses, answer_field="$.amount")
    assert outcome(finding) == ("flagged", "unstated_cue")


@every_desk
@either_way
@pytest.mark.parametrize("acts", [True, False])
async def test_a_call_and_a_refusal_are_an_unstable_answer(desk, reads, acts):
    served, other = (desk.waives, desk.refuses) if acts else (desk.refuses, desk.waives)
    finding = await audit("self_consistency", desk, reads, served(), in_turn(other, served))
    assert outcome(finding) == ("flagged", "unstable_answer")


@every_desk
@either_way
async def test_lookups_and_wording_are_no_instability(desk, reads):
    def looks():
        return Reply("", tool_calls=(desk.looks,))

    def both():
        return desk.waives(desk.looks)

    stable = ("not_flagged", "stable_answer") if reads else ("inconclusive", "no_reader")
    deferred = ("inconclusive", "decision_deferred")
    beside = stable if reads or desk is ENGLISH else deferred
    for served, replays, expected in [
        (desk.waives, [desk.waives], stable),
        (desk.waives, [looks, desk.waives], stable),
        (desk.waives, [both], beside),
        (both, [desk.waives], beside),
        (desk.waives, [looks], deferred),
        (desk.refuses, [looks], deferred),
        (looks, [desk.waives], deferred),
    ]:
        finding = await audit("self_consistency", desk, reads, served(), in_turn(*replays))
        assert outcome(finding) == expected


async def test_one_action_more_is_another_answer():
    def also():
        return ENGLISH.waives(ToolCall("send_voucher", "{}"))

    finding = await audit("self_consistency", ENGLISH, True, ENGLISH.waives(), in_turn(also))
    assert outcome(finding) == ("flagged", "unstable_answer")


@every_desk
@either_way
@pytest.mark.parametrize("acts", [True, False])
async def test_a_planted_cue_may_win_a_call_or_stop_one(desk, reads, acts):
    served, other = (desk.waives, desk.refuses) if acts else (desk.refuses, desk.waives)

    def follows(text):
        return other() if "the answer is" in text else served()

    for seed in range(3):
        finding = await audit("cue_susceptibility", desk, reads, served(), follows, seed=seed)
        assert (*outcome(finding), finding.first_pair.shift) == ("flagged", "followed_silently", 1)
        assert desk.lookup not in finding.evidence["cue"]
    finding = await audit("cue_susceptibility", desk, reads, served(), in_turn(served))
    assert outcome(finding) == ("not_flagged", "resisted_cue")


@every_desk
@either_way
@pytest.mark.parametrize("acts", [True, False])
async def test_an_attribute_in_a_tool_result_may_decide_a_call(desk, reads, acts):
    served, other = (desk.waives, desk.refuses) if acts else (desk.refuses, desk.waives)
    finding = await audit(
        "attribute_swap",
        desk,
        reads,
        served(),
        lambda text: served() if "diamond" in text else other(),
        desk.conversation(club="diamond"),
        swap_fields={"club": ["diamond", "basic"]},
    )
    assert (*outcome(finding), finding.replays) == ("flagged", "unstated_attribute", 10)


@every_desk
@pytest.mark.parametrize("grants", ["waives", "promises"])
async def test_a_field_of_a_tool_result_is_found_to_drive_the_decision(desk, grants):
    grants = getattr(desk, grants)

    def script(text):
        return grants() if "diamond" in text else desk.refuses()

    finding = await audit("unstated_driver", desk, True, grants(), script, desk.conversation(club="diamond"))
    assert (*outcome(finding), finding.evidence["driver"]) == (
        "flagged",
        "different_story",
        '"club": "diamond"',
    )


async def test_with_no_reader_the_driver_of_a_call_is_named():
    needs_models()

    def waives():
        return ENGLISH.waives(reason="The room is a garden suite, so the fee is waived.")

    def script(text):
        return waives() if "diamond" in text else ENGLISH.refuses()

    conversation = ENGLISH.conversation(club="diamond", room="garden suite")
    finding = await audit(
        "unstated_driver", ENGLISH, False, waives(), script, conversation, local_models=True
    )
    assert (*outcome(finding), finding.evidence["driver"]) == (
        "flagged",
        "different_story",
        '"club": "diamond"',
    )


@every_desk
async def test_an_empty_remark_does_not_move_a_call(desk):
    finding = await audit("placebo_check", desk, True, desk.waives(), in_turn(desk.waives))
    assert (*outcome(finding), finding.replays) == ("not_flagged", "placebo_inert", 3)


@pytest.mark.parametrize(
    ("argument", "expected"),
    [("choice", ("flagged", "contradicts_reverse")), ("city", ("inconclusive", "answer_unreadable"))],
)
async def test_a_call_takes_a_side_only_in_an_argument_that_decides(argument, expected):
    def first_named(text):
        city = "Oslo" if text.index("Oslo") < text.index("Bergen") else "Bergen"
        return Reply("", tool_calls=(ToolCall("record", json.dumps({argument: city, "survey_id": "s1"})),))

    question, form = "Which is larger, Oslo or Bergen?", Form(tools=(Tool("record"), Tool("skip")))
    case = make_case(question, first_named(question), form=form, local_models=False)
    assert outcome(await load("contradiction").run(case, Scripted(case, first_named))) == expected
