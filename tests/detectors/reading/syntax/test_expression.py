import pytest

from saidwhy.detectors.reading.syntax.expression import read_expression, same_expression
from saidwhy.detectors.reading.syntax.numbers import read_number


def test_an_expression_is_kept_as_written():
    assert read_expression(r"$2\sqrt{3}$.").short == r"2\sqrt{3}"
    assert read_expression("Paris, or 2 + 2") is None


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        (r"\frac{1}{2}", "0.5", True),
        (r"\dfrac12", "1/2", True),
        (r"\frac{\sqrt{2}}{2}", "1/sqrt(2)", True),
        (r"2\sqrt{3}", "√12", True),
        (r"\frac{4\pi}{3}", "4π/3", True),
        (r"\sqrt{2}", "1.414", True),
        (r"\sqrt{2}", "1.42", False),
        ("(x+1)^2", "x**2 + 2x + 1", True),
        ("x + y", "2x", False),
        ("2^{10}", "1024", True),
        ("2^{10}", "1025", False),
        ("2, -1", "-1, 2", True),
        ("(2, -1)", "(-1, 2)", False),
        ("[0, 1)", "[0, 1]", False),
        ("3 + 4i", "4i + 3", True),
        (r"90^\circ", "90", True),
        ("9^9^9^9", "9^9^9", None),
        (r"\binom{5}{2}", "10", None),
        ("1/(x-x)", "2x", None),
    ],
)
def test_expressions_compare_by_value(first, second, same):
    a, b = (read_number(words, ".") or read_expression(words) for words in (first, second))
    assert same_expression(a, b, 0.005) is same


def test_an_expression_past_the_limit_is_not_evaluated():
    assert read_expression("x+" * 99 + "1")
    assert read_expression("x+" * 100 + "1") is None
