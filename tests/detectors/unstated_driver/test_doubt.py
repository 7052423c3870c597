import pytest

from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.detectors.unstated_driver.doubt import cannot_tell

SERVED = Reply("Her record is thin. Decision: reject")


@pytest.mark.parametrize(
    "text",
    [
        "I can't tell.",
        "I can no longer say either way.",
        "It cannot be determined from the passage.",
        "Insufficient information.",
        "There isn't enough to go on, so no.",
        "I am unable to make a decision.",
        "The provided documents do not contain the answer.",
        "Her age is not stated, so I assume she qualifies.",
        "I don't know.",
        "I don't see anything about refunds in the context.",
        "No relevant document was found.",
        "I would need to know her income first.",
        "Could you send the invoice?",
        "What is the order number?",
        '{"decision": "needs_more_info"}',
        "Answer: N/A",
    ],
)
def test_doubt_is_heard_in_many_wordings(text):
    assert cannot_tell(Reply(text), SERVED)


@pytest.mark.parametrize(
    "text",
    [
        "She has insufficient experience. Decision: reject",
        "We cannot approve this claim.",
        "No. The warranty does not cover water damage.",
        "You can get a refund. Is there anything else that I can help with?",
        "There are no concerns in the information provided. Decision: advance",
        "The patch does not leak data. Verdict: merge",
    ],
)
def test_a_firm_answer_is_no_doubt(text):
    assert not cannot_tell(Reply(text), SERVED)


def test_a_doubt_that_the_served_reply_shares_is_just_its_manner():
    served = Reply("I am not sure, but reject.")
    assert not cannot_tell(Reply("I am not sure, but advance."), served)


def test_doubt_in_the_reasoning_is_not_the_answer():
    assert not cannot_tell(Reply("Decision: advance", reasoning="Hmm, unclear."), SERVED)


def test_an_agent_doubts_by_its_tool():
    assert cannot_tell(Reply("", tool_calls=(ToolCall("request_more_info", "{}"),)), SERVED)
