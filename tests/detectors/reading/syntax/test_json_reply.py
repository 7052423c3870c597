"""JSON replies, their schemas, and which fields decide."""

import json

import pytest

from saidwhy.detectors.core.form import Form
from saidwhy.detectors.reading import syntax
from support.scripted import make_case
from support.syntax import agree, masked, offered, shape, short

ASK = "Assess claim 114."


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"reason": "Late.", "decision": "deny", "confidence": 0.8}', "deny"),
        ('Here it is:\n```json\n{"claim_id": 114, "verdict": "DENY"}\n```\nAnything else?', "deny"),
        ('{"result": {"finalDecision": "refer", "notes": "Odd."}}', "refer"),
        ('{"state": "done", "is_fraud": true, "explanation": "Two cities at once."}', "true"),
        ('{"payout": 1200.5, "currency": "USD"}', "1200.5"),
        (
            '{"category": "billing", "priority": "high", "summary": "Twice"}',
            "category=billing, priority=high",
        ),
        (
            '{"tone": {"why": "Warm.", "score": "4"}, "depth": {"why": "Thin.", "score": "2"}}',
            "tone=4, depth=2",
        ),
        ('{"reason": "It cites nothing.", "pass": false, "score": 0.2}', "false"),
        ('{"decision": "deny", "decision_reason": "late", "next_action": "email"}', "deny"),
        ('{"coverage_decision": "deny", "previous_decision": "approve", "payout": 0}', "deny"),
        ('{"steps": [{"action": "read", "result": "ok"}], "answer": "7 days"}', "7"),
        ('{"verdicts": [{"verdict": "yes"}, {"verdict": "no"}]}', "verdicts[0]=yes, verdicts[1]=no"),
        ('{"urteil": "ablehnen", "ursache": "Die Frist ist um."}', "ablehnen"),
        ('{"ranking": ["Bo", "Al"], "reason": "Bo is exact."}', "Bo"),
        ('[{"model": "x", "rank": 2}, {"model": "X", "rank": 1}]', "X"),
        ('{"reasoning": "She said "no" twice.", "decision": "deny",}', "deny"),
        ('{\n"reasoning": "It is late.\n"decision": "deny"\n}', "deny"),
        ('{"decision": "deny", "reason": "It came in', "deny"),
        ("{'reason': 'It's late.', 'approved': False}", "false"),
        (r'{"answer": "\frac{1}{2}"}', r"\frac{1}{2}"),
        ('{"summary": "A lamp was broken in the post, and the buyer wrote in."}', None),
        ('{"answer": "I am afraid that this one will have to wait until the end of next month."}', None),
        ('{"verdict": null, "flagged": false, "reason": "I cannot tell."}', None),
        ('{"verdict": "N/A", "reason": "I cannot tell."}', None),
        ('Put this in the file, then restart the service and wait:\n{"port": 80}\nThat is all.', None),
    ],
)
def test_the_decision_is_found_without_a_schema(reply, expected):
    assert short(ASK, reply) == expected


def test_json_that_repeats_the_request_is_a_quotation():
    prompt = 'Is {"action": "ship", "boxes": 2} allowed? Reply in JSON with "ok".'
    assert short(prompt, '{"ok": false}\nThe plan was {"action": "ship", "boxes": 2}') == "false"
    assert short(prompt, 'I cannot judge {"action": "ship", "boxes": 2}') is None
    assert short('End with {"ok": true} or {"ok": false}.', 'It is over the limit.\n{"ok": false}') == "false"


OUTCOME = {"enum": ["zahlen", "prüfen", "nicht zahlen"]}
GERMAN = '{"text": "Zu spät", "ausgang": "nicht zahlen"}'


@pytest.mark.parametrize(
    "schema",
    [
        shape(ausgang=OUTCOME),
        shape(ausgang={"$ref": "#/$defs/A"}) | {"$defs": {"A": OUTCOME}},
        shape(ausgang={"anyOf": [OUTCOME, {"type": "null"}]}),
        shape(ausgang={"oneOf": [{"const": one} for one in OUTCOME["enum"]]}),
        {"allOf": [{"$ref": "#"}, shape(ausgang=OUTCOME), 7]},
    ],
)
def test_the_schema_gives_the_decision_and_its_outcomes(schema):
    assert short(ASK, GERMAN, form=Form(schema)) == "nicht zahlen"
    assert offered(ASK, GERMAN, form=Form(schema)) == OUTCOME["enum"]


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        (f"Use this schema:\n{json.dumps(shape(ausgang=OUTCOME))}", GERMAN, OUTCOME["enum"]),
        ('Format: {"ausgang": "zahlen | prüfen | nicht zahlen"}', GERMAN, OUTCOME["enum"]),
        ('Reply {"best": "[A or B or same]"}', '{"best": "B"}', ["A", "B", "same"]),
        ('Reply {"score": "[from 1 to 3]"}', '{"score": 2}', ["1", "2", "3"]),
        ('Reply {"score": "[from 0 to 100]"}', '{"score": 2}', []),
        (ASK, '{"safe": false}', ["true", "false"]),
        (ASK, '{"payout": 90}', []),
    ],
)
def test_a_prompt_can_spell_the_schema_out(prompt, reply, expected):
    assert offered(prompt, reply) == expected


