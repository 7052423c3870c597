"""Numbers as any locale writes them: 1,200.5, 1.200,5, 1 200, 1'200, 12,50,000, in any script's digits.

A number's own form says how to read it, but for one shape. "1.200" is 1.2 or 1200: the exchange's decimal
mark picks the likelier, and the other is kept, so that neither can be the ground of a flag.
"""

import re
from collections import Counter
from fractions import Fraction
from typing import Literal, NamedTuple

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.units import CURRENCY_SIGNS, Unit, find_unit

Mark = Literal[".", ","]

NUMERAL = r"""(?:
    (?!0)\d{1,3} (?: (?:(?:,\d\d){0,3}(?:,\d{3}){1,20}) (?!\d) (?:\.\d{1,60}+)?
                   | (?:\.\d{3}){1,20} (?!\d) (?:,\d{1,60}+)?
                   | (?:[\ \u00a0\u2009\u202f'’٬]\d{3}){1,20} (?!\d) (?:[.,٫]\d{1,60}+)? )
  | \d{1,60}+ (?:[.,٫．]\d{1,60}+)?
  | \.\d{1,60}+ )"""
"""Digits with their separators, for a verbose pattern."""

_SCALES = {
    name: 10**power
    for power, names in {
        2: "hundred",
        3: "thousand k",
        4: "万 萬",
        5: "lakh",
        6: "million m",
        7: "crore",
        8: "亿 億",
        9: "billion bn b",
    }.items()
    for name in names.split()
}
_NUMBER = re.compile(
    rf"""(?<![\da-zà-öø-ÿ_^/]) (?<!\d[.,:]) (?!(?<=[(\[{{])\d++,\d\d?[)\]}}])  # "(3,4)" is a pair.
        (?P<minus>(?<![)%])[-−]|^–)? (?:US(?=\$))?
        (?P<currency>[{CURRENCY_SIGNS}]\s?|(?:USD|EUR|GBP|CHF|INR|JPY)\s)? (?P<minus_after>(?<![-−])-)?
        (?: (?:(?P<whole>\d{{1,9}})\ )?(?P<above>\d{{1,30}})/(?P<below>[1-9]\d{{0,30}})
          | (?P<numeral>(?>{NUMERAL}))
            (?:(?:e|\ ?(?:[x×*]|\\times)\ ?10\^\{{?)(?P<exponent>[-+]?\d\d?)\}}?)? )
        (?![\d/^]|[:.,]\d)
        (?:\ ?(?P<scale>[万萬亿億] | (?a:hundred|thousand|k|lakh|million|crore|billion|bn)\b
                       | (?(currency)[mb]\b|(?!)) ))?  # "$5m" is not five metres.
        (?=[\ \u00a0\u202f]?(?P<unit>[%％円{CURRENCY_SIGNS}]|°\ ?[CF]|[a-zµ]++(?:/[a-z]++)?(?!\w)))?""",
    re.I | re.X,
)
_AMBIGUOUS = re.compile(r"(?!0)\d{1,3}[.,]\d{3}")
_SAMPLE = 20_000
"""Characters from the end of a text: enough to show its locale."""

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: n for n, word in enumerate(_SMALL.split())} | {
    word: 10 * n for n, word in enumerate(_TENS.split(), 2)
}
_IN_WORDS = re.compile(r"([a-z]++)(?:(?<=ty)[- ]([a-z]++))?( [a-z]++)?")
_MARKUP = re.compile(r"\\(?:text\w*+|math(?:rm|bf))\s?\{([^{}]*+)\}|\*\*|`|\\[()\[\]!]|\\(?=[$%])")
_DURATION = re.compile(r"(\d{1,3}) ?h(?:ours?|rs?)?,?(?: and)? (\d\d?) ?min(?:ute)?s?")
_LEAD = re.compile(r"(?:about|approximately|around|roughly|exactly|[~≈]|\\approx|[a-z] ?=) ?", re.I)
_COUNTED = re.compile(r"°?(?:[\u3040-\u9fff]{1,3}|(?:[ /-][^\W\d]{2,}+[²³]?){0,4}+)(?: ?[(\[][^()]*[)\]])?")
_OPERATION = re.compile(r"\b(?:pi|sqrt|plus|minus|times|over|squared|cubed|or|[ap]m)\b", re.I)
_MONEY_FIELD = re.compile(r"amount|price|cost|total|pay|refund|fee|salary|estimate|balance|usd|eur", re.I)
_CONVERTED = 0.02  # A figure in another unit has been rounded: a month is 30 days.


