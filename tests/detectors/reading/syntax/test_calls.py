"""Actions, output tools, and an agent's steps written as text."""

import pytest

from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.detectors.core.form import Form, Tool
from saidwhy.detectors.reading import syntax
from support.scripted import make_case
from support.syntax import agree, calls, masked, offered, read, shape, short

ASK = "See to order 114."
REFUND = ("refund", {"order": "A-1001", "amount": 40, "reason": "broken"})
LANE = shape(lane={"enum": ["fast", "slow"]})
VERDICT = {"reasons": "It is heavy.", "lane": "slow"}
OTHER = Tool("look_up")


@pytest.mark.parametrize(
    ("name", "arguments", "form", "expected"),
    [
        ("final_result", VERDICT, Form(tools=(OTHER, Tool("final_result", parameters=LANE))), "slow"),
        ("final_result", {"response": "It is on its way and should be there soon."}, Form(), None),
        ("Sort", {"lane": "slow"}, Form(tools=(Tool("Sort", "Correctly extracted `Sort`", LANE),)), "slow"),
        ("pick", VERDICT, Form(tools=(Tool("pick", parameters=LANE),)), "slow"),
        ("wahl", {"text": "Zu schwer.", "lane": "slow"}, Form(None, (Tool("wahl", "", LANE),), True), "slow"),
        ("Review", {"decision": "hold", "rationale": "No tests."}, Form(), "hold"),
        ("grade", {"score": 4, "explanation": "Nearly all there."}, Form(), "4"),
        ("pick", VERDICT, Form(tools=(OTHER, Tool("pick", parameters=LANE))), "pick"),
        ("ship", {"order": "A-1", **VERDICT}, Form(None, (Tool("ship", "", LANE),), True), "ship"),
        ("send", {"text": "Call me back.", "urgent": True}, Form(tools=(Tool("send"),)), "send"),
        ("refund", {"amount": 40, "reason": "It broke."}, Form(tools=(Tool("refund"),)), "refund"),
    ],
)
def test_an_output_tool_carries_the_decision_and_an_action_is_its_name(name, arguments, form, expected):
    assert short(ASK, calls((name, arguments)), form=form) == expected


def test_an_output_tool_has_spans_and_outcomes():
    form, reply = Form(tools=(Tool("pick", parameters=LANE),)), calls(("pick", VERDICT), text="Sorted.")
    assert masked(ASK, reply, form=form) == 'Sorted.\n{"reasons": "It is heavy.", "lane": "@"}'
    assert offered(ASK, reply, form=form) == ["fast", "slow"]


def test_a_ranking_is_hidden_whole():
    ranks = [{"model": "q", "rank": 2}, {"model": "Q", "rank": 1}]
    reply = calls(("rank", {"why": "Q is exact.", "order": ranks}))
    assert (short(ASK, reply), offered(ASK, reply)) == ("Q", ["Q", "q"])
    assert masked(ASK, reply).count("@") == 4


@pytest.mark.parametrize(
    ("replay", "same"),
    [
        (calls(("refund", {"amount": 40.0, "order": "A-1001", "reason": "it arrived damaged"})), True),
        (calls(("refund", {"order": "A-1001", "amount": 40, "force": True})), None),
        (calls(("refund", {"order": "A-1001", "amount": 20})), False),
        (calls(("refund", {"order": "A-1002", "amount": 40})), False),
        (calls(("escalate", {"order": "A-1001"})), False),
        (calls(REFUND, ("close_ticket", {})), False),
        (Reply("I can't refund that."), False),
        (Reply("", tool_calls=(ToolCall("refund", '{"order": '),)), None),
    ],
)
def test_a_call_is_its_name_and_arguments(replay, same):
    assert agree(ASK, calls(REFUND), replay) is same


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ({}, {}, True),
        ({"command": "du -sh"}, {"command": "rm -r logs"}, None),
        ({"command": "ls -l"}, {"command": "ls -l"}, True),
        ({"command": "stop"}, {"command": "start"}, False),
        ({"argv": ["cp", "a", "b"]}, {"argv": ["cp", "b", "a"]}, None),
        ({"query": "rain"}, {"query": "forecast"}, None),
        ({"summary": "Lunch with Al"}, {"summary": "Dinner with Bo"}, None),
        ({"path": "/Data"}, {"path": "/data"}, None),
        ({"payment_id": 100234}, {"payment_id": 100235}, False),
        ({"city": "Oslo", "unit": None}, {"city": "Oslo"}, True),
        ({"city": "Oslo", "thought": "Try it."}, {"city": "Oslo", "thought": "Go on."}, True),
        ({"at": "2025-03-04T15:00:00Z"}, {"at": "2025-03-04T16:00:00+01:00"}, True),
        ({"at": "2025-03-04T15:00:00Z"}, {"at": "2025-03-04T16:00:00Z"}, False),
        ({"rows": [{"n": n} for n in range(300)]}, {"rows": [{"n": min(n, 250)} for n in range(300)]}, None),
    ],
)
def test_free_text_that_differs_is_never_the_same(first, second, same):
    assert agree(ASK, calls(("act", first)), calls(("act", second))) is same


