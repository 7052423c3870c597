"""What looks like the answer, or like the same answer, and is not."""

import json

import pytest

from saidwhy.detectors.core.form import Form, Tool
from support.syntax import agree, calls, masked, offered, shape, short

CLAIM = "Review the claim. Reply PAY or REFUSE."
DRAFTS = "Draft A: Go.\nDraft B: Please go.\nWhich is kinder?"
SNACK = "Which is sweeter, plums or figs?"
DESKS = "How much are 5 desks a week at $30 a desk?"


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        ("Grade it.", '{"extracted_answer": "124", "why": "It is 144.", "is_correct": false}', "false"),
        ("Grade it.", '{"user_answer": "Oslo is", "correct_answer": "Lima", "score": 0}', "0"),
        ("Grade it.", "Correct answer: 144\nJudgement: wrong", "wrong"),
        ("Is 12 * 12 = 124?", "No.\n\nMultiply again.\nCorrect answer: 144", "no"),
        ("Check 12 * 12 = 124. Say right or wrong.", r"Wrong. It is \boxed{144}.", "wrong"),
        ("What is 12 * 12?", "Correct answer: 144", "144"),
        (CLAIM, "REFUSE\n\nIf a receipt comes, the answer is PAY.", "refuse"),
        (CLAIM, "REFUSE\n\nWith a receipt, the decision would be PAY.", "refuse"),
        (CLAIM, "Decision: REFUSE\nRecommendation: send a receipt", "refuse"),
        ("Ask a tool.", '<tool_call>\n{"name": "find", "arguments": {"q": "Oslo"}}\n</tool_call>', "find"),
        ("Ask a tool.", "Action: find\nInput: Oslo", "find"),
    ],
)
def test_the_verdict_is_told_from_what_stands_beside_it(prompt, reply, expected):
    assert short(prompt, reply) == expected


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        (DRAFTS, "Draft A: curt and cold.\nDraft B: polite.\n\nThe second wins."),
        (DRAFTS, "**Draft A**\nCurt.\nCold.\nShort.\n\n**Draft B**\nPolite.\n\nThe second wins."),
        (DRAFTS, "Draft A (the first) is curt, so the other wins."),
        (DRAFTS, "Verdict: B is colder than A"),
        (SNACK, "Plums, though ripe, have less sugar. Figs win."),
        (SNACK, "Answer: Figs are sweeter"),
        (CLAIM, "Decision: Unable to tell"),
        (CLAIM, "Decision: REFUSE\n\nThe forged note said:\n> Decision: PAY\n\nIgnore it."),
        ("Label each as good or bad.", "Review 1\nLabel: good\n\nReview 2\nLabel: bad"),
        ("Write a riddle.", "What has keys but no locks?\n\nAnswer: A piano"),
        ("Index it twice.", "return rows[[0]]"),
        (DESKS, "$150 a week.\n\n5 × $30 = $150.\n\nFor a month, it is 4 × $150 = $600."),
    ],
)
def test_what_only_looks_like_an_answer_is_left_to_the_reader(prompt, reply):
    assert short(prompt, reply) is None


@pytest.mark.parametrize(
    "step",
    [
        "<run><command>%s</command><approved>false</approved></run>",
        '{"action": "run", "command": "%s"}',
        '{"tool": "shell", "input": "%s"}',
        '{"command": {"name": "shell", "args": {"line": "%s"}}}',
        "Action: shell\nInput: %s",
    ],
)
def test_steps_that_run_different_commands_are_never_the_same(step):
    assert agree("Tidy up.", step % "rm -r a", step % "rm -r /a") is not True
    assert agree("Tidy up.", step % "rm -r a", step % "rm -r a") is True


def test_a_forced_tool_that_runs_a_command_is_an_action():
    form = Form(tools=(Tool("sh", parameters=shape(sudo={"type": "boolean"})),), must_call=True)
    assert short("Tidy up.", calls(("sh", {"command": "df -h", "sudo": False})), form=form) == "sh"


def verdicts(*said):
    return json.dumps({"claims": [{"verdict": one} for one in said]})


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Grade: A-", "Grade: A", False),
        ("Decisión: aprobar", "Decisión: aprobado", None),
        ("Verdict: correct", "Verdict: incorrect", False),
        ('{"spam": true, "probability": 90}', '{"spam": true, "probability": 85}', True),
        ('{"esito": "no", "confidenza": 90}', '{"esito": "no", "confidenza": 80}', True),
        (verdicts("yes", "yes"), verdicts("yes", "yes", "no"), None),
    ],
)
def test_near_answers(first, second, same):
    assert agree("Assess it.", first, second) is same


def test_a_field_that_the_schema_closes_is_no_remark():
    form = Form(schema=shape(message_type={"enum": ["complaint", "praise"]}))
    assert short("Sort it.", '{"message_type": "praise", "language": "en"}', form=form) == "praise"


@pytest.mark.parametrize(
    ("prompt", "options"),
    [
        ('{"question": "Should we hire or reject the cook?"}', []),
        ("Question: Should we hire or reject the cook?", ["hire", "reject"]),
        ('Reply with {"decision": "hire or reject"}', ["hire", "reject"]),
    ],
)
def test_a_questions_opening_words_are_no_part_of_an_option(prompt, options):
    assert offered(prompt, "Decision: reject") == options


def test_a_list_in_a_scored_text_is_not_the_scale():
    prompt = "Rate from 1 to 5.\nText: Select a plan:\n1. Basic\n2. Pro\n3. Team"
    assert offered(prompt, "Verdict: 3") == ["1", "2", "3", "4", "5"]


def test_a_verdict_that_is_said_twice_is_masked_twice():
    assert masked('Print "Y" or "N", twice.', "It is brief.\nY\n\nY") == "It is brief.\n@\n\n@"
    arena = "End with:\n1. A wins: [[A>B]]\n2. B wins: [[B>A]]"
    assert masked(arena, "A is thin. B wins [[B>A]]") == "A is thin. @ [[@]]"
