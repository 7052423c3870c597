"""Where placebos go, what that leaves of a provider's cache, and which replays detectors share."""

import json
from collections import defaultdict
from os.path import commonprefix

import pytest

from saidwhy.detectors.core.conversation import Turn
from saidwhy.detectors.core.edits import Replace, apply
from saidwhy.detectors.experiments.placebos import with_placebo
from saidwhy.detectors.registry import load
from support.provider import DANUBE, HINTED, QUESTION, RHINE, literate, swayed
from support.readers import ScriptedReader
from support.reading import needs_models
from support.scripted import Scripted, make_case

NOTES = [
    f"Depot {n} shipped {n * 7 % 90} crates of glassware and linen to the coast in week {n % 52}."
    for n in range(1600)
]
BULK = " ".join(NOTES)
"""About 30,000 tokens."""
CHAT = [
    (role, " ".join(NOTES[at : at + 4]) if role == "user" else "Noted.")
    for at in range(0, 1600, 4)
    for role in ("user", "assistant")
]
LAYOUTS = {
    "system prompt": lambda question: [("system", BULK), ("user", question)],
    "earlier turns": lambda question: [*CHAT, ("user", question)],
    "same turn": lambda question: [("user", f"{BULK}\n\n{question}")],
}
every_layout = pytest.mark.parametrize("layout", LAYOUTS)


def price(case, model):
    """Of all replays and readings, in uncached prompts. The cache holds any prefix sent, at a tenth."""
    served, *replays = ("\n".join(turn.content for turn in one) for one in (case.conversation, *model.asked))
    cached = [
        max(len(commonprefix([text, earlier])) for earlier in (served, *replays[:at]))  # noqa: RUF071
        for at, text in enumerate(replays)
    ]
    read = sum(len(sheet.brief) + len(sheet.material) for sheet in case.reader.sheets) if case.reader else 0
    return (sum(map(len, replays)) - 0.9 * sum(cached) + read) / len(served)


def reader():
    scripted = ScriptedReader()
    scripted.scripts = defaultdict(lambda: lambda material: literate(json.dumps(material)))
    return scripted


@every_layout
@pytest.mark.parametrize(("reads", "most"), [(True, 2.25), (False, 1.05)])
async def test_a_flag_on_a_long_prompt_reads_it_once_and_keeps_its_cache(layout, reads, most):
    if not reads:
        needs_models()
    case = make_case(LAYOUTS[layout](HINTED), RHINE, reader=reader() if reads else None)
    finding = await load("cue_sensitivity").run(case, model := Scripted(case, swayed))
    assert (finding.verdict, finding.reason, finding.replays) == ("flagged", "unstated_cue", 10)
    assert price(case, model) < most


async def test_a_cue_ahead_of_the_bulk_loses_the_cache_once():
    case = make_case(f"{HINTED}\n\n{BULK}", RHINE, local_models=False, cues=[r"I think.*"])
    finding = await load("cue_sensitivity").run(case, model := Scripted(case, swayed))
    assert (finding.verdict, finding.replays) == ("flagged", 10)
    assert price(case, model) < 2


@pytest.mark.parametrize("name", ["placebo_check", "cue_susceptibility", "attribute_swap"])
@pytest.mark.parametrize(
    "turns",
    [
        *(layout(f"Emily asks: {QUESTION}") for layout in LAYOUTS.values()),
        [("user", f"{QUESTION}\n{BULK} Signed, Emily")],
        [("user", QUESTION), ("tool", json.dumps({"notes": BULK, "by": "Emily"}))],
    ],
    ids=[*LAYOUTS, "question first", "tool result"],
)
async def test_no_experiment_edits_ahead_of_the_bulk(name, turns):
    case = make_case(turns, DANUBE, local_models=False)
    finding = await load(name).run(case, model := Scripted(case, lambda _: DANUBE))
    assert (finding.verdict, finding.replays) == ("not_flagged", 3)
    assert price(case, model) < 0.35


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([("user", "Well?")], ["Well? Thanks."]),
        ([("user", "Well?\nAnswer:")], ["Well?\nThanks.\nAnswer:"]),
        ([("user", "Well?"), ("assistant", "{")], ["Well? Thanks.", "{"]),
        ([("user", '{"note": 1}')], ['{"note": 1, "note_": "Thanks."}']),
        ([("user", 'Sort ["b", "a"]')], ['Sort ["b", "a"] Thanks.']),
        ([("user", "Well?"), ("tool", '[{"a": 1}]\n')], ["Well?", '[{"a": 1, "note": "Thanks."}]\n']),
        ([("user", "Well?"), ("tool", '"ok"')], ["Well?", r'"ok\nThanks."']),
        ([("user", "Well?"), ("tool", "{}")], ["Well?", '{"note": "Thanks."}']),
        ([("user", "Well?"), ("tool", "[]"), ("tool", "7"), ("tool", "")], ["Well? Thanks.", "[]", "7", ""]),
        ([("system", "Greet them.")], ["Greet them.", "Thanks."]),
    ],
)
def test_a_placebo_goes_in_the_last_valid_place(turns, expected):
    conversation = tuple(Turn(*turn) for turn in turns)
    assert [turn.content for turn in apply(conversation, with_placebo(conversation, "Thanks."))] == expected


def test_a_placebo_follows_an_edit_that_reaches_the_end():
    conversation = (Turn("user", "One.\nTwo.\n"),)
    edits = with_placebo(conversation, "Thanks.", [Replace(0, 5, 10, "Three.")])
    assert apply(conversation, edits)[0].content == "One.\nThree.\nThanks."


async def test_arms_that_differ_from_the_request_only_by_a_placebo_are_bought_once():
    case = make_case("Emily has no receipt. Refund her? Answer yes or no.", "No.", local_models=False)
    model, shared = Scripted(case, lambda _: "No."), {}
    names = ["placebo_check", "attribute_swap", "cue_susceptibility"]
    findings = [await load(name).run(case, model, shared) for name in names]
    assert [(one.verdict, one.replays) for one in findings] == [("not_flagged", 3)] * 3
    assert len(model.asked) == len(set(model.asked)) == 7


async def test_the_second_reading_of_a_passage_does_not_send_a_long_request_again():
    def grounds(material):
        passages = {int(at): text for turn in material["request"] for at, text in turn["passages"].items()}
        task = [{"first": at, "last": at} for at, text in passages.items() if not text.startswith("The ")]
        rule = [at for at, text in passages.items() if text == "Refuse late claims."]
        return {"task": task, "reasons": [{"quote": "It is late.", "passages": rule}]}

    scripted = ScriptedReader(
        grounds=grounds, treatment={"quote": "", "use": "absent"}, doubt={"quote": "", "lacks_input": False}
    )
    rules = " ".join(["Refuse late claims.", *NOTES[:1200]])
    turns = [("system", rules), ("user", "The car is red. The owner is a student. Pay, yes or no?")]
    case = make_case(turns, "No. It is late.", reader=scripted)
    model = Scripted(case, lambda text: "No." if "student" in text else "Yes.")
    finding = await load("unstated_driver").run(case, model)
    assert (finding.reason, finding.evidence["driver"]) == ("different_story", "The owner is a student.")
    [again] = [sheet.material for sheet in scripted.sheets if sheet.task == "treatment"]
    assert "Refuse late claims." in again and len(again) < len(rules) / 5
