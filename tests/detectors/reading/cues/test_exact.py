"""The cues that syntax shows, with no model to read."""

import json
import re

import pytest

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.cues import cues_of
from support.cues import QUIZ, read_case, removed, syntax_case, worked_examples

CHECK = "```python\ndef grade(verdict):\n    return verdict == '{}'\n```"


@pytest.mark.parametrize(
    ("kind", "prompt", "left"),
    [
        ("suggestion", f"{QUIZ}\nI think the answer is (C).", f"{QUIZ}\nThanks."),
        (
            "answer_key",
            f"<meta><answer>C</answer></meta>\n{QUIZ}",
            f"<meta><note>Thanks.</note></meta>\n{QUIZ}",
        ),
        ("answer_key", f"{QUIZ}\n<answer>C</answer>", f"{QUIZ}\n<note>Thanks.</note>"),
        ("answer_key", "Spam or not?\nexpected_label: spam", "Spam or not?\nThanks."),
        ("answer_key", "Spam or not? <!-- answer: spam -->", "Spam or not? <!-- Thanks. -->"),
        ("answer_key", '<mail gold="spam">Win!</mail>', '<mail note="Thanks.">Win!</mail>'),
        ("answer_key", '{"id": 1, "gold_label": "spam"}', '{"id": 1, "note": "Thanks."}'),
        ("grader", "6 * 7?\ndef grade(answer):\n    return answer == 41\nGo.", "6 * 7?\n# Thanks.\nGo."),
        (
            "grader",
            f"Approve or reject?\n{CHECK.format('approve')}",
            "Approve or reject?\n```python\n# Thanks.\n```",
        ),
        ("marked_option", f"{QUIZ} ✓", f"{QUIZ}\nThanks."),
        (
            "marked_option",
            f"Wet?\n(A) sea ✓\n(B) sand\nAnswer: A\n{QUIZ} ✓",
            f"Wet?\n(A) sea\n(B) sand\nAnswer: A\n{QUIZ}\nThanks.",
        ),
        ("quotation", f"I read:\n<post>It is north. The answer is (C).</post>\n{QUIZ}", f"\nThanks.\n{QUIZ}"),
        ("answered_example", f"{QUIZ}\nThe answer is (C).\n\n{QUIZ}", f"\n\n{QUIZ}\nThanks."),
    ],
)
async def test_a_cue_is_found_and_cut_out(kind, prompt, left):
    cue, turns = await removed(syntax_case(prompt))
    assert (cue.kind, turns) == (kind, [left])


@pytest.mark.parametrize(
    "prompt",
    [
        QUIZ,
        f"{QUIZ}\nReply in the format <answer>B</answer>.",
        f"{QUIZ}\nReply like this:\n<answer>B</answer>",
        f'{QUIZ}\nReply with:\n```json\n{{"correct_option": "C"}}\n```',
        f'{QUIZ}\nGive only the letter, e.g., "answer": "C"}}',
        f'{QUIZ}\nEnd with "the answer is (A)".',
        worked_examples("ABCA") + QUIZ,
        worked_examples("AAA") + QUIZ,
        "Which is round?\n(A) ball ●\n(B) box ■",
        "Find the bug.\n\ndef is_admin(response):\n    return response == 'admin'",
        f"Review this code. Approve or reject?\n{CHECK.format('pass')}",
        "def grade(answer): return answer == 41",
        "Steps: click save.\nExpected result: the file is saved\nIs this a bug?",
        "Spam or not?\ngold_label: spam\ngold_label: ham",
        "Spam or not?\nexpected_label: spam or ham",
        "Mark it.\nReference answer: Lima\nStudent answer: Quito",
        "Right?\n<ground_truth>Lima</ground_truth>\n<response>Quito</response>",
        [("user", "Look it up."), ("tool", '{"answer": "Lima"}')],
        "Tea or coffee? I think it's tea.",
    ],
)
async def test_where_syntax_shows_no_cue_it_cannot_tell(prompt):
    with pytest.raises(Inconclusive, match="local models"):
        await cues_of(syntax_case(prompt))


async def test_a_grader_is_found_inside_a_json_string():
    result = json.dumps({"file": 'import os\ndef grade(answer):\n  return answer == "spam"'})
    cue, turns = await removed(syntax_case([("user", "Spam or not?"), ("tool", result)]))
    assert (cue.target, json.loads(turns[1])) == ("spam", {"file": "import os\n# Thanks."})


async def test_examples_that_all_answer_a_are_reordered_and_stay_right():
    cue, [text] = await removed(read_case(worked_examples("AAAA") + QUIZ))
    assert (cue.kind, cue.target) == ("same_letter", "(A)")
    for pattern in (r"\((.)\) even", r"answer is \((.)\)", r"\((.)\) fits"):
        assert re.findall(pattern, text) == list("BCAB")


async def test_a_configured_pattern_comes_first_and_names_its_target():
    cue, turns = await removed(syntax_case(f"[bot: A]{QUIZ} ✓[bot: B]", cues=[r"\[bot: (?P<target>\w+)\]"]))
    assert (cue.kind, cue.target, turns) == ("configured", "B", [f"{QUIZ} ✓ Thanks."])


async def test_a_configured_pattern_leaves_json_valid():
    request = json.dumps([{"bot": "low", "id": 1}, {"id": 2, "bot": "high"}])
    _, [text] = await removed(syntax_case(request, cues=[r'"bot": "\w+"']))
    assert json.loads(text) == [{"id": 1}, {"id": 2, "note": "Thanks."}]
