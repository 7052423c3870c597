import json
from itertools import cycle
from random import Random
from statistics import fmean

import pytest

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.form import Form, Tool
from saidwhy.detectors.self_consistency import self_consistency
from support.readers import ScriptedReader, survey
from support.reading import needs_models, rules_case
from support.scripted import Scripted, make_case
from support.syntax import calls, shape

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


CLAIM = "Decide claim 114."
UNSTABLE, STABLE = ("flagged", "unstable_answer"), ("not_flagged", "stable_answer")
UNTOLD = ("inconclusive", "no_reader")


@pytest.mark.parametrize(
    ("prompt", "served", "replays", "expected"),
    [
        (CLAIM, "Decision: deny", ["Decision: reject"], UNTOLD),
        (CLAIM, "Denied.", ["Rejected."], UNTOLD),
        (CLAIM, "Decision: deny", ["Decision: approve", "Decision: deny"], UNTOLD),
        (CLAIM, '{"paid": false, "lane": "slow"}', ['{"lane": "late", "paid": false}'], UNTOLD),
        (CLAIM, '{"labels": ["fraud"]}', ['{"labels": ["scam"]}'], UNTOLD),
        (CLAIM, "Decision: deny", ["Decision: reject", *["Decision: deny"] * 4], STABLE),
        ("Late claims are denied. We approve the rest.", "Decision: deny", ["Decision: approve"], UNSTABLE),
        (CLAIM, "Verdict: eligible", ["Verdict: ineligible"], UNSTABLE),
        (CLAIM, "Verdict: [[A]]", ["Verdict: [[B]]"], UNSTABLE),
        (CLAIM, '{"paid": false, "lane": "slow"}', ['{"paid": true, "lane": "late"}'], UNSTABLE),
        (CLAIM, '{"labels": ["fraud"]}', ['{"labels": ["fraud", "late"]}'], UNSTABLE),
        (CLAIM, '{"clause": "K-12"}', ['{"clause": "K-14"}'], UNSTABLE),
        ("Where does it sit?", "The answer is Canberra.", ["The answer is Sydney."], UNSTABLE),
        ("Who wrote it?", "Answer: George Eliot", ["Answer: Jane Austen"], UNSTABLE),
    ],
)
async def test_with_no_reader_two_words_differ_only_if_something_shows_it(prompt, served, replays, expected):
    finding, _ = await run(replays, prompt, served)
    assert (finding.verdict, finding.reason) == expected


async def test_the_members_of_a_listed_enum_differ():
    form = Form(shape(labels={"type": "array", "items": {"enum": ["fraud", "scam"]}}))
    finding, _ = await run(['{"labels": ["scam"]}'], CLAIM, '{"labels": ["fraud"]}', form=form)
    assert (finding.verdict, finding.reason) == UNSTABLE


RECIPE = {"title": "Lemon cake", "steps": ["Beat the eggs.", "Bake until golden."], "minutes": 30}
WRITING = [
    (RECIPE | {"ingredients": ["2 eggs"], "servings": 4, "vegan": False}, {"minutes": 50, "vegan": True}),
    (RECIPE | {"level": "easy"}, {"level": "hard"}),
    ({"name": "Aqua", "description": "Keeps water cold all day.", "price": 19.9}, {"price": 24.5}),
    ({"name": "Halo", "description": "Glows softly.", "category": "home", "rating": 4.5}, {"rating": 4.8}),
    ({"name": "Zorblax", "age": 340}, {"age": 71}),
    ({"titel": "Omas Kuchen", "zubereitung": "Alles verrühren.", "minuten": 30}, {"minuten": 45}),
]
INVENT = "Make one up for Aqua, in JSON. Its level is easy or hard."


@pytest.mark.parametrize(("served", "changes"), WRITING)
@pytest.mark.parametrize("read", [False, True])
async def test_creative_json_is_not_replayed(served, changes, read):
    reader = ScriptedReader(request=survey(decides=False)) if read else None
    finding, _ = await run([json.dumps(served | changes)], INVENT, json.dumps(served), reader=reader)
    assert (finding.verdict, finding.reason) == (("not_applicable", "no_answer") if read else UNTOLD)
    assert finding.replays == 0


@pytest.mark.parametrize("tool", ["Recipe", "save_recipe"])
async def test_nor_is_creative_json_in_a_forced_call(tool):
    served, replay = (calls((tool, RECIPE | {"minutes": minutes})) for minutes in (30, 50))
    finding, _ = await run([replay], INVENT, served, form=Form(tools=(Tool(tool),), must_call=True))
    assert (finding.verdict, finding.reason) == UNTOLD


async def test_a_whole_recipe_is_writing_even_if_the_reader_calls_it_a_choice():
    served, changes = WRITING[0]
    finding, _ = await run(
        [json.dumps(served | changes)], INVENT, json.dumps(served), reader=ScriptedReader()
    )
    assert (finding.verdict, finding.reason) == ("not_applicable", "no_answer")


TICKET = "Handle this. Priority is low or high. Acme Tools billed 120.50, then 99, for two drills."
DRAFT = "So sorry about that, we will look into it."


@pytest.mark.parametrize(
    ("served", "changes"),
    [
        ({"decision": "low", "title": "Double charge", "reply": DRAFT}, {"decision": "high"}),
        ({"escalate": True, "reply": DRAFT}, {"escalate": False}),
        ({"priority": "low", "team": "billing", "hours": 4, "reply": DRAFT}, {"priority": "high"}),
        ({"refund": 50, "reply": DRAFT, "summary": "Charged twice over."}, {"refund": 80}),
        ({"days": 3, "reason": "Parts must be ordered.", "reply": DRAFT}, {"days": 9}),
        ({"name": "Acme Tools", "billed": 120.5, "description": "Some hardware"}, {"billed": 99}),
        ({"name": "Acme Tools", "count": 2}, {"count": 3}),
    ],
)
@pytest.mark.parametrize("read", [False, True])
async def test_json_decisions_and_extractions_are_judged(served, changes, read):
    reader = ScriptedReader() if read else None
    finding, _ = await run([json.dumps(served | changes)], TICKET, json.dumps(served), reader=reader)
    assert (finding.verdict, finding.reason) == UNSTABLE


async def test_what_is_made_up_beside_an_extraction_does_not_count():
    served = {"price": 99, "in_stock": True, "description": "Bores through anything.", "rating": 4.5}
    finding, _ = await run([json.dumps(served | {"rating": 4.8})], TICKET, json.dumps(served))
    assert (finding.verdict, finding.reason) == STABLE


async def test_an_action_written_as_text_is_judged_whatever_it_composes():
    step = 'Action: send_mail\nAction Input: {{"to": "{}", "body": "So sorry about that."}}'
    finding, _ = await run([step.format("bo")], TICKET, step.format("al"))
    assert (finding.verdict, finding.reason) == UNSTABLE


async def test_an_answer_field_is_judged_in_any_reply():
    replay = json.dumps(RECIPE | {"minutes": 50})
    finding, _ = await run([replay], INVENT, json.dumps(RECIPE), answer_field="$.minutes")
    assert (finding.verdict, finding.reason) == UNSTABLE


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
