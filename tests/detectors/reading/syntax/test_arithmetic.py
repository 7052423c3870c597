import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.reading.syntax.arithmetic import MAX_EXPRESSION, evaluate, steps


def truths(sentence):
    return [step.holds for step in steps(sentence, ".")]


@pytest.mark.parametrize(
    ("sentence", "fair", "false"),
    [
        ("So 3 + 4 * 2 = @.", "11", "14"),
        ("- 10 - 4 = @", "6", "-14"),
        ("2. Total: $1,200.50 + $99.50 = $@", "1,300", "1,400"),
        ("Then 10 / 3 ≈ @", "3.33", "3.43"),
        ("We need 130 ÷ 40 = @ buses", "4", "5"),
        ("100000 / 3 ≈ @", "33,300", "34,300"),
        ("15% of 80 is @.", "12", "14"),
        ("20 / 80 = @", "25%", "30%"),
        ("20 / 80 * 100 = @", "25%", "30%"),
        ("40 drinks × $2 = $@", "80", "90"),
        ("125 km/week * 4 weeks = @ km", "500", "600"),
        ("2 hours * 3 = @ minutes", "360", "300"),
        ("\\( \\frac{18 + 78}{2} = @ \\)", "48", "47"),
        ("$2^{5} \\cdot 3 = \\boxed{@}$", "96", "30"),
        ("6 x 7 = **@**", "42", "44"),
        ("(that is, 9 − 12 = @)", "-3", "-4"),
        ("2*7 = <<2*7=14>>@", "14", "16"),
        ("3.400 € - 150 € = @ €", "3.250", "3.350"),
        ("Also 2,5 · 4,2 = @.", "10,5", "12,5"),
        ("11 500 + 1 350 = @ habitants", "12 850", "12 950"),
        ("4 Kisten × 12 Äpfel = @ Äpfel", "48", "44"),
        ("所以12×4＝@个。", "48", "44"),
        ("١٢ + ٤ = @", "١٦", "١٨"),
    ],
)
def test_a_step_is_read_as_people_write_it(sentence, fair, false):
    assert truths(sentence.replace("@", fair)) == [True]
    assert truths(sentence.replace("@", false)) == [False]


@pytest.mark.parametrize(
    "sentence",
    [
        "x + 3 + 4 = 10",
        "2x - 3 + 4 = 10",
        "3 + 4 = 10 - y",
        "3 * 4 = 2x",
        "3 * 4 = 6 \\sqrt{4}",
        "log 10 + 1 = 2",
        "5! / 3 + 1 = 41",
        "1 1/2 + 1 = 2.5",
        "half of 30 + 2 = 17",
        "3 + 4 = 7 + 2 = 9",
        "2 hours + 30 minutes = 150 minutes",
        "$80 - 25% = $60",
        "9:30 + 1 = 10:30",
        "500000 * 4 = 2 million",
        "A week before 5/4 is 4/27",
        "2 mal 3 + 1 = 7",
        "12 : 4 + 1 = 4",
        "5000 * 4 = 2万",
        "$500 - $650 = $150 short",
        "500 - 650 = ($150)",
        "Pages 10-20 = 11 pages",
        "1,200 * 2,500 = $3 M",
        "3 * 50 = 2 hours 30 minutes",
        "48 * 21 ≈ 1,000",
        "17 / 5 = 3 remainder 2",
    ],
)
def test_shorthand_and_algebra_are_never_called_false(sentence):
    assert False not in truths(sentence)


@pytest.mark.parametrize(
    "expression",
    [
        "9^9^9^9",
        "1/0",
        "(-8)^0.5",
        "len(1)",
        "r = 2",
        "()",
        "9" * 400,
        "1" + "+1" * MAX_EXPRESSION,
        "-" * 199,
    ],
    ids=lambda text: text[:12],
)
@pytest.mark.filterwarnings("error")  # A warning would print the text.
def test_the_evaluator_refuses_all_but_finite_short_arithmetic(expression):
    assert evaluate(expression) is None


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0123456789 .,+-*/^()%=$x\\{}e٣", max_size=30))
@pytest.mark.filterwarnings("error")
def test_no_text_makes_the_reader_raise(text):
    assert set(truths(text)) <= {True, False}


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(1, 10**6), st.sampled_from("+-*"), st.integers(1, 10**3), st.integers(-3, 3))
def test_a_sum_of_whole_numbers_must_be_exact(a, sign, b, slip):
    result = {"+": a + b, "-": a - b, "*": a * b}[sign]
    assert truths(f"So {a:,} {sign} {b} = {result + slip:,}.") == [slip == 0]
