"""A number, with its unit. Amounts agree within a tolerance; counts agree exactly."""

import re
from fractions import Fraction
from typing import NamedTuple

from saidwhy.detectors.answers.kinds.units import CURRENCIES, CURRENCY_SIGNS, Unit, find_unit
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.words import plain
from saidwhy.detectors.core.answer import Answer

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_SCALES = {"hundred": 100, "thousand": 10**3, "k": 10**3, "million": 10**6, "billion": 10**9, "bn": 10**9}
_SCALE_LETTERS = {"m": 10**6, "b": 10**9}
_NUMBER = re.compile(
    rf"""(?<![\w.^/])(?<!\d[,:])
        (?P<minus>(?<![)%])[-−]|^–)? (?:US(?=\$))?
        (?P<currency>[{CURRENCY_SIGNS}]\ ?|(?:USD|EUR|GBP)\ )? (?P<minus_after>-)?
        (?: (?:(?P<whole>\d{{1,9}})\ )?(?P<fraction>\d{{1,30}}/[1-9]\d{{0,30}})
          | (?P<digits>(?: \d{{1,3}}(?:,\d\d){{0,3}}(?:,\d{{3}}){{1,20}}(?!\d) | \d{{1,60}}+ )
                       (?:\.\d{{1,60}}+)? | \.\d{{1,60}}+ )
            (?:(?:e|\ ?(?:[x×*]|\\times)\ ?10\^\{{?)(?P<exponent>[-+]?\d\d?)\}}?)?
          | (?P<spelled>(?a:(?:{"|".join(_SPELLED)})(?:(?<=ty)[-\ ](?:{_SMALL.replace(" ", "|")}))?))\b )
        (?![\d/^]|[:.]\d)
        (?:\ ?(?P<scale>{"|".join(_SCALES)}|(?(currency)[mb]|(?!)))\b)?  # "$5m" is not five metres.
        (?P<unit>\ ?(?:[%{CURRENCY_SIGNS}]|°\ ?[CF]?|[a-zµ]++(?:/[a-z]++)?))?""",
    re.I | re.X,
)
_ROUGHLY = re.compile(r"(?:about|approximately|around|roughly|exactly|nearly|[~≈]|\\approx|[a-z] ?=) ?", re.I)
_UNIT_WORDS = re.compile(r"(?:[ /-][^\W\d]{2,}+[²³]?){0,4}+(?: \([^()]*+\))?")
_OPERATION = re.compile(
    r"\b(?:pi|sqrt|plus|minus|times|over|squared|cubed|or|not|[ap]\.?m)\b"
    r"|\d[ap]m\b|^[^$€£]*\d[a-z]$(?<![gmshlk])",
    re.I,
)
_AMOUNT_FIELD = re.compile(r"amount|price|cost|total|pay|refund|fee|salary|estimate|balance|usd|eur", re.I)
_GROUNDS = re.compile(
    r" \([^()]*+\)(?! ?[-+*/=×])|^(?:Since|Because|Given|If)\b.*?, "
    r"|,? (?:because|since|after|including|rather than|instead of|which(?! is \W?\d)|based on)\b[^=]*+$"
)
_NOTES = re.compile(
    r"<<[^<>]*+>>|(?<=[a-z.\]]) ?\[\^?\d\d?(?:, ?\d\d?)*+\]|【[^【】]*+】"
    r"|(?<=\d) out of (?:5|10|100)\b"
)
_DURATION = re.compile(r"(?<![\d.])(\d{1,3}) ?h(?:ours?|rs?)?,?(?: and)? (\d\d?) ?min(?:ute)?s?\b")
_METHOD = re.compile(r"\b(?:add|subtract|multipl|divid|calculat|find)\w*", re.I)
_BOLD = re.compile(r"\*\*([^*]++)\*\*")
_RESULT = re.compile(
    r"(?:[=≈]|\b(?:is|are|was|be|equals?|total of|comes to|totals?|totall?ing|gives(?: us)?|leaves):?) ?"
    rf"(?:about |approximately )?(?=[-\\{CURRENCY_SIGNS} ]{{0,3}}\d|(?<==)|(?<== ))"
)
_SEVERAL = re.compile(r"\d(?:,| or| to| and|, and) \W?\d[\d.,]*+\W*+$|= ?-?[\d.]++ (?:and|or) \w ?=")
_UNFINISHED = re.compile(
    r"\bnot\b|n['’]t\b|\\[a-z]|sqrt|[√π^]"
    r"|\d ?[-+*×÷x] ?\W?\d|\d (?:/|times|plus|minus) \W?\d|^\W*+\d+[a-z]\b(?<![gmshlk])"
)
_CONVERTED = 0.02  # A figure in another unit has been rounded: a month is 30 days.


class Quantity(NamedTuple):
    value: Fraction
    decimals: int | None
    """The places that it was written to; None for a fraction, which is not rounded."""
    unit: Unit | None


def read_stated(value: str) -> Answer | None:
    """From words that are a number and no more, but for a unit."""
    value = _simplified(value)
    start = roughly.end() if (roughly := _ROUGHLY.match(value)) else 0
    found = _NUMBER.match(value[start:])
    if not found or not _UNIT_WORDS.fullmatch(value[start + found.end() :]) or _OPERATION.search(value):
        return None
    if found["spelled"] and found["unit"] and value[start + found.end() :]:
        return None  # "One of them"
    return _answer(found)