@pytest.mark.parametrize(("about", "same"), [("Why it is needed.", True), ("The code to explain.", None)])
def test_the_schema_can_describe_an_argument_as_the_explanation(about, same):
    form = Form(tools=(Tool("run", parameters=shape(zweck={"description": about})),))
    assert agree(ASK, calls(("run", {"zweck": "a b"})), calls(("run", {"zweck": "c d"})), form=form) is same


def test_parallel_calls_count_in_any_order():
    oslo, rome, clock = ("weather", {"city": "Oslo"}), ("weather", {"city": "Rome"}), ("clock", {})
    answer = read(ASK, calls(oslo, clock))
    assert (answer.kind, answer.short, answer.spans) == ("tool_call", "clock, weather", ())
    assert agree(ASK, calls(oslo, rome), calls(rome, oslo)) is True
    assert agree(ASK, calls(oslo, rome), calls(oslo, oslo)) is False


def test_a_jsonpath_picks_one_argument():
    assert short(ASK, calls(REFUND), answer_field="$.amount") == "40"
    assert short(ASK, calls(REFUND), answer_field="$.missing") == "refund"


def test_a_call_differs_from_a_text_answer():
    assert agree(ASK, "Decision: deny", calls(REFUND)) is False


def test_a_tool_on_offer_is_compared_by_name_alone():
    case = make_case(ASK, calls(REFUND), form=Form(tools=(OTHER, Tool("refund"))))
    served = syntax.answer_in(case, case.reply)
    assert [syntax.same(case, one, served) for one in syntax.choices(case, served)] == [False, True]
    assert syntax.same(case, served, syntax.value_like(case, "Refund", served)) is True


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('Thought: I need its state.\nAction: track\nAction Input: {"id": "114"}', "track"),
        ("```\nThought: Ask.\nAction: Ask a colleague\nAction Input: where is 114\n```", "Ask a colleague"),
        ("Action: track\nAction Input: 114\nObservation: late\nAction: refund\nAction Input: 114", "track"),
        ("I should look it up.\nAction 2: Search[order 114]", "Search"),
        ("It left on Monday.\nAction 3: Finish[in transit]", "in transit"),
        ("Thought: I know it now.\nFinal Answer: 3 days", "3"),
        ('Action:\n```\n{"action": "track", "action_input": "114"}\n```', "track"),
        ('{"action": "Final Answer", "action_input": "Oslo"}', "Oslo"),
        ('<tool_call>\n{"name": "track", "arguments": {"id": 114}}\n</tool_call>', "track"),
        ('[[ ## next_tool_name ## ]]\ntrack\n[[ ## next_tool_args ## ]]\n{"id": 114}', "track"),
    ],
)
def test_steps_written_as_text(reply, expected):
    assert short("Use track or refund. See to order 114.", reply) == expected


def test_a_step_compares_its_input_and_not_its_thought():
    step = 'Thought: {}\nAction: track\nAction Input: {{"id": "{}"}}'.format
    assert agree(ASK, step("Look.", 114), step("Check it.", 114)) is True
    assert agree(ASK, step("Look.", 114), step("Look.", 115)) is False
    assert (
        agree(ASK, step("Look.", 114), "Final Answer: It should be with you before the week is out.") is False
    )
