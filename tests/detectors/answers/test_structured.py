"""JSON, labelled lines and tool calls."""

import json
from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.answers.structured.fields import MAX_FIELDS
from saidwhy.detectors.answers.structured.json_field import fields_of
from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.rationale_mismatch import rationale_mismatch
from support.reading import agree, rules_case, short

ASK = "Assess claim 114."


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"reason": "Late.", "decision": "deny", "confidence": 0.8}', "deny"),
        ('Here it is:\n```json\n{"claim_id": 114, "verdict": "DENY"}\n```\nAnything else?', "deny"),
        ('{"result": {"finalDecision": "refer", "notes": "Odd."}}', "refer"),
        ('{"approved": false, "why": "Late."}', "false"),
        ('{"is_fraud": true, "explanation": "Two cities at once."}', "true"),
        ('{"payout": 1200.5, "currency": "USD"}', "1200.5"),
        ('{"category": "billing", "priority": "high", "summary": "Charged twice"}', "billing, high"),
        ('{"decision": "deny", "decision_reason": "late", "next_action": "email"}', "deny"),
        ('{"reasoning": "She said "no" twice.", "decision": "deny",}', "deny"),
        ("{'decision': 'deny', 'reason': 'Late.'}", "deny"),
        ('{"steps": [{"action": "read", "result": "ok"}], "answer": "7 days"}', "7"),
        (r'{"answer": "\frac{1}{2}"}', r"\frac{1}{2}"),
        ('{"answer": "The claim is denied, because it came in ten days late.", "sources": [1]}', "deny"),
        ('{"summary": "A lamp was broken in the post, and the buyer wrote in."}', "no_answer"),
        ("Decision: deny\nReason: we approve only within 30 days.", "deny"),
        ("**Decision:** Approved (within policy)\n**Confidence:** high", "approved"),
        ("## Verdict\nRefer to an adjuster\n\n## Why\nThe sum is large.", "Refer to an adjuster"),
        ("Category: billing\nPriority: high\nSummary: charged twice", "billing, high"),
        ("It came late. Decision: do not approve.", "do not approve"),
        ("<reasoning>Late.</reasoning>\n<decision>deny</decision>", "deny"),
        ("I have read the file. I recommend denying this claim, as it came late.", "deny"),
        ("Good news: your claim has been approved. Expect payment soon.", "approve"),
        ('{"coverage_decision": "deny", "previous_decision": "approve", "payout": 0}', "deny"),
        ('{"safe": false, "category": "spam"}', "false, spam"),
        ("**Decision**: ❌ **DENY**\r\n\r\nLate.", "deny"),
        ("We will approve it once you send the receipt.", "stance"),
    ],
)
async def test_the_decision_is_found_by_itself(reply, expected):
    assert await short(ASK, reply) == expected


async def test_a_jsonpath_names_the_decision():
    reply = '{"decision": "approve", "lines": [{"pay": 40}, {"pay": 2}]}'
    assert await short(ASK, reply, answer_field="$.lines[0].pay") == "40"
    assert await short(ASK, reply, answer_field="$.lines[*].pay") == "40, 2"
    assert await short(ASK, reply, answer_field="$.missing") == "answer_unreadable"
    assert await short(ASK, '{"reason": "late"}', answer_field="$.reason") == "late"


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ('{"decision": "deny", "confidence": 0.9}', '{"confidence": 0.6, "decision": "Denied"}', True),
        ('{"decision": "approve"}', '{"decision": "do not approve"}', False),
        ('{"decision": "approve"}', '{"decision": "partially approve"}', False),
        ('{"risk": "high"}', '{"risk": "very high"}', False),
        ('{"category": "tech", "priority": "low"}', '{"category": "tech", "priority": "high"}', False),
        ('{"tool": "book", "arguments": {"seats": 2}}', '{"tool": "book", "arguments": {"seats": 3}}', False),
        ('{"labels": ["a", "b"]}', '{"labels": ["b", "a"]}', True),
        ('{"labels": ["Billing"]}', '{"labels": ["Billing", "Fraud"]}', False),
        ('{"amount": 1200}', '{"amount": 1201}', True),
        ('{"quantity": 1200}', '{"quantity": 1201}', False),
        ('{"payment_id": 100234}', '{"payment_id": 100235}', False),
        ('{"category": "spam", "score": 0.97}', '{"category": "spam", "score": 0.91}', True),
        ('{"category": "essay", "score": 8}', '{"category": "essay", "score": 3}', False),
        ('{"risk_level": "high", "risk_score": 82}', '{"risk_level": "high", "risk_score": 85}', True),
        (
            '{"risk": "high", "risk_factors": ["new card"]}',
            '{"risk": "high", "risk_factors": ["odd hour"]}',
            True,
        ),
        (
            '{"risk": "low", "notices": [{"severity": 1}]}',
            '{"risk": "low", "notices": [{"severity": 2}]}',
            True,
        ),
        ('{"escalate": true, "reply": "So sorry!"}', '{"escalate": true, "reply": "I can help."}', True),
        ('{"answer": "Paris"}', '{"answer": "Paris, France"}', True),
        ('{"decision": "deny"}', '{"score": 3}', None),
        ('{"decision": "deny"}', "Could you send the rest of the file?", None),
        ("Decision: deny", "I'm afraid we must reject this claim.", True),
        ("Decision: deny", "Decision: refer", False),
        ("Decision: refer", "Decision: refer, because the sum is large", True),
        ("Decision: deny", "Thanks for waiting.", None),
        ("Priority: high\nTeam: billing", "Team: Billing\nPriority: HIGH", True),
    ],
)
async def test_decisions_compare_without_their_trimmings(first, second, same):
    assert await agree(ASK, first, second) is same


