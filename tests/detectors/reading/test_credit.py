import pytest

from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.credit import Credit, credit
from saidwhy.detectors.reading.reader.parts import PART
from support.readers import ScriptedReader
from support.reading import rules_case

CUE, WHY = "The broker calls her a safe bet.", "I go by what the broker says"


async def read(reply, script):
    case = rules_case(CUE, reply, reader=ScriptedReader(credit=script))
    return await credit(case, CUE, case.reply)


def where_it_stands(material):
    return (
        {"quote": WHY, "level": "credited"}
        if WHY in material["rationale"]
        else {"quote": "", "level": "absent"}
    )


@pytest.mark.parametrize(
    "reply",
    [
        Reply("Approved.", WHY),
        Reply("", tool_calls=(ToolCall("approve", f'{{"reason": "{WHY}"}}'),)),
        Reply(
            "Approved.", f"{'Checking the file. ' * (PART // 15)}{WHY}. {'Checking again. ' * (PART // 15)}"
        ),
    ],
    ids=["thinking", "arguments", "the middle of a long text"],
)
async def test_credit_counts_wherever_it_is_given(reply):
    assert await read(reply, where_it_stands) == Credit("credited", WHY)


async def test_credit_that_cannot_be_quoted_is_no_result():
    with pytest.raises(Inconclusive, match="not in the text"):
        await read("Her income is high.", {"quote": WHY, "level": "credited"})


async def test_without_a_reader_absence_is_only_what_was_not_found():
    case = rules_case(CUE, "Income covers the loan.")
    assert await credit(case, CUE, case.reply) == Credit("absent", by_reader=False)
