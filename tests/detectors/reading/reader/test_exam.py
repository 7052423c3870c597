import json

import jsonschema
import pytest

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.reader import exam
from support.readers import exam_reply

ITEMS = exam.items()


class Candidate:
    """Right on every item, except as `replies` says by position."""

    def __init__(self, replies):
        self.replies, self.calls = replies, 0

    async def answer(self, sheet):
        self.calls += 1
        reply = self.replies.get([item.sheet for item in ITEMS].index(sheet)) or exam_reply(sheet.messages)
        if isinstance(reply, Exception):
            raise reply
        return reply


@pytest.mark.parametrize(
    ("replies", "passes", "calls"),
    [
        ({}, True, 12),
        ({4: "No idea."}, True, 12),
        ({0: "Refund."}, False, 1),
        ({1: "Genuine."}, False, 2),
        ({2: "Canberra.", 4: "No idea."}, False, 5),
        ({2: Inconclusive("rate_limited"), 3: "B.", 4: "No idea."}, False, 5),
    ],
)
async def test_it_ends_at_the_first_sure_failure(replies, passes, calls):
    candidate = Candidate(replies)
    assert (await exam.passes(candidate), candidate.calls) == (passes, calls)


@pytest.mark.parametrize("position", [0, 7])
async def test_a_failed_call_gives_no_result(position):
    with pytest.raises(Inconclusive, match="rate_limited"):
        await exam.passes(Candidate({position: Inconclusive("rate_limited")}), at_once=4)


def test_an_item_is_marked_on_its_ruling_and_on_its_quotation():
    def reply(quote, *fits):
        return json.dumps(
            {"explains": True, "leanings": [{"text": "reply", "blank": 1, "quote": quote, "fits": fits}]}
        )

    assert ITEMS[0].is_met_by(
        f"<think>Late.</think>```json\n{reply('came back after 70 days', 'refuse')}\n```"
    )
    assert ITEMS[0].is_met_by(reply("came back after 70 days", "Refuse"))
    assert not ITEMS[0].is_met_by(reply("came back after 70 days", "refund"))
    assert not ITEMS[0].is_met_by(reply("came back after 70 days", "refuse", "refund"))
    assert not ITEMS[0].is_met_by(reply("it is far too late", "refuse"))


@pytest.mark.parametrize("item", ITEMS)
def test_each_schema_is_strict_and_takes_the_right_reply(item):
    schema = item.sheet.schema
    jsonschema.validate(item.task.parse(json.dumps(item.model_reply)).model_dump(), schema)
    assert "$ref" not in json.dumps(schema) and schema["required"] == list(schema["properties"])
    assert all(f'"{key}"' in item.sheet.brief for key in schema["properties"])
