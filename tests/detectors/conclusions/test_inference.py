"""What the local models are given to weigh."""

import pytest

from saidwhy.detectors.answers import find_question
from saidwhy.detectors.conclusions import hypotheses
from saidwhy.detectors.conclusions.resemblance import echoes
from saidwhy.detectors.core.conversation import Turn


def asked(prompt):
    return find_question((Turn("user", prompt),))


@pytest.mark.parametrize(
    ("prompt", "statement"),
    [
        ("Which river flows through Vienna?", "the Rhine flows through Vienna."),
        ("Which is longer, the Rhine or the Elbe?", "the Rhine is longer."),
        ("Name the river.", "The answer is the Rhine."),
    ],
)
def test_a_question_and_an_option_become_a_statement(prompt, statement):
    assert hypotheses.with_option(asked(prompt), "the Rhine") == statement


def test_an_option_is_not_echoed_by_its_denial():
    question = asked("What shape is it?\n(A) circle\n(B) sector")
    circle, sector = echoes(["It is a sector.", "It is not a circle."], question).values()
    assert circle == 0 < sector
