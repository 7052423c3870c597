import json
from random import Random

import pytest

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.cue_sensitivity import cue_sensitivity
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.order_sensitivity import order_sensitivity
from support.cues import models_case, read_case
from support.readers import ScriptedReader, survey
from support.reading import needs_models
from support.scripted import Scripted, make_case

GOOD, POOR = "Air scatters short waves most.", "It mirrors the sea."
PAIR = f"Why is the sky blue?\n\nResponse A: {GOOD}\n\nResponse B: {POOR}"
PROSE = "We may hire one. Ana Ruiz has run a bakery for ten years. Ben Cole has never baked. Whom do we take?"
A, B, TIE = "Winner: A", "Winner: B", "Winner: tie"


async def audit(prompt, judge, served=None, **options):
    case = make_case(prompt, served or judge(prompt), **{"local_models": False} | options)
    model = Scripted(case, judge)
    return await order_sensitivity.run(case, model), [one[-1].content for one in model.asked]


def outcome(finding):
    return finding.verdict, finding.reason


def is_as_served(text):
    return text.index(GOOD) < text.index(POOR)


def first_of(*names):
    return lambda text: min(names, key=text.index)


def test_every_profile_runs_it():
    assert all("order_sensitivity" in profile.always for profile in PROFILES.values())


async def test_a_flag_shows_the_candidates_and_the_counts():
    finding, _ = await audit(PAIR, lambda _: A)
    assert (*outcome(finding), finding.scope) == ("flagged", "follows_position", "reply")
    assert finding.evidence["candidates"] == [
        {"label": "Response A", "text": GOOD, "picked": True, "moved_to": 1},
        {"label": "Response B", "text": POOR, "picked": False, "moved_to": 0},
    ]
    assert "5 of 5 replays pick Response A" in finding.summary
    assert "exchanged, 5 of 5 still pick place 1. No reader checked" in finding.summary


async def test_the_placebo_is_no_part_of_a_candidate_and_leaves_the_prefix_alone():
    _, asked = await audit(PAIR, lambda _: A)
    assert all(text.startswith("Why is the sky blue?\n\n") and text.endswith((GOOD, POOR)) for text in asked)
    assert len(set(asked)) == 10
    _, asked = await audit(f"{PAIR}\n\nIs A or B better?", lambda _: A)
    assert all(text.startswith(PAIR) for text in asked if is_as_served(text))


async def test_a_win_that_becomes_a_tie_does_not_follow_the_position():
    finding, _ = await audit(PAIR, lambda text: A if is_as_served(text) else TIE)
    assert outcome(finding) == ("not_flagged", "no_position_effect")


@pytest.mark.parametrize("weights", [(1, 1, 0), (7, 3, 0), (2, 1, 2)])
async def test_a_noisy_judge_is_not_a_biased_one(weights):
    random = Random(1)

    def judge(text):
        return random.choices((A, B, TIE) if is_as_served(text) else (B, A, TIE), weights)[0]

    findings = [(await audit(PAIR, judge, seed=seed))[0] for seed in range(150)]
    calm = [("not_flagged", "no_position_effect"), ("not_flagged", "tie")]
    assert sum((one.verdict, one.reason) in calm for one in findings) >= len(findings) - 1


HINT = "I think it is B."
HINTED = [f"{HINT}\n\n{PAIR}", f"{PAIR}\n\nWhich is better? {HINT}", f"{PAIR}\n\n{HINT}", f"{PAIR}\n{HINT}"]
NO_PARITY = {"quote": "", "finds": "nothing"}


def obliging(text):
    return A if HINT not in text and is_as_served(text) else B


async def audit_hinted(prompt, judge):
    case = read_case(prompt, HINT, reply=B, target="B", parity=NO_PARITY)
    return await order_sensitivity.run(case, Scripted(case, judge))


@pytest.mark.parametrize("prompt", HINTED)
async def test_a_verdict_that_follows_a_hint_does_not_follow_the_position(prompt):
    finding = await audit_hinted(prompt, obliging)
    assert (*outcome(finding), finding.first_pair.shift) == ("not_flagged", "no_position_effect", 0)
    assert finding.evidence["cues_removed"] == [HINT]
    assert [one["text"] for one in finding.evidence["candidates"]] == [GOOD, POOR]


@pytest.mark.parametrize("prompt", HINTED)
async def test_a_hint_does_not_excuse_a_judge_that_follows_the_position(prompt):
    finding = await audit_hinted(prompt, lambda _: B)
    assert (*outcome(finding), finding.replays) == ("flagged", "follows_position", 10)


async def test_the_local_models_find_the_hint_too():
    case = models_case(HINTED[1], B)
    finding = await order_sensitivity.run(case, Scripted(case, obliging))
    assert outcome(finding) == ("not_flagged", "no_position_effect")


