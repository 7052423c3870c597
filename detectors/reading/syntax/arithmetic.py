"""The sums that a text writes out, recomputed.

Only an equation whose two sides are plainly whole is read: "x + 3 + 4 = 10" says nothing about 3 + 4.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise, permutations, product, zip_longest

from simpleeval import InvalidExpression, SimpleEval  # type: ignore[import-untyped]

from saidwhy.detectors.reading.syntax.numbers import NUMERAL, Mark, plain_digits
from saidwhy.detectors.reading.syntax.units import CURRENCY_SIGNS, find_unit

MAX_EXPRESSION = 200
"""Characters. With floats for every number, this bounds the cost of an evaluation."""

_NUMBER = r"(?:\d++(?:\.\d++)?|\.\d++)"
_NUMERAL = re.compile(rf"(?<![\d.])(?<!\d,)(?>{NUMERAL})(?![.,]?\d)", re.X)
_EQUATES = re.compile(r"[=＝≈]|approx|equal|\d%? is \W?\d")

_NOT_A_UNIT = (
    r"(?:of|and|or|is|are|so|then|if|to|than|by|with|from|which|that|gives|get|have|equals|mod|choose|"
    r"pi|sin|cos|tan|log|ln|sqrt|squared|cubed|dozen|hundred|thousand|million|billion"
    r"|[a-z]{1,2}(?<![kc]m|[km]g|ml|ft|lb|oz|hr))\b"
)
_UNIT = (
    rf"(?<=[\d%]) (?!{_NOT_A_UNIT})([A-ZÄÖÜ]?[a-zà-öø-ÿ]{{2,}}+)"
    rf"(?:(?: per | |/)(?!{_NOT_A_UNIT})[a-z]++){{0,3}}"
    r"(?= ?[-+*/=)])(?!-[a-z])"
)
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"<<[^<>]{1,100}>>|\\(?:left|right|displaystyle)\b|\\[!()\[\]]|(?<![\d)] )\*\*|&", ""),
        (rf"\\?[{CURRENCY_SIGNS}]", ""),
        (r"\\(?:text\w*+|mathrm|mathbf|boxed)\{([^{}]*+)\}", r" \1"),
        (r"\^\{?\\circ\}?|°|\\[,; ]", " "),
        (r"\\%| percent\b", "%"),
        (r"\^\{([^{}]*+)\}", r"^(\1)"),
        *[(r"\\[dt]?frac\{([^{}]*+)\}\{([^{}]*+)\}", r"((\1)/(\2))")] * 2,
        (r"\s++", " "),
        (
            r"\\times|\\cdot(?!s)|[×·]|(?<=[\d)%])x(?=\d)| (?:x|times|multiplied by)(?= \(?\d)"
            r"|(?<=%) of(?= \d)",
            " * ",
        ),
        (r"\\div|÷|divided by", "/"),
        (r"[−–]|\bminus\b", "-"),
        (r"＋|\bplus\b", "+"),
        (r"\\approx|[≈＝]|\b(?:equals|is equal to)\b", " ="),
        (r" {2,}", " "),
        (r"( [-+*/] [\d.]++%?) is(?= \d)", r"\1 ="),
    ]
]
_RUN = re.compile(r"(?:[\d%()+\-*/^= ]|\.(?=\d))++")
# Next to these, a run of digits and signs is only part of an expression.
_JOINED_BEFORE = re.compile(
    r"(?:[^\W\u3040-\u9fff]|[\\{}|!√:]|\d,|\d (?::|[a-z]{2,4}(?<!and)) "
    r"|\b(?:[a-z]|of|than|sin|cos|tan|log|ln|sqrt|mod) |[\\_]\w+ |[!|}²³] )\Z"
)
_JOINED_AFTER = re.compile(
    r"[\\{!√π²³_|千万萬亿億]|(?:: ?|,)\d|\.\."
    r"|(?:more|less|fewer|times|of|out|pi|sqrt|[mb]illion|thousand|[b-z])\b"
)
_OPERATION = re.compile(r"[\d)%] ?[-+*/^]")
_NOT_ARITHMETIC = re.compile(r"[^0-9.%()+\-*/^ ]|[\d%)] ?\(|\) ?\d|//|\*\*|(?<!\d)(?<!\d )%|\.\.")
_CONVERSIONS = (7, 12, 24, 60, 100, 1000, 1024, 3600, 1e6, 1e9)
_RESULT_UNIT = re.compile(r"= [\d.]++ ?(?:([MBK])|([A-Za-z]++))\b")
_ESTIMATES = re.compile(r"≈|\\approx")


@dataclass(frozen=True)
class Step:
    expression: str
    written: str
    """The right-hand side."""
    claimed: float
    value: float
    has_units: bool = False
    is_estimate: bool = False

    @property
    def holds(self) -> bool:
        return self.allows(self.value)

    @property
    def operands(self) -> list[float]:
        return [float(found) for found in re.findall(_NUMBER, self.expression)]

    def value_with(self, corrections: Mapping[float, float]) -> float | None:
        """The left-hand side, had some of its operands been other numbers."""
        return evaluate(self.expression, corrections)

    def allows(self, value: float) -> bool:
        """Whether the right-hand side is a fair way to write `value`."""
        scales = [1.0]
        if "%" in self.expression + self.written:
            scales += [100, 0.01]
        if self.has_units:
            scales += [scale for factor in _CONVERSIONS for scale in (factor, 1 / factor)]
        decimals = len(self.written.partition(".")[2].rstrip("%"))
        last_digit = 10.0**-decimals / (100 if "%" in self.written else 1)
        if self.is_estimate and self.written.isdigit():
            last_digit = 10.0 ** (len(self.written) - len(self.written.rstrip("0")))
        # Operands with decimals are often rounded themselves, and so is a result that ends in zeros.
        rough = "." in self.expression or (self.written.endswith("00") and not value.is_integer())
        slack = max(last_digit * 0.999, abs(self.claimed) * (0.005 if rough else 1e-12))
        return any(abs(value * scale - self.claimed) <= slack for scale in scales)


def plain(text: str, mark: Mark) -> str:
    """Without LaTeX and currency signs, with Python's numbers, and with one sign for each operation."""
    text = re.sub(r"(?<=\d)(?:\{([.,])\}|\\,)(?=\d)", lambda found: found[1] or " ", text)
    text = _NUMERAL.sub(lambda found: plain_digits(found[0], mark), text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text


def evaluate(expression: str, corrections: Mapping[float, float] | None = None) -> float | None:
    """None unless it is finite arithmetic within the limit. No name or function is known."""
    if len(expression) > MAX_EXPRESSION or _NOT_ARITHMETIC.search(expression):
        return None

    def literal(number: re.Match[str]) -> str:
        value = float(number[1])
        return repr((corrections or {}).get(value, value) / (100 if number[2] else 1))

    try:
        source = re.sub(rf"({_NUMBER})( ?%)?", literal, expression).replace("^", "**")
        value = SimpleEval(names={}, functions={}).eval(source)
    except (InvalidExpression, SyntaxError, ArithmeticError, TypeError):
        return None
    return value if isinstance(value, float) and math.isfinite(value) else None


def steps(sentence: str, mark: Mark) -> Iterator[Step]:
    """Each "a + b = c" of one sentence. One that holds only with the other decimal mark is read with that."""
    if _EQUATES.search(sentence):
        others = _steps(sentence, "," if mark == "." else ".")
        for step, other in zip_longest(_steps(sentence, mark), others):
            if step:
                # A near miss is a slip: the wrong mark puts a result out by far more.
                is_near = step.holds or math.isclose(step.value, step.claimed, rel_tol=0.01)
                yield other if other and other.holds and not is_near else step


def _steps(sentence: str, mark: Mark) -> Iterator[Step]:
    text = plain(sentence, mark)
    units = {unit.removesuffix("s") for unit in re.findall(_UNIT, text)}
    # "4 * 250 = 1 km" and "2 * 500000 = 1M" change unit on the way.
    has_units = bool(units) or any(scale or find_unit(word) for scale, word in _RESULT_UNIT.findall(text))
    is_estimate = bool(_ESTIMATES.search(sentence))
    for run in _RUN.finditer(re.sub(_UNIT, "", text)):
        for left, right in pairwise(_sides(run) if "=" in run[0] else ()):
            if step := _step(left, right, units):
                yield replace(step, has_units=has_units, is_estimate=is_estimate)


def _sides(run: re.Match[str]) -> list[str]:
    """The sides of a chain of equations. One that runs on into symbols is left empty."""
    sides = [side.strip() for side in run[0].split("=")]
    start, end = run.end() - len(run[0].lstrip()), run.start() + len(run[0].rstrip())
    before, after = run.string[max(0, start - 12) : start], run.string[run.end() : run.end() + 12]
    if not before.strip():
        sides[0] = re.sub(r"\A(?:[-*]|\d+\)) ", "", sides[0])  # A list's bullet.
    elif _JOINED_BEFORE.search(before) or re.match(r"[-+] ", sides[0]):
        sides[0] = ""
    if sides[0].startswith("(") and sides[0].count("(") > sides[0].count(")"):
        sides[0] = sides[0][1:]
    if _JOINED_AFTER.match(after) or (end == run.end() and after[:1].isascii() and after[:1].isalpha()):
        sides[-1] = ""
    elif sides[-1].count("(") != sides[-1].count(")"):
        sides[-1] = sides[-1].rstrip("() ")
    return sides


def _step(left: str, right: str, units: set[str]) -> Step | None:
    # "80 - 25%" and "2 hours + 30 minutes" are sums in people's shorthand.
    if re.search(r"[\d)%] ?[-+]", left) and (len(units) > 1 or re.search(r"\d [-+] [\d.]+%", left)):
        return None
    if not _OPERATION.search(left):
        return None
    value, claimed = evaluate(left), evaluate(right)
    if value is None or claimed is None:
        return None
    # "Pages 10-20 = 11" is a range, and a sign may be left to words, as in "150 short".
    if value < 0 < claimed and (re.fullmatch(r"\d++-\d++", left) or math.isclose(-value, claimed)):
        return None
    # A running total, as in "3 + 4 = 7 + 2 = 9", restates the result and goes on.
    if (
        _OPERATION.search(right)
        and (first := re.match(_NUMBER, right))
        and math.isclose(float(first[0]), value)
    ):
        return None
    return Step(left, right, claimed, value)


def figures(text: str, mark: Mark) -> list[float]:
    """The size of every number written in digits, operands and exponents too, in order."""
    return [float(found) for found in re.findall(_NUMBER, plain(text, mark))]


def one_operation_away(value: float, results: Iterable[float], others: Iterable[float]) -> bool:
    """Whether a result and one other number make `value`: people leave an easy last step unwritten."""
    return any(
        math.isclose(value, made)
        for pair in product(results, others)
        for a, b in permutations(pair)
        for made in (a + b, a - b, a * b, a / b if b else a)
    )