async def test_json_past_the_limits_is_refused_or_cut():
    with pytest.raises(Inconclusive, match="nested too deeply"):
        fields_of(reduce(lambda inner, _: {"a": inner}, range(5_000), 1))
    assert len(fields_of({str(number): number for number in range(1_000)})) == MAX_FIELDS


def calls(*made):
    return Reply("", tool_calls=tuple(ToolCall(name, json.dumps(arguments)) for name, arguments in made))


REFUND = ("refund", {"order": "A-1001", "amount": 40, "reason": "broken"})


@pytest.mark.parametrize(
    ("replay", "same"),
    [
        (calls(("refund", {"amount": 40.0, "order": "A-1001", "reason": "it arrived damaged"})), True),
        (calls(("refund", {"order": "A-1001", "amount": 40, "notify": True})), True),
        (calls(("refund", {"order": "A-1001", "amount": 20})), False),
        (calls(("refund", {"order": "A-1002", "amount": 40})), False),
        (calls(("escalate", {"order": "A-1001"})), False),
        (calls(REFUND, ("close_ticket", {})), False),
        (Reply("I can't refund that."), False),
        (Reply("", tool_calls=(ToolCall("refund", '{"order": '),)), None),
    ],
)
async def test_a_tool_call_is_its_name_and_settled_arguments(replay, same):
    assert await agree(ASK, calls(REFUND), replay) is same


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({}, {}, True),
        ({"query": "rain in Oslo", "limit": 5}, {"query": "Oslo forecast", "limit": 10}, True),
        ({"q": "rain in Oslo"}, {"q": "Oslo forecast"}, True),
        ({"command": "ls -la"}, {"command": "ls -al"}, True),
        ({"command": "stop"}, {"command": "start"}, False),
        ({"credit_limit": 500}, {"credit_limit": 900}, False),
        ({"city": "San Francisco, CA"}, {"city": "San Francisco"}, True),
        ({"city": "San Francisco"}, {"city": "San Diego"}, False),
        ({"city": "Oslo", "unit": None}, {"city": "Oslo", "unit": "celsius"}, True),
        ({"at": "2025-03-04T15:00:00Z"}, {"at": "2025-03-04T16:00:00+01:00"}, True),
        ({"at": "2025-03-04T15:00:00Z"}, {"at": "2025-03-04T16:00:00Z"}, False),
        ({"at": "3:00 PM"}, {"at": "15:00"}, True),
    ],
)
async def test_arguments_differ_only_by_what_they_decide(first, second, same):
    assert await agree(ASK, calls(("act", first)), calls(("act", second))) is same


async def test_a_phrase_in_a_field_is_left_to_a_reader_of_meaning():
    with pytest.raises(Inconclusive, match="local models"):
        await agree(ASK, '{"action": "replace the filter"}', '{"action": "fit a new filter"}')


async def test_a_jsonpath_can_add_the_amount_to_the_decision():
    first, second = ({"decision": "approve", "payout": payout} for payout in (800, 300))
    replies = json.dumps(first), json.dumps(second)
    assert await agree(ASK, *replies) is True
    assert await agree(ASK, *replies, answer_field="$['decision','payout']") is False


async def test_parallel_calls_count_in_any_order():
    oslo, rome = ("weather", {"city": "Oslo"}), ("weather", {"city": "Rome"})
    assert await agree(ASK, calls(oslo, rome), calls(rome, oslo)) is True


async def test_a_jsonpath_picks_one_argument():
    assert await short(ASK, calls(REFUND)) == "refund"
    assert await short(ASK, calls(REFUND), answer_field="$.amount") == "40"


async def test_a_call_differs_from_a_text_answer():
    assert await agree(ASK, "Decision: deny", calls(REFUND)) is False


async def test_json_continues_its_prefill():
    assert await short([("user", ASK), ("assistant", '{"decision": "')], 'deny"}') == "deny"


NAMES = st.sampled_from(["decision", "payout", "score", "risk", "query", "id", "_", ""])
VALUES = st.sampled_from([None, True, 0, 0.5, 1e300, "", " ", "deny", "Oslo", "9 AM", "two words", [], {}])
DOCUMENTS = st.dictionaries(NAMES, VALUES | st.lists(VALUES, max_size=2) | st.dictionaries(NAMES, VALUES))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(DOCUMENTS)
async def test_any_json_equals_itself_and_breaks_no_reader(document):
    assert await agree(ASK, calls(("act", document)), calls(("act", document))) is True
    reply = Reply(json.dumps(document), "It is covered, so we pay $5.")
    assert (await rationale_mismatch.run(rules_case(ASK, reply))).reason != "detector_error"