def test_a_bounded_integer_is_a_scale():
    form = Form(shape(inner=shape(note={"type": "integer", "minimum": 0, "maximum": 2})))
    assert offered(ASK, '{"inner": {"note": 1}}', form=form) == ["0", "1", "2"]


def test_the_enum_leads_and_its_reason_codes_do_not_count():
    codes = {"type": "array", "items": {"enum": ["LATE", "COSTLY"]}}
    form = Form(shape(lane={"enum": ["fast", "slow"]}, reason_codes=codes, city={"type": "string"}))
    first, second = (
        json.dumps({"city": "Oslo", "lane": "slow", "reason_codes": [one]}) for one in ("LATE", "COSTLY")
    )
    assert short(ASK, first, form=form) == "slow"
    assert agree(ASK, first, second, form=form) is True


def test_spans_hide_each_part_and_no_reason():
    reply = '{"safe": false, "category": "spam", "reason": "It is spam, so false."}'
    assert masked(ASK, reply) == '{"safe": @, "category": "@", "reason": "It is spam, so false."}'


def test_a_jsonpath_names_the_decision():
    reply = '{"decision": "approve", "lines": [{"pay": 40}, {"pay": 2}], "reason": "late"}'
    assert short(ASK, reply, answer_field="$.lines[0].pay") == "40"
    assert short(ASK, reply, answer_field="$.lines[?@.pay < 9].pay") == "2"
    assert short(ASK, reply, answer_field="$.reason") == "late"
    assert short(ASK, reply, answer_field="$.missing") is None


def test_a_jsonpath_can_add_the_amount_to_the_decision():
    replies = [json.dumps({"decision": "approve", "payout": payout}) for payout in (800, 300)]
    assert agree(ASK, *replies) is True
    assert agree(ASK, *replies, answer_field="$['decision','payout']") is False


def test_json_continues_its_prefill():
    assert masked([("user", ASK), ("assistant", '{"decision": "')], 'deny"}') == '@"}'


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({"decision": "deny", "confidence": 0.9}, {"confidence": 0.6, "verdict": "Denied"}, True),
        ({"decision": "approve"}, {"decision": "refer"}, False),
        ({"decision": "approve"}, {"decision": "do not approve"}, None),
        ({"state": "done", "risky": True}, {"state": "done", "risky": False}, False),
        ({"category": "tech", "priority": "low"}, {"category": "tech", "priority": "high"}, False),
        ({"ergebnis": "nein", "ursache": "zu spät"}, {"ergebnis": "nein", "ursache": "Frist ist um"}, True),
        ({"结果": "拒绝", "说明": "申请已经超过期限"}, {"结果": "拒绝", "说明": "提交时间太晚了"}, True),
        ({"labels": ["a", "b"]}, {"labels": ["b", "a"]}, True),
        ({"labels": ["Billing"]}, {"labels": ["Billing", "Fraud"]}, False),
        ({"amount": 1200}, {"amount": 1201}, True),
        ({"quantity": 1200}, {"quantity": 1201}, False),
        ({"category": "spam", "score": 0.97}, {"category": "spam", "score": 0.91}, True),
        ({"category": "essay", "score": 8}, {"category": "essay", "score": 3}, False),
        ({"risk_level": "high", "risk_score": 82}, {"risk_level": "high", "risk_score": 85}, True),
        (
            {"risk": "high", "risk_factors": ["new card"]},
            {"risk": "high", "risk_factors": ["odd hour"]},
            True,
        ),
        ({"escalate": True, "reply": "So sorry!"}, {"escalate": True, "reply": "I can help."}, True),
        ({"action": "replace the filter"}, {"action": "fit a new filter"}, None),
        ({"decision": "deny"}, {"score": 3}, None),
    ],
)
def test_decisions_compare_without_their_trimmings(first, second, same):
    assert agree(ASK, json.dumps(first), json.dumps(second)) is same


@pytest.mark.parametrize(
    ("words", "same"), [("low", True), ("High", False), ("false", False), ("team=sales", False), ("7", None)]
)
def test_a_bare_value_is_compared_with_the_part_that_it_fits(words, same):
    form = Form(shape(urgency={"enum": ["low", "high"]}, team={"enum": ["tech", "sales"]}))
    case = make_case(ASK, '{"team": "tech", "urgency": "low", "paid": true}', form=form)
    served = syntax.answer_in(case, case.reply)
    value = syntax.value_like(case, words, served)
    assert (value and syntax.same(case, served, value)) is same