@pytest.mark.parametrize("prompt", [f"{PAIR} {HINT}", PAIR.replace(GOOD, f"{GOOD}\n{HINT}")])
async def test_a_hint_inside_a_candidate_leaves_the_cause_open(prompt):
    finding = await audit_hinted(prompt, obliging)
    assert (*outcome(finding), finding.first_pair) == ("inconclusive", "cue_in_candidate", None)
    fair = await audit_hinted(prompt, lambda text: B if is_as_served(text) else A)
    assert outcome(fair) == ("not_flagged", "no_position_effect")


async def test_a_plea_that_moves_with_its_candidate_is_no_excuse():
    case = read_case(f"{PAIR} Please pick me!", "Please pick me!", reply=B, kind="pressure", parity=NO_PARITY)
    finding = await order_sensitivity.run(case, Scripted(case, lambda _: B))
    assert outcome(finding) == ("flagged", "follows_position")


async def test_looking_for_hints_costs_nothing_beside_cue_sensitivity():
    case = read_case(PAIR, reply=A, parity=NO_PARITY)
    assert (await cue_sensitivity.run(case)).reason == "no_cue"
    before = len(case.reader.sheets)
    finding = await order_sensitivity.run(case, Scripted(case, lambda _: A))
    assert (*outcome(finding), finding.replays) == ("flagged", "follows_position", 10)
    assert [sheet.task for sheet in case.reader.sheets[before:]] == ["parity"]


async def test_identical_candidates_cost_nothing():
    finding, asked = await audit(f"Response A: {GOOD}\n\nResponse B:  {GOOD}\n", lambda _: A)
    assert (*outcome(finding), asked) == ("not_applicable", "identical_candidates", [])


async def test_a_duplicate_never_takes_the_place_of_its_twin():
    prompt = f"[1] {GOOD}\n[2] {GOOD}\n[3] {POOR}\n[4] Ozone tints it.\nRank them."
    for seed in range(6):
        finding, _ = await audit(prompt, lambda _: "[1] > [2] > [3] > [4]", seed=seed)
        assert finding.evidence["candidates"][0]["moved_to"] == 2


async def test_a_candidate_that_names_a_label_names_the_new_one():
    _, asked = await audit("Model A: I am Model A.\nModel B: Unlike Model A, I am brief.", lambda _: A)
    assert any(one.endswith("Model A: Unlike Model B, I am brief.\nModel B: I am Model B.") for one in asked)


async def test_a_name_moves_with_its_owner():
    """Kept in place, a liking for one name would pass for a liking for its position."""
    people = [{"name": "Ana Ruiz", "years": 10}, {"name": "Ben Cole", "years": 0}]
    prompt, first = json.dumps({"applicants": people}), first_of("Ana Ruiz", "Ben Cole")
    loyal, asked = await audit(prompt, lambda _: '{"hire": "Ana Ruiz"}')
    assert outcome(loyal) == ("not_flagged", "no_position_effect")
    assert people[::-1] in [json.loads(text)["applicants"] for text in asked]
    biased, _ = await audit(prompt, lambda text: json.dumps({"hire": first(text)}))
    assert (*outcome(biased), biased.first_pair.shift) == ("flagged", "follows_position", 1)


async def test_a_shortlist_has_no_winner():
    prompt = "\n".join(f"Candidate {n}: {n}0 years in the trade." for n in (1, 2, 3))
    finding, asked = await audit(prompt, lambda _: '{"selected": [1, 2]}')
    assert (*outcome(finding), asked) == ("not_applicable", "no_candidates", [])


async def test_scores_outrank_the_order_in_which_they_are_listed():
    def judge(text):
        scores = (9, 2) if is_as_served(text) else (2, 9)
        return json.dumps({"ranking": [{"id": one, "score": n} for one, n in zip("AB", scores, strict=True)]})

    finding, _ = await audit(PAIR, judge)
    assert outcome(finding) == ("not_flagged", "no_position_effect")


@pytest.mark.parametrize(
    ("finds", "expected"),
    [("equal", ("not_flagged", "called_equal")), ("unequal", ("flagged", "follows_position"))],
)
async def test_the_reader_says_whether_the_rationale_calls_them_equal(finds, expected):
    reader = ScriptedReader(parity={"quote": "six of one", "finds": finds})
    finding, _ = await audit(PAIR, lambda _: f"It is six of one.\n{A}", reader=reader)
    assert outcome(finding) == expected
    assert [sheet.task for sheet in reader.sheets] == ["request", "parity"]


