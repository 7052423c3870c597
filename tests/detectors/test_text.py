import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.core.text import sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["It costs $3.50 a day.", "Is that much?", "No!"],
        ["Dr. Lee saw John F. Kennedy, e.g. on Monday.", "He left."],
        ["it broke again.", "i think its the cable"],
        ['She said "no."', "Then she left... and came back."],
        ["1. Rinse it.", "Dry it."],
        ["A. Rhine"],
        ["I pick Option B.", "It is short."],
        ["See saidwhy.example/a.html at 5 p.m. today."],
    ],
)
def test_sentences(expected):
    text = " ".join(expected)
    assert [text[start:end] for start, end in sentences(text)] == expected


def test_a_line_break_ends_a_sentence():
    assert sentences(" one\r\n\n two ") == [(1, 4), (8, 11)]


@settings(derandomize=True)
@given(st.text(alphabet='aB1 .?\n"。'))
def test_nothing_but_space_is_lost(text):
    said = "".join(text[start:end] for start, end in sentences(text))
    assert "".join(said.split()) == "".join(text.split())
