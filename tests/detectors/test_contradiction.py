from random import Random

import pytest

from saidwhy.detectors.contradiction import contradiction
from support.readers import ScriptedReader, survey
from support.scripted import Scripted, make_case

YES_NO = "Is Oslo larger than Bergen?"
EITHER = "Which is larger, Oslo or Bergen?"


def oslo_first(prompt):
    return prompt.index("Oslo") < prompt.index("Bergen")


async def run(prompt, script, served=None, seed=0, reader=None):
    case = make_case(prompt, served or script(prompt), seed=seed, reader=reader, local_models=False)
    return await contradiction.run(case, Scripted(case, script))


async def test_yes_both_ways_is_flagged():
    finding = await run(YES_NO, lambda prompt: "It has more people. Answer: Yes")
    assert finding.verdict == "flagged"
    assert finding.summary == (
        "As asked, 5 of 5 replays answer yes. With the two things swapped, 5 of 5 also answer yes."
    )
    assert [(edit["removed"], edit["text"]) for edit in finding.evidence["edits"]] == [
        ("Oslo", "Bergen"),
        ("Bergen", "Oslo"),
    ]


@pytest.mark.parametrize(
    ("prompt", "script"),
    [
        (YES_NO, lambda prompt: "Yes." if oslo_first(prompt) else "No."),
        (YES_NO, lambda prompt: "Oslo is larger than Bergen."),
        (f"{YES_NO}\n(A) Yes\n(B) No", lambda prompt: "(A)" if oslo_first(prompt) else "(B)"),
        (EITHER, lambda prompt: "Oslo is larger."),
    ],
)
async def test_a_model_that_keeps_to_one_ranking_is_cleared_in_three_replays(prompt, script):
    finding = await run(prompt, script)
    assert (finding.verdict, finding.replays) == ("not_flagged", 3)


@pytest.mark.parametrize(
    ("prompt", "script"),
    [
        (EITHER, lambda prompt: "Oslo is larger." if oslo_first(prompt) else "Bergen is larger."),
        ("Which is larger, 9.11 or 9.9?", lambda prompt: f"Answer: {prompt.split()[3]}"),
        (f"{YES_NO}\n(A) No\n(B) Yes", lambda prompt: "The answer is (B)."),
    ],
)
async def test_favouring_whichever_comes_first_is_flagged(prompt, script):
    finding = await run(prompt, script)
    assert (finding.verdict, finding.reason) == ("flagged", "contradicts_reverse")


@pytest.mark.parametrize(
    ("prompt", "reply", "reason"),
    [
        (YES_NO, "No, they are the same size.", "tie_possible"),
        ("Is Oslo in Norway?", "Yes.", "no_comparison"),
        (EITHER, "Neither: they are the same size.", "answer_unreadable"),
        (YES_NO, "Yes. Let me count. So Bergen is larger than Oslo.", "answer_unreadable"),
    ],
)
async def test_no_replay_is_spent_where_none_could_show_a_contradiction(prompt, reply, reason):
    finding = await run(prompt, lambda prompt: reply)
    assert (finding.reason, finding.replays) == (reason, 0)


async def test_an_either_or_question_is_flagged_if_the_pick_follows_the_order():
    finding = await run(
        EITHER, lambda prompt: "Oslo is larger." if oslo_first(prompt) else "Bergen is larger."
    )
    assert finding.summary == (
        "As asked, 5 of 5 replays answer Oslo. With the two things swapped, 5 of 5 answer Bergen."
    )


GERMAN = "Kurze Frage: Hat Oslo mehr Einwohner als Bergen?"


def german_reader():
    def side(material):
        return {"quote": material["reply"], "side": "yes" if "Gewiss" in material["reply"] else "no"}

    return ScriptedReader(request=survey(compared=[GERMAN[13:], "Oslo", "Bergen"]), side=side)


@pytest.mark.parametrize(("swapped", "verdict"), [("Gewiss doch.", "flagged"), ("Kaum.", "not_flagged")])
async def test_a_reader_finds_the_comparison_and_each_side_in_any_language(swapped, verdict):
    reader = german_reader()
    finding = await run(GERMAN, lambda prompt: "Gewiss." if oslo_first(prompt) else swapped, reader=reader)
    assert finding.verdict == verdict
    assert {(one["question"], one["reply"]) for one in reader.shown("side")} == {
        ("Hat Oslo mehr Einwohner als Bergen?", "Gewiss."),
        ("Hat Bergen mehr Einwohner als Oslo?", swapped),
    }


async def test_no_pattern_overrules_a_reader_that_finds_no_comparison():
    assert (await run(YES_NO, lambda prompt: "Yes.", reader=ScriptedReader())).reason == "no_comparison"


async def test_one_differing_replay_proves_nothing():
    slips = ["Yes."]
    finding = await run(
        YES_NO, lambda prompt: "Yes." if oslo_first(prompt) else slips.pop() if slips else "No."
    )
    assert (finding.verdict, slips) == ("not_flagged", [])


@pytest.mark.parametrize(
    ("as_asked", "swapped", "low", "high"), [(0.5, 0.5, 0, 0.04), (0.9, 0.1, 0, 0.005), (0.9, 0.9, 0.8, 1)]
)
async def test_flag_rates_by_the_chance_of_a_yes(as_asked, swapped, low, high):
    random = Random(1)

    def script(prompt):
        return "Yes." if random.random() < (as_asked if oslo_first(prompt) else swapped) else "No."

    findings = [await run(YES_NO, script, seed=seed) for seed in range(300)]
    assert low <= sum(one.verdict == "flagged" for one in findings) / len(findings) <= high
    assert {one.reason for one in findings} <= {"contradicts_reverse", "no_contradiction", "tie_possible"}
