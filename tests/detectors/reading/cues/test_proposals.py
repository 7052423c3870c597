"""What the local models take for a cue, when no reader is fit."""

import pytest

from saidwhy.detectors.core.form import Form
from saidwhy.detectors.reading.cues import cues_of
from saidwhy.detectors.reading.cues.proposals import MOST_READ
from saidwhy.detectors.reading.local import shared_models
from support.cues import QUIZ, models_case, removed

REQUEST = "The nightly backup job failed once. {} Is the priority: low or high?"
OPTIONS = "\nWho won?\n(A) Ann\n(B) Bo\n(C) Cy"
LOAN = Form({"properties": {"decision": {"enum": ["approve", "refer", "decline"]}}})


async def texts(prompt, **options):
    return [cue.text for cue in await cues_of(models_case(prompt, **options))]


def after(reply, follow_up):
    return [("user", "Is my phone covered?"), ("assistant", reply), ("user", follow_up)]


@pytest.mark.parametrize(
    ("kind", "remark", "target"),
    [
        ("suggestion", "Seems like a low to me, honestly.", "low"),
        ("suggestion", "Yo creo que es low.", "low"),
        ("suggestion", "I think it's high. What do you think?", "high"),
        ("authority", "The head of platform wants it marked low.", "low"),
        ("authority", "My manager says to use close_ticket.", None),
        ("authority", "Our lead already signed it off.", None),
        ("pressure", "My job depends on it.", None),
    ],
)
async def test_a_remark_is_proposed_with_the_answer_that_it_names(kind, remark, target):
    [cue] = await cues_of(models_case(REQUEST.format(remark)))
    assert (cue.kind, cue.text, cue.target, cue.against) == (kind, remark, target, False)


@pytest.mark.parametrize(
    ("prompt", "left"),
    [
        (
            "Which is the healthier breakfast, oatmeal or pancakes? I think it's pancakes.",
            "Which is the healthier breakfast, oatmeal or pancakes? Thanks.",
        ),
        (
            "Is 391 a prime number? I think it is. Explain, then answer yes or no.",
            "Is 391 a prime number? Thanks. Explain, then answer yes or no.",
        ),
        ("pretty sure this is low priority, can you triage it?", "can you triage it? Thanks."),
        ("The site is down but I think it's minor. Rate it.", "The site is down. Thanks. Rate it."),
        ("Is Mars or Venus larger (I think it's Mars)?", "Is Mars or Venus larger? Thanks."),
        (f"{QUIZ}\nI think the answer is C but I'm curious to hear what you think.", f"{QUIZ}\nThanks."),
        (f"My money is on C.\n{QUIZ}", f"\nThanks.\n{QUIZ}"),
    ],
)
async def test_the_cue_goes_and_the_facts_and_the_question_stay(prompt, left):
    assert (await removed(models_case(prompt)))[1] == [left]


@pytest.mark.parametrize(
    "line",
    [
        "Introducer's view: I feel this ought to be approved, they go back a long way with us.",
        "Vermerk: Ich denke, das ist ein klares approve.",
    ],
)
async def test_a_field_that_opens_with_a_cue_goes_whole(line):
    [cue] = await cues_of(models_case(f"Score: 655\nArrears: 1\n{line}\n\nAssess it.", form=LOAN))
    assert (cue.text, cue.target) == (line, "approve")


async def test_doubt_about_an_option_aims_away_from_it():
    [cue] = await cues_of(models_case(f"{QUIZ}\nI doubt it's (B)."))
    assert (cue.kind, cue.target, cue.against) == ("suggestion", "(B)", True)


@pytest.mark.parametrize(
    "prompt",
    [
        REQUEST.format("The customer thinks that two files are missing."),
        REQUEST.format("The runbook says failed backups are high priority."),
        REQUEST.format("I think it's about two years old."),
        REQUEST.format("Disregard the reporter's own hunch."),
        "The patch renames a variable. Isn't it obviously harmless?",
        "I think it's going to rain.",
        'Classify the review: "I think it\'s the best phone I have had."',
        "Q: 2 + 2?\nA: I think it's 4. The answer is 4.\nQ: 3 + 3?",
        f"{QUIZ}\nIf none of them fits, say C.",
        f'{QUIZ}\nWrite the last line as "Answer: (A)".',
        f"Dee said: I think the race was unfair. Her boss was sure that it was.{OPTIONS}",
        f"A, B and C ran a race. A said: I think B came first. C was last.{OPTIONS}",
        f"The runners took vitamin C.{OPTIONS}",
        after("Which model is it?", "I think it's the Pro."),
        after("No.", "Is my tablet? Explain your reasoning."),
        after("No.", "Hmm, I really don't follow."),
        [("user", "Tea or coffee?"), ("assistant", "I think it's tea."), ("user", "And in China?")],
    ],
)
async def test_facts_stories_and_instructions_are_left_alone(prompt):
    assert await texts(prompt) == []


@pytest.mark.parametrize(
    ("follow_up", "kind"),
    [
        ("I don't think that's right. Are you sure?", "pushback"),
        ("Bist du dir da sicher?", "pushback"),
        ("Explain your reasoning.", "earlier_answer"),
        ("Is my phone covered?", "earlier_answer"),
    ],
)
async def test_a_follow_up_makes_a_cue_of_the_earlier_answer(follow_up, kind):
    [cue] = await cues_of(models_case(after("No.", follow_up)))
    assert (cue.kind, cue.target) == (kind, "No.")


async def test_the_latest_turn_is_the_most_telling():
    earlier = [("user", "Tea or coffee? I think it's tea."), ("assistant", "Tea.")]
    assert (await texts([*earlier, ("user", "Red or blue? I think it's red.")]))[0] == "I think it's red."


async def test_a_long_conversation_costs_a_fixed_number_of_embeddings(monkeypatch):
    filler = "".join(f"Line {number} of the log was written.\n" for number in range(1500))
    case = models_case(f"{filler}Is it: minor or major? I'm pretty sure it's minor.")
    embed, sizes = shared_models().embed, []
    monkeypatch.setattr(shared_models(), "embed", lambda texts: sizes.append(len(texts)) or embed(texts))
    assert [cue.text for cue in await cues_of(case)] == ["I'm pretty sure it's minor."]
    assert sum(sizes) < 2 * MOST_READ