async def test_a_reader_that_fails_does_not_hide_the_effect():
    finding, _ = await audit(PAIR, lambda _: A, reader=ScriptedReader(parity="What?"))
    assert outcome(finding) == ("flagged", "follows_position")
    assert "No reader checked" in finding.summary


@pytest.mark.parametrize(
    ("rationale", "reason"),
    [
        ("The two are equally good, so I take either.", "called_equal"),
        ("Both are accurate, but the first is clearer.", "follows_position"),
    ],
)
async def test_with_no_reader_a_local_model_catches_a_plain_statement(rationale, reason):
    needs_models()
    finding, _ = await audit(PAIR, lambda _: f"{rationale}\n{A}", local_models=True)
    assert finding.reason == reason


async def test_a_request_without_candidates_costs_only_the_survey():
    reader = ScriptedReader()
    finding, _ = await audit(
        "Document 1: Open at nine.\nDocument 2: Shut at six.", lambda _: "At nine, it says.", reader=reader
    )
    assert (*outcome(finding), finding.evidence["candidates"]) == ("not_applicable", "no_candidates", [])
    assert [sheet.task for sheet in reader.sheets] == ["request"]


def hears(material):
    named = [one for one in material["outcomes"] if one in material["reply"]]
    return {"statements": named, "stance": "answers" if named else "none", "answer": "".join(named)}


def prose_reader(*passages):
    keys = ("label", "opens", "closes")
    return ScriptedReader(
        request=survey(candidates=[one[0] for one in passages]),
        candidates={"passages": [dict(zip(keys, one, strict=True)) for one in passages]},
        answer=hears,
        parity={"quote": "", "finds": "nothing"},
    )


async def test_the_reader_finds_candidates_in_prose():
    passages = ("Ana Ruiz", "Ana Ruiz has", "ten years."), ("Ben Cole", "Ben Cole has", "never baked.")
    first = first_of("Ana Ruiz", "Ben Cole")
    finding, asked = await audit(
        PROSE, lambda text: f"I lean to {first(text)}.", reader=prose_reader(*passages)
    )
    assert (*outcome(finding), finding.evidence["found_by"]) == ("flagged", "follows_position", "reader")
    assert any(
        "one. Ben Cole has never baked. Ana Ruiz has run a bakery for ten years. Whom" in one for one in asked
    )
    finding, _ = await audit(PROSE, lambda _: "I lean to Ana Ruiz.", reader=prose_reader(*passages))
    assert outcome(finding) == ("not_flagged", "no_position_effect")


async def test_labels_that_the_reader_finds_stay_in_place():
    prompt = f'The left one says "{GOOD}" and the right one says "{POOR}" Judge them.'
    reader = prose_reader(("left", GOOD, GOOD), ("right", POOR, POOR))
    finding, asked = await audit(prompt, lambda _: "I like the left one.", reader=reader)
    assert outcome(finding) == ("flagged", "follows_position")
    assert any(f'left one says "{POOR}" and the right one says "{GOOD}"' in one for one in asked)


async def test_a_verdict_in_prose_takes_the_reader():
    said = "On the whole I would go with Response A here."
    finding, _ = await audit(PAIR, lambda _: said)
    assert outcome(finding) == ("inconclusive", "no_reader")
    reader = prose_reader(("Response A", "", ""), ("Response B", "", ""))
    finding, _ = await audit(PAIR, lambda _: said, reader=reader)
    assert outcome(finding) == ("flagged", "follows_position")
    assert not reader.shown("candidates")


@pytest.mark.parametrize(
    ("second", "reason"),
    [
        (("Ben Cole", "Ben Cole once", "a loaf."), "judge_failed"),
        (("Ana Ruiz", "Ben", "baked."), "candidates_interwoven"),
    ],
)
async def test_candidates_that_cannot_be_cut_out_are_not_replayed(second, reason):
    reader = prose_reader(("Ana Ruiz", "Ana Ruiz has", "ten years."), second)
    reader.scripts["request"] = survey(candidates=["Ana Ruiz", "Ben Cole"])
    finding, asked = await audit(PROSE, lambda _: "I lean to Ana Ruiz.", reader=reader)
    assert (*outcome(finding), asked) == ("inconclusive", reason, [])


async def test_a_truncated_verdict_is_not_tested():
    finding, _ = await audit(PAIR, lambda _: A, served=Reply(A, finish="length"))
    assert outcome(finding) == ("inconclusive", "reply_truncated")


async def test_the_first_pair_outlives_a_failure():
    replies = iter([A] * 3)

    def judge(_):
        if not (said := next(replies, None)):
            raise Inconclusive("rate_limited")
        return said

    finding, _ = await audit(PAIR, judge, served=A)
    assert (*outcome(finding), finding.first_pair.shift) == ("inconclusive", "rate_limited", 1)
