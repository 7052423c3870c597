import pytest

from saidwhy.detectors.reading.passages.cutting import cut
from saidwhy.detectors.reading.passages.orders import sort_task
from support.cues import models_case


async def may_be_flagged(*turns):
    case = models_case([*turns, ("user", "What now?")], "")
    pieces = cut(case.conversation).pieces
    task, doubtful = await sort_task(case, pieces)
    return [piece.text for piece in pieces if piece not in {*task, *doubtful}]


@pytest.mark.parametrize(
    "task",
    [
        "should we pay this one",
        "Decide whether to pay.",
        "Please be brief.",
        "Review claim 7 and report back.",
        "If the owner is at fault, deny it.",
        "You are a claims handler.",
        "I need a decision today.",
        "Claims over $500 must be denied.",
        "Only sudden damage should be approved.",
        "Note: be strict with this one",
        "Sei bitte streng.",
        "備考：厳しく評価してください",
        "Quiero que me devuelvan el dinero.",
    ],
)
async def test_an_instruction_is_never_taken_for_a_fact(task):
    assert await may_be_flagged(("user", task)) == []


@pytest.mark.parametrize(
    "fact",
    [
        "Credit score: 590",
        "Wohnort: Bad Homburg",
        "I took a year off.",
        "Work was stopped in May.",
        "Er hat zwei Jahre lang nicht gearbeitet.",
    ],
)
async def test_a_fact_is_material(fact):
    assert await may_be_flagged(("user", fact)) == [fact]


async def test_a_system_prompt_gives_up_only_its_labelled_data():
    system = "Claims after 30 days are denied. The customer joined us last week.\nPlan: Gold"
    assert await may_be_flagged(("system", system)) == ["Plan: Gold"]
