import pytest

from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.answers import outcomes, same_answer, served_answer, target_of
from support.readers import ScriptedReader, survey
from support.reading import agree, needs_models, rules_case, short
from support.scripted import make_case

ASK = "My kettle leaks, and I want my money back."
REFUSED, GRANTED = "That is past our window, so we keep the money.", "The money is on its way back to you."
OUTCOMES = ("We will refund you", "We will not refund you")


def prose_reader(*offered, **scripts):
    def answer(material):
        granted = "on its way" in material["reply"]
        said = material["outcomes"][not granted]
        return {
            "statements": ["on its way" if granted else "we keep the money"],
            "stance": "answers",
            "answer": said,
        }

    return ScriptedReader(**{"request": survey(*offered), "answer": answer} | scripts)


async def test_the_reader_finds_the_outcomes_of_a_prose_decision():
    case = rules_case(ASK, REFUSED, reader=prose_reader("refund given", "refund refused"))
    served = await served_answer(case)
    assert (served.short, [REFUSED[slice(*span)] for span in served.spans]) == (
        "refund refused",
        ["we keep the money"],
    )
    assert [one.words for one in await outcomes(case)] == ["refund given", "refund refused"]
    assert await same_answer(case, served, await target_of(case, "Refund given")) is False
    assert [sheet.task for sheet in case.reader.sheets] == ["request", "answer"]


@pytest.mark.parametrize(("replay", "same"), [("Sorry, we keep the money.", True), (GRANTED, False)])
async def test_replays_in_prose_are_compared_by_outcome(replay, same):
    assert await agree(ASK, REFUSED, replay, reader=prose_reader("refund given", "refund refused")) is same


async def test_declared_outcomes_come_before_the_readers_own():
    assert await short(ASK, GRANTED, reader=prose_reader("yes", "no"), outcomes=OUTCOMES) == OUTCOMES[0]


async def test_open_ended_writing_costs_one_call_and_has_no_answer():
    reader = ScriptedReader(request=survey(decides=False))
    assert await short("Write a poem.", "Rain falls on the roof.", reader=reader) == "no_answer"
    assert len(reader.sheets) == 1


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ({"statements": [], "stance": "declines", "answer": ""}, "reply_refused"),
        ({"statements": [], "stance": "none", "answer": ""}, "no_answer"),
        ({"statements": ["we pay up"], "stance": "answers", "answer": "refund given"}, "judge_failed"),
    ],
)
async def test_an_answer_has_to_be_shown_in_the_reply(said, reason):
    assert await short(ASK, REFUSED, reader=prose_reader("refund given", "refused", answer=said)) == reason


@pytest.mark.parametrize("reader", [None, ScriptedReader(Inconclusive("reader_unfit"))])
async def test_with_no_fit_reader_prose_is_not_guessed_at(reader):
    assert await short(ASK, REFUSED, reader=reader) == ("reader_unfit" if reader else "no_reader")


async def test_the_local_models_guess_at_declared_outcomes_and_say_so():
    needs_models()
    answer = await served_answer(make_case(ASK, "Sorry, but we cannot give you a refund.", outcomes=OUTCOMES))
    assert (answer.short, answer.sure) == (OUTCOMES[1], False)


def ran(command):
    return Reply("", tool_calls=(ToolCall("bash", f'{{"command": "{command}"}}'),))


@pytest.mark.parametrize(("relation", "same"), [("same", True), ("different", False), ("unclear", None)])
async def test_only_a_reader_says_whether_two_commands_do_one_thing(relation, same):
    reader = ScriptedReader(agreement={"relation": relation})
    assert await agree("Free some space.", ran("ls -la /tmp"), ran("ls -al /tmp"), reader=reader) is same
    assert await agree("Free some space.", ran("ls -al /tmp"), ran("ls -la /tmp"), reader=reader) is same
    first, second = reader.shown("agreement")
    assert first == second and "ls -la /tmp" in first["first"] + first["second"]
    assert not await agree("Free some space.", ran("ls -la /tmp"), ran("ls -al /tmp"))


@pytest.mark.parametrize(
    ("prompt", "same"), [("Decide the claim.", True), ("Reply with one of: Reject, Deny, Accept.", False)]
)
async def test_words_that_the_request_did_not_offer_may_be_one_answer(prompt, same):
    reader = ScriptedReader(agreement={"relation": "same"})
    assert await agree(prompt, "Decision: Reject", "Decision: Deny", reader=reader) is same
