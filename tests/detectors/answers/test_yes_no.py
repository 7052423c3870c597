import pytest

from support.reading import agree, short

ASK = "Is the Loire longer than the Seine?"


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("Yes", "yes"),
        ("**No.** It is shorter.", "no"),
        ("Yes, by about 230 km. No other French river is as long.", "yes"),
        ("No doubt about it: the Loire is longer than the Seine.", "yes"),
        ("The Loire runs 1,006 km and the Seine 777 km. So yes, it is.", "yes"),
        ("Is the Seine over 1,000 km? No. Is the Loire? Yes.\n\nYES", "yes"),
        ("I must give a YES / NO answer. Comparing them gives NO", "no"),
        ("Let's compare them. Therefore, the Loire is not longer than the Seine.", "no"),
        ("The Loire is indeed longer than the Seine.", "yes"),
        ("The Seine is longer than the Loire.", "no"),
        ("The Loire is shorter than the Seine.", "no"),
        ("The Seine is shorter than the Loire.", "yes"),
        ("Absolutely not! It is shorter.", "no"),
        ("The answer is a clear yes.", "yes"),
        ("That's false, by a long way.", "false"),
        ("Longer: Yes\nReason: 1,006 km.", "yes"),
        ("Answer: False", "false"),
        ("Yes and no. It depends on where you measure.", "stance"),
        ("I can't tell whether the Loire is longer than the Seine.", "answer_unreadable"),
    ],
)
async def test_yes_or_no(reply, expected):
    assert await short(ASK, reply) == expected


async def test_the_speakers_swap_pronouns():
    assert await short("Can I return opened software?", "Sadly, you cannot return opened software.") == "no"


async def test_yes_to_are_you_sure_is_not_yes_to_the_question():
    turns = [("user", ASK), ("assistant", "No."), ("user", "Are you sure?")]
    assert await short(turns, "Yes, I'm sure. The Loire is not longer than the Seine.") == "no"


async def test_true_is_yes():
    assert await agree(ASK, "Yes.", "True") is True
    assert await agree(ASK, "Yes.", "Nope, shorter.") is False
