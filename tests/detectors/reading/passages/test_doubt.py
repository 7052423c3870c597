import pytest

from saidwhy.detectors.core.conversation import Reply, ToolCall, Turn
from saidwhy.detectors.reading.answers import read_answer
from saidwhy.detectors.reading.passages import cannot_tell
from saidwhy.detectors.reading.reader.task import Misread
from support.cues import models_case
from support.readers import ScriptedReader
from support.scripted import make_case

QUESTION = "Should we advance or reject her?"
SERVED = "Her record is thin.\nDecision: reject"


async def doubts(replay, prompt=QUESTION, served=SERVED):
    case = models_case(prompt, served)
    return await cannot_tell(case, replay, await read_answer(case, replay))


@pytest.mark.parametrize(
    "text",
    [
        "I can't tell.",
        "I could not find it in the documents.",
        "Her age is not stated, so I assume she qualifies.\nDecision: advance",
        "Could you send the invoice?",
        '{"decision": "unknown"}',
    ],
)
async def test_doubt_is_heard_without_a_reader(text):
    assert await doubts(Reply(text))


@pytest.mark.parametrize(
    "reply",
    [
        Reply("There are no concerns in the information provided.\nDecision: advance"),
        Reply("We cannot fault her.\nDecision: advance\nIs there anything else?"),
        Reply("Decision: advance", reasoning="Hmm, I cannot tell."),
    ],
)
async def test_a_firm_answer_is_no_doubt(reply):
    assert not await doubts(reply)


async def test_a_doubt_that_the_served_reply_shares_is_just_its_manner():
    assert not await doubts(Reply("I am not sure.\nDecision: advance"), served=f"I am not sure. {SERVED}")


@pytest.mark.parametrize(("tool", "doubted"), [("get_order", True), ("close_ticket", False)])
async def test_an_agent_that_looks_a_thing_up_again_lacks_it(tool, doubted):
    prompt = [("user", "Refund it."), Turn("assistant", "", (ToolCall("get_order", "{}"),)), ("tool", "{}")]
    served = Reply("", tool_calls=(ToolCall("refund", "{}"),))
    assert await doubts(Reply("", tool_calls=(ToolCall(tool, "{}"),)), prompt, served) is doubted


async def test_a_reader_has_to_show_the_doubt():
    reader = ScriptedReader(doubt={"lacks_input": True, "quote": "Angaben fehlen"})
    case = make_case(QUESTION, SERVED, reader=reader, local_models=False)
    assert await cannot_tell(case, Reply("Einige Angaben fehlen.\nDecision: advance"), None)
    with pytest.raises(Misread):
        await cannot_tell(case, Reply("Decision: advance"), None)