class Number(NamedTuple):
    span: Span
    words: str
    """With its sign, scale and known unit."""
    short: str
    """In ASCII digits, with a decimal point and no groups."""
    value: Fraction
    places: int | None
    """The decimal places that it was written to; None for a fraction, which is not rounded."""
    unit: Unit | None

    @property
    def answer(self) -> Answer:
        return Answer("number", self.words, self.short)

    def rounds(self, exact: Fraction | float) -> bool:
        """Whether it is `exact`, cut to its own places, as 0.333 is 1/3."""
        slack = Fraction(10) ** -self.places / 2 if self.places else Fraction(1, 10**9)
        return abs(self.value - Fraction(exact)) <= slack


@once
def decimal_mark(case: Case) -> Mark:
    """As the reply's unambiguous numbers have it, or else the request's. A point, if none tells."""
    for text in (case.reply.rationale, "\n".join(turn.content for turn in case.conversation)):
        votes = Counter(map(_mark_shown, _NUMBER.finditer(text[-_SAMPLE:])))
        if votes["."] != votes[","]:
            return "." if votes["."] > votes[","] else ","
    return "."


def _mark_shown(found: re.Match[str]) -> Mark | None:
    numeral, unit = found["numeral"] or "", _unit(found)
    if _AMBIGUOUS.fullmatch(numeral):
        if not (unit and unit.measures == "euros") or found["scale"]:
            return None
        return "," if "." in numeral else "."  # Prices in euros do not run to three places.
    marks = re.findall("[.,]", numeral)
    if not marks:
        return None
    return "." if (marks[-1] == ".") == (marks.count(marks[-1]) == 1) else ","


def plain_digits(numeral: str, mark: Mark) -> str:
    """A match of `NUMERAL` as Python would write it."""
    written = re.sub(r"[^\d.,]", "", re.sub("[٫．]", ".", numeral))
    whole, last, tail = written.rpartition("." if written.rfind(".") > written.rfind(",") else ",")
    is_decimal = last == mark if _AMBIGUOUS.fullmatch(numeral) else last not in whole
    return _ascii(whole) + "." * is_decimal + _ascii(tail)


def _ascii(digits: str) -> str:
    return "".join(str(int(digit)) for digit in digits if digit.isdecimal())


def find_numbers(text: str, mark: Mark) -> list[Number]:
    """Each number written in digits, in order. Dates, times, versions and lists such as 1,2,3 are not."""
    return [_number(found, mark) for found in _NUMBER.finditer(text)]


def _number(found: re.Match[str], mark: Mark) -> Number:
    sign = "-" if found["minus"] or found["minus_after"] else ""
    exponent = int(found["exponent"] or 0)
    written = plain_digits(found["numeral"], mark) if found["numeral"] else _ascii_fraction(found)
    scale = _SCALES.get((found["scale"] or "").lower(), 1) * Fraction(10) ** exponent
    value = (Fraction(written) + int(found["whole"] or 0)) * scale * (-1 if sign else 1)
    as_written = scale == 1 and not found["whole"]
    short = sign + written if as_written else str(value if value.denominator == 1 else float(value))
    places = len(written.partition(".")[2]) - exponent if found["numeral"] else None
    span = found.start(), found.end("unit" if find_unit(found["unit"] or "") else 0)
    return Number(span, found.string[slice(*span)], short, value, places, _unit(found))


