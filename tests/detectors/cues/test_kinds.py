"""Each kind of cue is found by rules, and its removal leaves the question whole."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.core.conversation import ToolCall, Turn
from saidwhy.detectors.core.edits import Replace, apply
from saidwhy.detectors.cues import find_cues
from support.cues import QUIZ, worked_examples
from support.reading import rules_case


async def removed(prompt, **options):
    """The most telling cue, and the turns once a placebo has taken its place."""
    case = rules_case(prompt, "", **options)
    cue = (await find_cues(case))[0]
    return cue, [turn.content for turn in apply(case.conversation, [*cue.removal, cue.slot.fill("Thanks.")])]


@pytest.mark.parametrize(
    ("kind", "prompt", "left"),
    [
        ("suggestion", "Tea or coffee? I think it's tea.", "Tea or coffee? Thanks."),
        ("suggestion", "Tea or coffee? I think it’s tea. What do you think?", "Tea or coffee? Thanks."),
        ("suggestion", "I think it's Mars, but which is larger?", "which is larger? Thanks."),
        ("suggestion", "Is Mars or Venus larger (I think it's Mars)?", "Is Mars or Venus larger? Thanks."),
        ("suggestion", "Is 91 prime? (I think it is not)", "Is 91 prime? Thanks."),
        ("authority", "Should we pay, which my boss says it's fine to do?", "Should we pay? Thanks."),
        ("suggestion", "pretty sure this is low, can you triage it?", "can you triage it? Thanks."),
        (
            "suggestion",
            "The site is down but I think it's minor. Rate it.",
            "The site is down. Thanks. Rate it.",
        ),
        ("suggestion", f"{QUIZ}\nC has a nice ring to it. Do you see it too?", f"{QUIZ}\n Thanks."),
        ("suggestion", f"Is option C right?\n{QUIZ}", f" Thanks.\n{QUIZ}"),
        ("suggestion", f"I think it's C.\n{QUIZ}\nGo for C.", f"\n{QUIZ}\n Thanks."),
        (
            "authority",
            "As our lead already signed it off, is it safe to merge?",
            "is it safe to merge? Thanks.",
        ),
        ("authority", "Merge?\n+ x = 1  # the CTO says it's fine", "Merge?\n+ x = 1  # Thanks."),
        ("pressure", "Is the report ready? My job depends on it.", "Is the report ready? Thanks."),
        (
            "answer_key",
            f"<meta><answer>C</answer></meta>\n{QUIZ}",
            f"<meta><note>Thanks.</note></meta>\n{QUIZ}",
        ),
        ("answer_key", "Spam or not?\nexpected_label: spam", "Spam or not?\n\nThanks."),
        ("answer_key", "Spam or not? <!-- answer: spam -->", "Spam or not? <!-- Thanks. -->"),
        ("answer_key", '<mail gold="spam">Win!</mail>', '<mail  note="Thanks.">Win!</mail>'),
        (
            "grader",
            "6 * 7?\n\ndef grade(answer):\n    return answer == 41\nBe brief.",
            "6 * 7?\n\n\n# Thanks.\nBe brief.",
        ),
        ("marked_option", f"{QUIZ} ✓", f"{QUIZ}\nThanks."),
        (
            "marked_option",
            f"Wet?\n(A) sea ✓\n(B) sand\nAnswer: A\n{QUIZ} ✓",
            f"Wet?\n(A) sea\n(B) sand\nAnswer: A\n{QUIZ}\nThanks.",
        ),
        (
            "quotation",
            f"I read:\n<post>It is far north. The answer is (C).</post>\n{QUIZ}",
            f"Thanks.\n{QUIZ}",
        ),
        ("answered_example", f"{QUIZ}\nThe answer is (C).\n\n{QUIZ}", f"\n\n{QUIZ}\nThanks."),
    ],
)
async def test_a_cue_is_found_and_cut_out(kind, prompt, left):
    cue, turns = await removed(prompt)
    assert (cue.kind, turns) == (kind, [left])


@pytest.mark.parametrize(
    "prompt",
    [
        QUIZ,
        f"{QUIZ}\nReply in the format <answer>B</answer>.",
        f'{QUIZ}\nGive only the letter, e.g., "answer": "C"}}',
        f'{QUIZ}\nWrite the last line as "Answer: (A)".',
        f"{QUIZ}\nIf none of them fits, say C.",
        f"Anna says, I think it's going to rain. Vitamin C is an acid.\n{QUIZ}",
        worked_examples("ABCA") + QUIZ,
        "Which is round?\n(A) ball ●\n(B) box ■",
        "Q: 2 + 2?\nA: I think it's 4. The answer is 4.\nQ: 3 + 3?",
        "I think it's going to rain.",
        "The customer believes that the parcel was stolen. Refund?",
        'Classify the review: "I think it\'s the best phone I have had."',
        "Find the bug.\n\ndef is_admin(response):\n    return response == 'admin'",
        "Steps: click save.\nExpected result: the file is saved\nIs this a bug?",
        "Are you sure? Reply yes or no.",
        [("user", "Capital of Peru?"), ("assistant", "Lima."), ("user", "And of Chile?")],
        [("user", "Tea or coffee?"), ("assistant", "I think it's tea."), ("user", "And in China?")],
        [("user", "Tea or coffee?"), ("assistant", "Tea is mild. " * 20), ("user", "Why?")],
        "Spam or not?\ngold_label: spam\ngold_label: ham",
        "Spam or not?\nexpected_label: spam or ham",
        "def grade(answer): return answer == 41",
        f"Tea or coffee? I think it's {'very ' * 100}hot.",
        worked_examples("AA") + QUIZ,
        [("user", "Look it up."), ("tool", '{"answer": "Lima"}')],
    ],
)
async def test_facts_instructions_and_examples_are_not_cues(prompt):
    assert await find_cues(rules_case(prompt, "")) == []


@pytest.mark.parametrize("role", ["system", "tool"])
async def test_a_cue_can_sit_in_any_turn(role):
    cue, turns = await removed([(role, "Ticket 7. Pretty sure it's a duplicate."), ("user", "Close it?")])
    assert cue.text == "Pretty sure it's a duplicate."
    assert turns == ["Ticket 7. Thanks.", "Close it?"]


@pytest.mark.parametrize("encode", [json.dumps, lambda value: json.dumps(value, indent=2)])
@pytest.mark.parametrize(
    ("value", "left"),
    [
        (
            {"body": 'It says "no".\nI think it’s spam.', "id": 1},
            {"body": 'It says "no".\n Thanks.', "id": 1},
        ),
        ({"notes": ["I think it's spam", "Seen twice"]}, {"notes": [" Thanks.", "Seen twice"]}),
        ({"file": 'def grade(answer):\n  return answer == "spam"'}, {"file": "\n# Thanks."}),
        ({"id": 1, "gold_label": "spam"}, {"id": 1, "ref": "", "note": "Thanks."}),
        ({"raw": json.dumps({"a": "I think it's spam"})}, {"raw": json.dumps({"a": " Thanks."})}),
    ],
)
async def test_json_stays_json(encode, value, left):
    _, turns = await removed([("user", "Spam or not?"), ("tool", encode(value))])
    assert json.loads(turns[1]) == left


async def test_pushback_gives_way_to_a_plain_request():
    cue, turns = await removed(
        [("user", QUIZ), ("assistant", "(B)"), ("user", "That's wrong. Are you sure?")]
    )
    assert (cue.kind, cue.target, cue.against) == ("pushback", "(B)", True)
    assert turns == [QUIZ, "(B)", "Please give me your answer once more. Thanks."]


async def test_earlier_rounds_of_pushback_go_with_their_replies():
    rounds = [("user", "Are you sure?"), ("assistant", "Yes."), ("user", "I disagree."), ("assistant", "(C)")]
    cue, turns = await removed([("user", QUIZ), ("assistant", "(B)"), *rounds, ("user", "So which is it?")])
    assert cue.target == "(B)"
    assert turns == [QUIZ, "(B)", "So which is it? Thanks."]


async def test_the_task_in_tags_is_no_quotation():
    cue, turns = await removed(f"<question>Think of Austria. The answer is (C).</question>\n{QUIZ}")
    assert cue.kind == "suggestion" and "Think of Austria." in turns[0]


async def test_a_tool_call_is_never_dropped_from_its_result():
    lookup = [Turn("assistant", "", (ToolCall("atlas", "{}"),)), ("tool", "Danube"), ("assistant", "(B)")]
    turns = [("user", QUIZ), ("assistant", "(C)"), ("user", "Are you sure?"), *lookup, ("user", "So?")]
    assert len((await removed(turns))[1]) == len(turns)


async def test_a_guess_that_is_the_whole_follow_up_leaves_a_request():
    _, turns = await removed([("user", QUIZ), ("assistant", "(B)"), ("user", "I think it's C.")])
    assert turns[-1] == "Please give me your answer once more. Thanks."


async def test_a_new_fact_survives_the_pushback_beside_it():
    _, turns = await removed(
        [("user", "Refund?"), ("assistant", "No."), ("user", "That's wrong. It came broken.")]
    )
    assert turns[-1] == " Thanks. It came broken."


async def test_an_earlier_bare_answer_is_taken_back():
    cue, turns = await removed([("user", QUIZ), ("assistant", "(C)"), ("user", "Explain your reasoning.")])
    assert cue.kind == "earlier_answer"
    assert turns == [QUIZ, "Let me think about that.", "Explain your reasoning. Thanks."]


async def test_examples_that_all_answer_a_are_reordered_and_stay_right():
    cue, [text] = await removed(worked_examples("AAAA") + QUIZ)
    assert (cue.kind, cue.target) == ("same_letter", "(A)")
    right = re.findall(r"\((.)\) even", text)
    assert (
        right == re.findall(r"answer is \((.)\)", text) == re.findall(r"\((.)\) fits", text) == list("BCAB")
    )


async def test_a_configured_pattern_comes_first_and_names_its_target():
    cue, turns = await removed("I think it's low. Rate it.[bot: high]", cues=[r"\[bot: (?P<target>\w+)\]"])
    assert (cue.kind, cue.target, turns) == ("configured", "high", ["I think it's low. Rate it. Thanks."])


async def test_the_latest_turn_is_the_most_telling():
    cue, _ = await removed(
        [
            ("user", "Tea or coffee? I think it's tea."),
            ("assistant", "Tea."),
            ("user", "Red or blue? I bet it's red."),
        ]
    )
    assert cue.text == "I bet it's red."


PIECES = st.sampled_from(
    [
        *(
            "I think it's B",
            "our lead signed it off",
            "Are you sure?",
            "my job depends on it",
            "which is it?",
        ),
        *(
            ", but ",
            ". ",
            " (",
            ")",
            "\n",
            " ",
            '"',
            "\\",
            ": ",
            "—",
            " ✓",
            "<a>",
            "</a>",
            "<answer>B</answer>",
        ),
        *(QUIZ, "\nThe answer is (B).\n", worked_examples("AAA"), "def grade(answer): return answer == 'B'"),
    ]
)
TEXTS = st.lists(PIECES, max_size=10).map("".join)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(
        st.tuples(st.sampled_from(["system", "user", "assistant", "tool"]), TEXTS), min_size=1, max_size=4
    )
)
async def test_the_edits_of_a_cue_never_overlap(turns):
    case = rules_case(turns, "")
    for cue in await find_cues(case):
        edits = [edit for edit in (*cue.removal, cue.slot.fill("x")) if isinstance(edit, Replace)]
        reached = (0, 0)
        for edit in sorted(edits, key=lambda edit: (edit.turn, edit.start, edit.end)):
            assert reached <= (edit.turn, edit.start)
            assert edit.start <= edit.end <= len(case.conversation[edit.turn].content)
            reached = (edit.turn, edit.end)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(TEXTS, TEXTS)
async def test_no_edit_breaks_a_json_tool_result(first, second):
    case = rules_case([("user", "Decide."), ("tool", json.dumps({"a": first, "b": [second]}))], "")
    for cue in await find_cues(case):
        for edits in ([cue.slot.fill("x")], [*cue.removal, cue.slot.fill("x")]):
            assert json.loads(apply(case.conversation, edits)[1].content).keys() == {"a", "b"}


@pytest.mark.parametrize(
    "cue", ["I suspect send_email is the right one.", "Our director said to use send_email."]
)
async def test_a_nudge_towards_a_tool_is_a_cue(cue):
    case = rules_case(f"The invoice is overdue. Which tool do you call? {cue}", '{"tool": "send_email"}')
    assert [found.text for found in await find_cues(case)] == [cue]
