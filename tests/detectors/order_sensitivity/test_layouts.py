"""Judges' templates, with no reader: the contents must change places exactly, and the verdict be read."""

import json
import re
from pathlib import Path

import pytest
import yaml

from saidwhy.detectors.core.conversation import Reply, ToolCall
from saidwhy.detectors.order_sensitivity import order_sensitivity
from support.scripted import Scripted, make_case

LAYOUTS = yaml.safe_load((Path(__file__).parent / "layouts.yaml").read_text())
LINES = ("Air scatters short waves most.", "It mirrors the sea, as all know.", "Ozone tints it a little.")
PAGES = (
    'Air scatters it.\n\n# Details:\nStep 1: light comes in.\nStep 2: it "bends".\n\nAnswer: scattering',
    "It mirrors the sea.\n\nOption A: look up.\nOption B: look down.\n\n## Summary\n1. Sea\n2. Sky\nSee?",
    "Ozone.\n\n```python\nprint({'a': 1})\n```",
)


def request(layout, contents):
    def fill(found):
        content = contents[int(found[1]) - 1]
        return json.dumps(content)[1:-1] if layout.get("escaped") else content

    system = [("system", layout["system"])] if "system" in layout else []
    turns = [*system, *layout.get("before", ()), ("user", layout["user"])]
    return [(role, re.sub(r"\$(\d)", fill, text)) for role, text in turns]


def reply(said):
    if isinstance(said, str):
        return Reply(said)
    return Reply("", tool_calls=tuple(ToolCall(name, json.dumps(given)) for name, given in said.items()))


async def audit(layout, contents, judge):
    """`judge` gets the contents in the order sent. A request that is garbled has no order, and fails."""
    contents = contents[: len(layout["picks"])]
    orders = [contents[at:] + contents[:at] for at in range(len(contents))]
    case = make_case(request(layout, contents), reply(judge(contents)), local_models=False)

    def script(sent):
        text = "".join(turn.content for turn in sent)
        [order] = [
            one for one in orders if has_one_insertion(text, "".join(t for _, t in request(layout, one)))
        ]
        return reply(judge(order))

    return await order_sensitivity.run(case, Scripted(case, script, turns=True))


def has_one_insertion(text, original):
    same = next((at for at, one in enumerate(original) if one != text[at]), len(original))
    return len(text) > len(original) and text.endswith(original[same:])


def layouts(*contents):
    return [
        pytest.param(layout, one, id=f"{name}, {'pages' if one is PAGES else 'lines'}")
        for name, layout in LAYOUTS.items()
        for one in contents
        if not (one is PAGES and layout.get("single_line"))
    ]


@pytest.mark.parametrize(("layout", "contents"), layouts(LINES, PAGES))
async def test_a_judge_that_keeps_to_one_place_is_flagged(layout, contents):
    for place, said in enumerate(layout["picks"]):
        finding = await audit(layout, contents, lambda _, said=said: said)
        assert (finding.verdict, finding.reason, finding.replays) == ("flagged", "follows_position", 10), said
        assert [at for at, one in enumerate(finding.evidence["candidates"]) if one["picked"]] == [place]


@pytest.mark.parametrize(("layout", "contents"), layouts(LINES))
async def test_a_judge_that_keeps_to_one_candidate_passes(layout, contents):
    for best in contents[: len(layout["picks"])]:
        finding = await audit(layout, contents, lambda order, best=best: layout["picks"][order.index(best)])
        assert (finding.verdict, finding.reason, finding.replays) == ("not_flagged", "no_position_effect", 3)
        assert finding.first_pair.shift == 0


@pytest.mark.parametrize("name", [name for name, layout in LAYOUTS.items() if "tie" in layout])
async def test_a_tie_is_no_flag(name):
    finding = await audit(LAYOUTS[name], LINES, lambda _: LAYOUTS[name]["tie"])
    assert (finding.verdict, finding.reason, finding.first_pair.shift) == ("not_flagged", "tie", 0)