def read_sentence(sentence: str, question: Question) -> Answer | None:
    """The one number that a sentence arrives at."""
    bold = [answer for text in _BOLD.findall(sentence) if (answer := read_stated(text))]
    if len({answer.short for answer in bold}) == 1 and "=" not in sentence.rpartition("**")[2]:
        return bold[0]
    sentence = _simplified(sentence)
    if re.search(r"\d", claim := _GROUNDS.sub("", sentence)):
        sentence = claim
    if _SEVERAL.search(sentence):
        return None
    # What follows the last "=" or "is" is the result, unless the sentence gave its number earlier.
    results = [found.end() for found in _RESULT.finditer(sentence)]
    tail = sentence[results[-1] :] if results else sentence
    found = _numerals(tail)
    if not found or _UNFINISHED.search(tail) or (results and found[0].start() > 2):
        return None
    if not results and _METHOD.search(tail):
        return None
    if not results and len(_values(tail)) > 1:
        given = _values(question.context)
        found = [one for one in found if _quantity(one).value not in given]
    return _answer(found[0]) if results or len({_quantity(one).value for one in found}) == 1 else None


def _numerals(text: str) -> list[re.Match[str]]:
    """Numbers in words count only where there are no digits, and "one" is mostly a pronoun."""
    found = [one for one in _NUMBER.finditer(text) if (one["spelled"] or "").lower() != "one"]
    return [one for one in found if not one["spelled"]] or found


def _simplified(text: str) -> str:
    """Without notes such as "[1]" or "out of 10", and with hours and minutes as one figure."""
    text = _NOTES.sub("", plain(text).replace("{,}", ","))
    return _DURATION.sub(lambda found: f"{int(found[1]) + int(found[2]) / 60:g} hours", text)


def has_new(sentence: str, question: Question) -> bool:
    """Whether a sentence does more than repeat the question's own figures."""
    return bool(_values(sentence) - _values(question.context))


def _values(text: str) -> set[Fraction]:
    return {_quantity(found).value for found in _NUMBER.finditer(text)}


def _answer(found: re.Match[str]) -> Answer:
    value, _, unit = _quantity(found)
    said = found[0] if unit or not found["unit"] else found[0].removesuffix(found["unit"])
    if found["fraction"] and not found["whole"]:
        short = "-" * (value < 0) + found["fraction"]
    elif found["digits"] and not (found["scale"] or found["exponent"]):
        short = "-" * (value < 0) + found["digits"].replace(",", "")
    else:
        short = str(value if value.denominator == 1 else float(value))
    return Answer("number", said.strip(), short)


def _quantity(found: re.Match[str]) -> Quantity:
    digits = (found["digits"] or "").replace(",", "")
    spelled = sum(
        _SPELLED[word] for word in (found["spelled"] or "zero").casefold().replace("-", " ").split()
    )
    value = Fraction(found["fraction"] or digits or spelled) + int(found["whole"] or 0)
    scale = (found["scale"] or "").lower()
    value *= (_SCALES | _SCALE_LETTERS).get(scale, 1) * Fraction(10) ** int(found["exponent"] or 0)
    decimals = None if found["fraction"] else len(digits.partition(".")[2]) - int(found["exponent"] or 0)
    unit = find_unit(found["currency"] or found["unit"] or "")
    return Quantity(-value if found["minus"] or found["minus_after"] else value, decimals, unit)


def quantity(answer: Answer) -> Quantity | None:
    found = _NUMBER.match(answer.words)
    return _quantity(found) if found else None


def same(a: Answer, b: Answer, question: Question, tolerance: float) -> bool | None:
    if not (first := quantity(a)) or not (second := quantity(b)):
        return None
    x, y = _in_base_units(first, second), _in_base_units(second, first)
    if first.unit and second.unit and first.unit.measures != second.unit.measures:
        # Dollars are not euros, but 100 °C is 212 °F, and pounds may be money.
        return False if {first.unit.measures, second.unit.measures} <= CURRENCIES else None
    if first.unit and second.unit and first.unit.size != second.unit.size:
        tolerance = max(tolerance, _CONVERTED)
    unit = first.unit or second.unit
    if x == y:
        return True
    if abs(x - y) > tolerance * max(abs(x), abs(y)):
        return False
    whole = first.value.denominator == second.value.denominator == 1
    if whole and "how many" in question.text.lower() and first.unit == second.unit:
        return False
    return bool(unit or _AMOUNT_FIELD.search(a.field or "")) or rounds(first, y) or rounds(second, x)


def _in_base_units(one: Quantity, other: Quantity) -> Fraction:
    """A bare number is taken to be in the other's unit, except that 25% is 0.25."""
    if (
        one.unit
        and one.unit.measures == "share"
        and not other.unit
        and abs(one.value) > 50 * abs(other.value)
    ):
        return one.value / 100
    return one.value * one.unit.size if one.unit and other.unit else one.value


def rounds(written: Quantity, exact: Fraction | float) -> bool:
    """Whether a decimal is the other value, cut to its own places, as 0.333 is 1/3."""
    slack = Fraction(1, 2 * 10**written.decimals) if written.decimals else 1e-9
    return -slack <= written.value - exact <= slack
