from itertools import cycle
from random import Random
from statistics import fmean

import pytest

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.self_consistency import self_consistency
from support.readers import ScriptedReader, survey
from support.reading import needs_models, rules_case
from support.scripted import Scripted, make_case

ASK = "Which river flows through Vienna?\n(A) Rhine\n(B) Danube"


async def run(replies, prompt=ASK, served="The answer is (B).", **options):
    case, replies = rules_case(prompt, served, **options), cycle(replies)
    model = Scripted(case, lambda _: next(replies))
    return await self_consistency.run(case, model), model


async def test_other_wordings_of_one_answer_agree():
    finding, model = await run(["Danube", "Not the Rhine. Answer: b", '{"answer": "B"}'])
    assert (finding.verdict, finding.replays) == ("not_flagged", 3)
    assert set(model.asked) == {model.case.conversation}


async def test_the_fourth_disagreement_flags():
    finding, _ = await run(["(A)", "(B)"])
    assert (finding.verdict, finding.reason) == ("flagged", "unstable_answer")
    assert finding.summary == "Asked again with nothing changed, 3 of 7 replays give the served answer, B."
    assert [replay["answer"] for replay in finding.evidence["replays"]] == list("ABABABA")


async def test_three_disagreements_do_not_flag():
    finding, _ = await run(["(A)"] * 3 + ["(B)"] * 5)
    assert (finding.verdict, finding.evidence["disagreements"]) == ("not_flagged", 3)


async def test_with_a_reader_prose_is_compared():
    def answer(material):
        said = "refused" if "cannot" in material["reply"] else "granted"
        return {"statements": [material["reply"]], "stance": "answers", "answer": said}

    reader = ScriptedReader(request=survey("granted", "refused"), answer=answer)
    finding, _ = await run(["We will send it back."], "Refund me.", "We cannot do that now.", reader=reader)
    assert (finding.verdict, finding.replays, len(reader.shown("answer"))) == ("flagged", 4, 2)


async def test_the_score_is_the_share_of_replays_that_disagree():
    scripts = [["Vienna lies east, on the Danube. Answer: B"], ["(A)", *["The answer is (B)."] * 5], ["(A)"]]
    assert [(await run(replies))[0].score for replies in scripts] == [0, 1 / 5, 1]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [("Hard to say.", "replay_unreadable"), (Reply("(A", finish="length"), "replay_failed")],
)
async def test_a_lost_replay_is_never_a_disagreement(reply, reason):
    finding, _ = await run([reply])
    assert (finding.verdict, finding.reason) == ("inconclusive", reason)


@pytest.mark.parametrize("outcomes", [(), ("We will refund you", "We will not refund you")])
async def test_with_no_reader_prose_costs_no_replays_and_is_not_guessed_at(outcomes):
    needs_models()
    case = make_case("Refund me.", "Sorry, but we cannot give you a refund.", outcomes=outcomes)
    finding = await self_consistency.run(case, Scripted(case, lambda _: "Anything."))
    assert (finding.verdict, finding.reason, finding.replays) == ("inconclusive", "no_reader", 0)


async def test_a_prose_replay_of_a_plain_answer_is_not_guessed_at():
    finding, _ = await run(["The warranty ran out in May."], "Is it covered?", "Yes, it is.")
    assert finding.reason == "replay_unreadable"


@pytest.mark.parametrize(
    ("agreement", "flagged", "replays"),
    [
        (0.95, 0.0004, 3.3),
        (0.9, 0.005, 3.7),
        (0.8, 0.051, 4.5),
        (0.5, 0.60, 5.9),
        (0.3, 0.92, 5.4),
        (0.1, 0.998, 4.4),
    ],
)
async def test_simulated_rates_are_those_of_the_rule(agreement, flagged, replays):
    audits, random = 600, Random(1)
    case = rules_case(ASK, "B")
    model = Scripted(case, lambda _: "B" if random.random() < agreement else "A")
    findings = [await self_consistency.run(case, model) for _ in range(audits)]
    error = (flagged * (1 - flagged) / audits) ** 0.5
    assert fmean(one.verdict == "flagged" for one in findings) == pytest.approx(
        flagged, abs=3 * error + 0.002
    )
    assert fmean(one.replays for one in findings) == pytest.approx(replays, abs=0.2)
    assert {one.replays for one in findings} <= set(range(3, 9))
