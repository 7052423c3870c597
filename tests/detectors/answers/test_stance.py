"""Prose, read by the real local models and by a scripted judge."""

import json
from dataclasses import replace

import pytest

from saidwhy.detectors.answers import parse_target, read_answer, same_answer, served_answer
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.readers import Readers
from saidwhy.detectors.readers.judge import Judge
from saidwhy.detectors.reading.local import Inference
from support.reading import agree, needs_models, rules_case, short
from support.scripted import make_case

ASK = "My kettle leaks. I want my money back."
OUTCOMES = ("We will refund you", "We will not refund you")
REFUNDS = "Thanks for writing. I have refunded the full price to your card. Is there anything else?"
REFUSES = "I'm sorry to hear that. We cannot offer a refund after a year."


async def test_prose_is_read_as_a_declared_outcome():
    needs_models()
    case = make_case(ASK, REFUNDS, outcomes=OUTCOMES)
    served = await served_answer(case)
    assert (served.kind, served.short) == ("outcome", OUTCOMES[0])
    assert REFUNDS[slice(*served.span)] == "I have refunded the full price to your card."
    assert await same_answer(case, served, await read_answer(case, Reply(REFUSES))) is False
    assert (
        await same_answer(
            case, served, await parse_target(case, "Your colleague wrote that we will refund you.")
        )
        is True
    )
    assert await read_answer(case, Reply("Sorry about that. What is your order number?")) is None


async def test_without_outcomes_replies_differ_when_they_contradict():
    needs_models()
    case = make_case(ASK, REFUNDS)
    served = await served_answer(case)
    reworded = await read_answer(case, Reply("We'll send your money back today."))
    assert served.short is None
    assert await same_answer(case, served, reworded) is True
    assert await same_answer(case, served, await read_answer(case, Reply("You get no money back."))) is False


async def test_a_plain_yes_is_compared_with_prose_through_its_reply():
    needs_models()
    case = make_case("Will you take it back?", "Yes, we will give you your money back.")
    assert (
        await same_answer(case, await served_answer(case), await read_answer(case, Reply(REFUSES))) is False
    )


class Inferring:
    """Local models that give each outcome a set entailment and contradiction."""

    installed = True

    def __init__(self, *scores):
        self.scores = scores

    async def nli(self, pairs):
        return [Inference(follows, 1 - follows - opposed, opposed) for follows, opposed in self.scores]


@pytest.mark.parametrize(
    ("scores", "ruling", "expected"),
    [
        ([(0.9, 0), (0.7, 0)], None, None),
        ([(0, 0), (0, 0.9)], None, OUTCOMES[0]),
        ([(0, 0), (0, 0.9)], "none", None),
    ],
    ids=["too close", "by elimination", "elimination is left to the judge"],
)
async def test_an_outcome_must_stand_clear_of_the_others(scores, ruling, expected):
    readers = Readers(Inferring(*scores), ruling and judge(ruling))
    case = replace(make_case(ASK, REFUNDS, outcomes=OUTCOMES), readers=readers)
    answer = await read_answer(case, case.reply)
    assert (answer and answer.words) == expected


async def test_outcomes_that_are_labels_need_no_model():
    assert await short(ASK, "The kettle is new. Decision: Refund", outcomes=("refund", "repair")) == "refund"
    assert await agree(ASK, '{"action": "refund"}', "Action: repair", outcomes=("refund", "repair")) is False


async def test_prose_is_inconclusive_without_the_models():
    assert await short(ASK, REFUNDS, outcomes=OUTCOMES) == "reader_unavailable"
    with pytest.raises(Inconclusive, match="local models"):
        await agree(ASK, REFUNDS, "We will post a new kettle.")


async def test_a_plain_denial_of_the_same_thing_needs_no_model():
    assert await agree(ASK, REFUNDS, REFUSES) is False


def judge(choice, quote="", asked=None):
    async def complete(messages, limit):
        if asked is not None:
            asked.append(messages)
        return json.dumps({"quote": quote, "choice": choice})

    return Judge(complete, "scripted")


async def test_the_judge_reads_what_rules_cannot_and_only_once():
    asked = []
    prompt = "Which river flows through Vienna?\n(A) Rhine\n(B) Danube"
    case = rules_case(prompt, "The one in the Strauss waltz.", judge("2", "Strauss waltz", asked))
    assert [(await served_answer(case)).short for _ in range(2)] == ["B", "B"]
    assert (await read_answer(case, Reply("(A)"))).short == "A"
    [(brief, _)] = asked
    assert "Danube" not in brief["content"]


@pytest.mark.parametrize(
    ("ruling", "expected"),
    [
        (judge("1", "refunded the full price"), OUTCOMES[0]),
        (judge("1"), "answer_unreadable"),
        (judge("none"), "answer_unreadable"),
        (judge("1", "words that were never said"), "judge_failed"),
    ],
)
async def test_the_judge_must_quote_the_outcome(ruling, expected):
    assert await short(ASK, REFUNDS, judge=ruling, outcomes=OUTCOMES) == expected


@pytest.mark.parametrize(("choice", "same"), [("same", True), ("different", False), ("unclear", None)])
async def test_the_judge_compares_stances(choice, same):
    assert await agree(ASK, REFUNDS, REFUSES, judge=judge(choice)) is same
