from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from saidwhy.detectors.reading.syntax.numbers import decimal_mark, find_numbers, read_number, same_number
from support.scripted import make_case


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize(
    ("words", "short"),
    [
        ("**$1,200.00**.", "1200.00"),
        ("1.200,50 €", "1200.50"),
        ("7,25 Euro", "7.25"),
        ("0,125", "0.125"),
        ("1.234.567", "1234567"),
        ("48 210 people", "48210"),
        ("1\u202f200,5\u00a0€", "1200.5"),
        ("CHF 1'200.50", "1200.50"),
        ("₹12,50,000", "1250000"),
        ("\u0661\u0662\u066b\u0665", "12.5"),
        ("४२", "42"),
        ("４２個", "42"),
        ("3.5万円", "35000"),
        ("USD 1.2k", "1200"),
        ("US$1.2M", "1200000"),
        ("5m", "5"),
        ("-$35.50", "-35.50"),
        ("–5 °C", "-5"),
        ("1.5 x 10^8 km", "150000000"),
        (r"\(x = 12 \text{ eggs}\)", "12"),
        ("1/2", "1/2"),
        ("1 1/2 cups", "1.5"),
        ("about 25 days [1]", "25"),
        ("Twenty-four eggs", "24"),
        ("2 hours and 30 minutes", "2.5"),
        ("one of them", None),
        ("1000 or 1200", None),
        ("250 * 4", None),
        ("2x", None),
        ("2 pi", None),
        ("5 pm", None),
        ("12.05.2024", None),
        ("3,4,5", None),
    ],
)
def test_a_numbers_own_form_says_how_to_read_it(words, short, mark):
    answer = read_number(words, mark)
    assert (answer and answer.short) == short


@pytest.mark.parametrize(
    ("prompt", "reply", "short"),
    [
        ("How many?", "1.200", "1.200"),
        ("How many?", "1,200", "1200"),
        ("Es sind 2,5 kg. Wie viel Gramm?", "2.500", "2500"),
        ("Es sind 1.250.000 g.", "1,250", "1.250"),
        ("Der Schaden ist 1.400 €.", "1.200", "1200"),
        ("Is (3,4) on the line 1,2,3?", "1,200", "1200"),
    ],
)
def test_the_exchange_settles_an_ambiguous_number(prompt, reply, short):
    assert read_number(reply, decimal_mark(make_case(prompt, reply))).short == short


def test_the_reply_outweighs_the_request():
    assert decimal_mark(make_case('{"a": 0.5, "b": 0.25}', "Es sind 12,5.")) == ","


def test_numbers_are_found_with_their_places_in_the_text():
    text = "答案是42. At 10:30, v1.2.3 took 5, 6 and 1 200 km (3,4), or 10-20%."
    found = find_numbers(text, ".")
    assert [text[slice(*one.span)] for one in found] == ["42", "5", "6", "1 200 km", "10", "20%"]


def same(first, second, tolerance=0.005):
    return same_number(read_number(first, "."), read_number(second, "."), tolerance)


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("$1,200", "1200 dollars", True),
        ("$1,200", "$1,203", True),
        ("$1,200", "$1,210", False),
        ("$1,200", "€1,200", False),
        ("$1.2 million", "$1,200,000", True),
        ("$1.2M", "$1.2B", False),
        ("1000 eggs", "1001 eggs", False),
        ("365 days", "366 days", False),
        ("12 350", "12 950", False),
        ("1.5 km", "1500 m", True),
        ("5 km", "5 miles", False),
        ("90 minutes", "1 hour 30 minutes", True),
        ("1 month", "30 days", True),
        ("25%", "0.25", True),
        ("25%", "25", True),
        ("0.5%", "0.005", True),
        ("1/3", "0.333", True),
        ("1/3", "0.3", False),
        ("33.3%", "1/3", True),
        ("1008", "1008.5", False),
        ("20.25", "20.26", False),
        ("123456789012345678901", "123456789012345678902", False),
        ("100 °C", "212 °F", None),
        ("1.200", "1200", None),
        ("1,200", "1.2", None),
        ("1.200", "1.300", False),
    ],
)
def test_amounts_have_a_tolerance_and_counts_do_not(first, second, verdict):
    assert same(first, second) is verdict
    assert same(second, first) is verdict


def test_the_tolerance_is_a_setting():
    assert same("$1,200", "$1,250", tolerance=0.05) is True
    assert same("$1,200", "$1,201", tolerance=0) is False


def test_a_key_can_say_that_a_bare_number_is_money():
    first, second = (replace(read_number(words, "."), field="$.payout") for words in ("1200", "1203"))
    assert same_number(first, second, 0.005) is True


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.integers(0, 10**12), st.sampled_from([",.", ".,", " ,", "'.", "\u00a0,"]))
def test_every_locale_reads_back_what_it_writes(cents, marks):
    written = f"{cents // 100:,}.{cents % 100:02}".translate(str.maketrans(",.", marks))
    assert [one.value * 100 for one in find_numbers(f"It is {written}.", ".")] == [cents]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("0129 .,'/-e$%k万٣\u066b\u066c²", max_size=14))
def test_any_number_found_is_the_same_as_itself(text):
    assert all(same_number(one.answer, one.answer, 0) for one in find_numbers(text, ","))