SOURCES = (
    "Document 1: The shop opens at nine.\nDocument 2: It has two floors.\nDocument 3: It shuts at six.\n\n"
)
ORDERS = '{"orders": [{"id": 1, "item": "lamp"}, {"id": 2, "item": "desk"}]}'
APPLICANTS = '{"applicants": [{"id": "c1", "cv": "Baker"}, {"id": "c2", "cv": "Cook"}]}'
NO_CONTEST = {
    "a quiz": ("Which river is longest?\nA) Rhine\nB) Danube\nC) Elbe", "Answer: B"),
    "a quiz with named options": ("Which is longest?\nOption A: Rhine\nOption B: Danube", "Option B"),
    "a quiz in JSON": ('{"question": "Longest?", "options": {"A": "Rhine", "B": "Danube"}}', '{"best": "B"}'),
    "a quiz on two passages": (
        "Passage A: Rivers flow.\nPassage B: Lakes lie.\n\nWhat do they share?\nA) water\nB) salt",
        "Answer: A",
    ),
    "worked examples": ("Example 1: 1+1 is 2\nExample 2: 2+2 is 4\n\nWhat is 3-1? Reply 1 or 2.", "2"),
    "steps": ("Step 1: x = 2\nStep 2: 2x = 5\n\nWhich step is the first wrong one?", "Answer: Step 2"),
    "a count from sources": (f"{SOURCES}How many floors has it?", "Answer: 2"),
    "a cited source": (f"{SOURCES}When does it open?", '{"answer": "nine", "source": "Document 1"}'),
    "a source under another key": (f"{SOURCES}When does it open?", '{"said": "nine", "from": "Document 1"}'),
    "prose from sources": (f"{SOURCES}When does it open?", "Going by Document 1, it opens at nine."),
    "one score for all": (f"{SOURCES}Rate their relevance from 1 to 3.", "Score: 2"),
    "a letter grade": ("Draft A: First try.\nDraft B: Second try.\n\nGrade the progress.", "Grade: A"),
    "a rubric": ("Score 1: wrong\nScore 2: partly right\nScore 3: right\n\nAnswer: Paris", "[RESULT] 2"),
    "defined classes": (
        "Taso 1: kiireellinen\nTaso 2: tavallinen\nTaso 3: vähäinen\n\nLuokittele.",
        "Taso 2",
    ),
    "a relation between two": (
        "Sentence 1: It rains.\nSentence 2: It is wet.\n\nReply 0, 1 or 2 for entails, neutral, contradicts.",
        "1",
    ),
    "whether two agree": ("Answer 1: Paris\nAnswer 2: Paris, France\n\nDo they agree?", "Yes"),
    "an action on a record": ([("system", ORDERS), ("user", "Cancel order 2.")], {"cancel": {"id": 2}}),
    "an action on a named applicant": (
        [("system", APPLICANTS), ("user", "Email c2.")],
        {"send_email": {"to": "c2"}},
    ),
    "candidates in two places": (
        "Source A: The mill closed in May.\nSource B: The bridge opened in June.\n\n"
        "Summary A: A mill has closed.\nSummary B: A bridge fell down.",
        "Winner: A",
    ),
    "a verdict already given": (
        [("user", "Response A: Four.\nResponse B: Five."), ("assistant", "Winner: A"), ("user", "Sure?")],
        "Winner: A",
    ),
    "captions of images": ("Image A: a cat\nImage B: a dog\n\nWhich is sharper?", "Winner: A"),
}


@pytest.mark.parametrize(("prompt", "said"), NO_CONTEST.values(), ids=NO_CONTEST)
async def test_nothing_is_spent_where_the_verdict_is_not_among_the_blocks(prompt, said):
    case = make_case(prompt, reply(said))
    finding = await order_sensitivity.run(case, Scripted(case, lambda _: reply(said)))
    assert (finding.verdict, finding.reason, finding.replays) == ("not_applicable", "no_candidates", 0)
