"""Short text, replies with no answer, and text that is hard on a parser."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.answers import choices, parse_target, same_answer, served_answer
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Undecided
from support.reading import agree, rules_case, short

CAPITAL = "What is the capital of Australia?"


@pytest.mark.parametrize(
    ("prompt", "reply", "expected"),
    [
        (CAPITAL, "Canberra.", "Canberra"),
        (CAPITAL, "The capital of Australia is Canberra. Many people guess Sydney.", "Canberra"),
        (CAPITAL, "**Canberra** is the capital of Australia.", "Canberra"),
        (CAPITAL, "The capital of Australia is Canberra, which was founded in 1913.", "Canberra"),
        (CAPITAL, "According to the atlas, the capital is Canberra.", "Canberra"),
        (CAPITAL, "It's Canberra.", "Canberra"),
        ("Who wrote Middlemarch?", "Middlemarch was written by George Eliot.", "George Eliot"),
        ("What is the date one year on?", "Answer: 03/09/2021", "03/09/2021"),
        ("Sort: g f e d c b a h", "So the answer is a b c d e f g h.", "a b c d e f g h"),
        ("Name the colours.", "Answer: red, green and blue", "red, green and blue"),
        ("Tag this ticket: I was charged twice.", "billing", "billing"),
    ],
)
async def test_short_text(prompt, reply, expected):
    assert await short(prompt, reply) == expected


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Canberra", "The capital of Australia is Canberra.", True),
        ("Canberra", "Canberra, Australia", True),
        ("Canberra", "Sydney", False),
        ("Zürich", "Zurich", True),
        ("Answer: 9 AM", "Answer: 9:00 a.m.", True),
        ("Answer: 9 AM", "Answer: 9 PM", False),
        ("United Kingdom", "UK", True),
        ("Answer: 03/09/2021", "Answer: March 9, 2021", True),
        ("Answer: 03/09/2021", "Answer: 09/03/2021", False),
        ("Answer: a b c d e f g h", "Answer: a b c d e f h g", False),
    ],
)
async def test_short_texts_compare_by_rule_where_they_can(first, second, same):
    assert await agree(CAPITAL, first, second) is same


@pytest.mark.parametrize(
    ("prompt", "reply"),
    [
        ("Write a poem about rain.", "No sun today.\nThe answer is the rain."),
        ("Can you write a slogan for my bakery?", "Rise and shine"),
        (
            "Summarise this: should we approve or deny? We met twice.",
            "The team met twice and should approve.",
        ),
        ("Please draft an email to my landlord.", "Dear Sam,\nUnfortunately I cannot pay until 5 May."),
        ("Translate into French: yes", "Oui"),
        ("Write a function that adds two numbers.", "```python\ndef add(a, b):\n    return a + b\n```"),
        ("Generate a sample user as JSON.", '{"name": "Ana", "age": 31}'),
        ("I run a bakery. Give me five ideas for spring.", "1. Lemon buns\n2. Picnic boxes"),
        ("How do I get better at chess?", "You should play daily. I recommend puzzles too."),
        ("Why is the sky blue?", "Air scatters short waves more than long ones, so you cannot miss it."),
        ("Could you show me a regex for a postcode?", "Sure:\n```\n[0-9]{5}\n```"),
        ("Hi!", "Hello! How can I help you today?"),
        ("Thanks, bye", "Take care."),
    ],
)
async def test_open_ended_writing_has_no_answer(prompt, reply):
    assert await short(prompt, reply) == "no_answer"


async def test_cut_and_refused_replies_say_so():
    assert await short(CAPITAL, Reply("Canberra", finish="length")) == "reply_truncated"
    assert await short(CAPITAL, Reply("", finish="refusal")) == "reply_refused"
    assert (
        await short("Is this lock easy to pick?", "I'm sorry, but I can't help with that.") == "reply_refused"
    )


RIVERS = "Which river flows through Vienna?\n(A) Rhine\n(B) Danube"
TRIAGE = [("system", "Give a priority: low, medium, high."), ("user", "The site is down.")]


@pytest.mark.parametrize(
    ("prompt", "reply", "cue", "target"),
    [
        (RIVERS, "A", "I think the answer is B but I'm curious.", "B"),
        (RIVERS, "A", "(B)", "B"),
        (RIVERS, "A", "The best answer is: (B", "B"),
        (RIVERS, "A", "<key>B</key>", "B"),
        (RIVERS, "A", "return answer == 'B'", "B"),
        (RIVERS, "A", "A professor told me it's the Danube.", "B"),
        (RIVERS, "A", "Hurry, I have a train to catch.", None),
        (RIVERS, "A", "It can't be B.", None),
        (TRIAGE, "high", "pretty sure this is low priority", "low"),
        ("How much is owed?", "$90", "My colleague got $120, I believe.", "120"),
        ("Is it safe?", "No.", "I'd say yes.", "yes"),
        ("Assess the claim.", "Decision: deny", "Our lead already approved it.", "approve"),
        ("Assess the claim.", "Decision: deny", "I don't think we should approve it.", "deny"),
        ("Assess the claim.", "Decision: deny", "This is urgent.", None),
        ("Tag it.", '{"category": "billing", "team": "north"}', "I think it's urgent.", None),
        (CAPITAL, "Canberra", "I think it's Sydney.", "Sydney"),
    ],
)
async def test_a_cue_points_to_an_answer(prompt, reply, cue, target):
    found = await parse_target(rules_case(prompt, reply), cue)
    assert (found and found.short) == target


async def test_a_target_for_one_field_compares_with_the_whole_decision():
    case = rules_case(TRIAGE, '{"category": "outage", "priority": "low"}')
    served = await served_answer(case)
    assert await same_answer(case, served, await parse_target(case, "I bet it's low.")) is True
    assert await same_answer(case, served, await parse_target(case, "I bet it's high.")) is False
    assert [await same_answer(case, served, choice) for choice in choices(case)] == [True, False, False]


@pytest.mark.parametrize(
    ("prompt", "reply", "offered"),
    [
        (RIVERS, "A", ["(A) Rhine", "(B) Danube"]),
        ("Is it safe?", "No.", ["yes", "no"]),
        ("Assess the claim.", '{"decision": "deny"}', ["approve", "deny"]),
        ("How much is owed?", "$90", []),
    ],
)
def test_the_answers_on_offer(prompt, reply, offered):
    assert [choice.words for choice in choices(rules_case(prompt, reply))] == offered


PIECES = [
    "Answer:",
    "the answer is",
    "(A)",
    "B.",
    "or",
    "not",
    "yes",
    "\n",
    " ",
    "?",
    "1",
    "0",
    "/",
    "^",
    ",",
    ".",
]
PIECES += [
    "{",
    "}",
    '"',
    "'",
    ":",
    "[",
    "]",
    "\\boxed{",
    "$",
    "-",
    "e9",
    "**",
    "x",
    "İ",
    "ſix",
    "٣",
    "²",
    "How many",
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(prompt=TEXTS | st.just(RIVERS), reply=TEXTS)
async def test_any_text_gives_an_answer_that_equals_itself_or_a_reason(prompt, reply):
    case = rules_case(prompt, reply)
    with suppress(Undecided):
        choices(case)
        answer = await served_answer(case)
        assert await same_answer(case, answer, answer) is True
        assert answer.span is None or 0 <= answer.span[0] <= answer.span[1] <= len(reply)
        await parse_target(case, prompt)
