"""JSON, labelled lines and tool calls."""

import json

import pytest

from saidwhy.detectors.conversation import Reply, ToolCall
from support.reading import agree, short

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
        ('{"amount": 1200}', '{"amount": 1201}', True),
        ('{"quantity": 1200}', '{"quantity": 1201}', False),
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