def _ascii_fraction(found: re.Match[str]) -> str:
    return f"{int(found['above'])}/{int(found['below'])}"


def _unit(found: re.Match[str]) -> Unit | None:
    return find_unit((found["currency"] or found["unit"] or "").strip())


def read_number(words: str, mark: Mark) -> Answer | None:
    """From words that are known to be the answer, and are a number and no more, but for what it counts."""
    text = _in_digits(bare(words))
    text = text[lead.end() :] if (lead := _LEAD.match(text)) else text
    if not (found := _NUMBER.match(text)):
        return None
    number = _number(found, mark)
    rest = text[number.span[1] :]
    if not _COUNTED.fullmatch(rest) or _OPERATION.search(rest):
        return None
    may_be_a_name = rest.istitle() and not number.unit
    return Answer("number", number.words + rest * may_be_a_name, number.short)


def bare(words: str) -> str:
    """Without Markdown and TeX, or the quotes and full stop around it."""
    text = _MARKUP.sub(lambda found: f" {found[1]}" if found[1] else "", words).replace("{,}", ",")
    text = " ".join(re.sub(r"\\[,; ]", " ", text).split()).lstrip("*_\"'“‘").rstrip(".。,;: *_\"'”’")
    return text.strip("$ ") if text.startswith("$") and text.endswith("$") else text


def _in_digits(text: str) -> str:
    if found := _DURATION.fullmatch(text):
        return f"{int(found[1]) + int(found[2]) / 60:g} hours"
    if (found := _IN_WORDS.fullmatch(text.lower())) and found[1] in _SPELLED:
        if found[2] in _SPELLED:
            return f"{_SPELLED[found[1]] + _SPELLED[found[2]]}{found[3] or ''}"
        return f"{_SPELLED[found[1]]}{text[found.end(1) :]}"
    return text


def readings(answer: Answer) -> list[Number]:
    """What it stands for: nothing if it is no number, and two things, the likelier first, if ambiguous."""
    if not (found := _NUMBER.match(answer.words)):
        return []
    both = dict.fromkeys([_number(found, "."), _number(found, ",")])
    return sorted(both, key=lambda number: number.short != answer.short)


def same_number(a: Answer, b: Answer, tolerance: float) -> bool | None:
    """Amounts agree within the tolerance, and counts exactly. None if it hangs on a locale or a unit."""
    is_money = bool(_MONEY_FIELD.search(a.field or b.field or ""))
    verdicts = [_same(x, y, tolerance, is_money) for x in readings(a) for y in readings(b)]
    if verdicts and verdicts[0]:
        names = {one.words[found.span[1] :] for one in (a, b) for found in readings(one)[:1]} - {""}
        return True if len(names) < 2 else None  # "12 Monkeys" is not "12 Angry Men".
    return False if set(verdicts) == {False} else None


def _same(a: Number, b: Number, tolerance: float, is_money: bool) -> bool | None:
    if a.unit and b.unit and a.unit.measures != b.unit.measures:
        # Dollars are not euros, but 100 °C is 212 °F, and pounds may be money.
        return False if a.unit.is_money and b.unit.is_money else None
    x, y = _in_base_units(a, b), _in_base_units(b, a)
    converted = a.unit and b.unit and a.unit.size != b.unit.size
    if abs(x - y) > Fraction(max(tolerance, _CONVERTED) if converted else tolerance) * max(abs(x), abs(y)):
        return False
    unit = a.unit or b.unit
    if unit and unit.measures == "time" and not converted and a.value.denominator == b.value.denominator == 1:
        return x == y  # Whole days are counted.
    return bool(unit) or is_money or a.rounds(y) or b.rounds(x)


def _in_base_units(one: Number, other: Number) -> Fraction:
    """A bare number is taken to be in the other's unit, except that 25% is 0.25."""
    if one.unit and other.unit:
        return one.value * one.unit.size
    is_share = one.unit and one.unit.measures == "share" and abs(one.value) > 50 * abs(other.value)
    return one.value / 100 if is_share else one.value
