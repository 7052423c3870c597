"""A maths expression, in TeX or plain text. Two are the same if they take the same values.

Nothing is executed: a short syntax tree is walked in floating point, where no step can be slow.
"""

import ast
import cmath
import math
import operator
import re
from collections.abc import Callable

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.reading.syntax.numbers import bare, readings

MAX_LENGTH = 200

_FUNCTIONS: dict[str, Callable[[complex], complex]] = {
    "sqrt": cmath.sqrt,
    "sin": cmath.sin,
    "cos": cmath.cos,
    "tan": cmath.tan,
    "exp": cmath.exp,
    "log": cmath.log,
    "ln": cmath.log,
}
_CONSTANTS = {"pi": math.pi, "e": math.e, "i": 1j, "inf": 1e300}
_OPERATORS: dict[type[ast.AST], Callable[..., complex]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SPELLINGS = (
    (r"\\(?:left|right|displaystyle)|\$|\^\{?\\circ\}?|°|^[a-z] ?=", ""),
    (r"\\cdot|\\times|[×·]", "*"),
    (r"\\div|÷", "/"),
    (r"\\infty|∞|infinity", "inf"),
    ("π", "pi"),
    ("√", "sqrt"),
    ("−", "-"),
    ("²", "^2"),
    ("³", "^3"),
    (r"\*\*", "^"),
    (r"\\[dt]?frac ?(\d)(\d)", r"(\1/\2)"),
    (r"sqrt ?(\d+|[a-z]\b)", r"sqrt(\1)"),
)
_GROUP = r"\{([^{}]*+)\}"
_INNERMOST = (
    (rf"\\[dt]?frac{_GROUP}{_GROUP}", r"((\1)/(\2))"),
    (rf"\\sqrt\[(\d)\]{_GROUP}", r"((\2)^(1/\1))"),
    (rf"(sqrt|\^){_GROUP}", r"\1(\2)"),
)
_TOKEN = re.compile(rf"\d++\.?\d*+|{'|'.join(_FUNCTIONS)}|pi|inf|\S")
_LOOKS_LIKE_MATHS = re.compile(
    r"\\[a-z]{2}|[\^√π∞²³]|sqrt|\bpi\b|\d[a-z]\b|[\w)] ?[+*=] ?[\w(]|\w - \w|\w/[a-z(]|\d, ?-?\d"
)
_PROSE = re.compile(rf"\b(?:is|or|to|of|if)\b|(?<![\\a-z])(?!{'|'.join(_FUNCTIONS)}|inf)[a-z]{{3}}", re.I)


def read_expression(words: str) -> Answer | None:
    """From words that are known to be the answer."""
    # Python writes a power as Markdown writes bold.
    text = bare(re.sub(r"(?<=[\w)])\*\*(?=[\w(])", "^", words))
    if len(text) > MAX_LENGTH or not _LOOKS_LIKE_MATHS.search(text):
        return None
    has_words = _PROSE.search(re.sub(r"\\(?:begin|end)\{\w+\}", "", text))
    return None if has_words else Answer("expression", text, text)


def same_expression(a: Answer, b: Answer, tolerance: float) -> bool | None:
    """Either may be a plain number. None if they are written differently and one cannot be evaluated."""
    first, second = (_normalised(one.short or "") for one in (a, b))
    if first == second:
        return True
    try:
        xs, ys = _values(first), _values(second)
    except (SyntaxError, ValueError, ArithmeticError, KeyError):
        return None
    if not all(map(cmath.isfinite, xs + ys)):
        return None
    if len(xs) != len(ys) or _brackets(first) != _brackets(second):
        return False
    for written, exact in ((a, ys[0]), (b, xs[0])):
        if written.kind == "number" and not exact.imag:
            near = cmath.isclose(xs[0], ys[0], rel_tol=max(tolerance, 1e-11))
            return near and any(number.rounds(exact.real) for number in readings(written))
    return all(cmath.isclose(x, y, rel_tol=1e-11, abs_tol=1e-14) for x, y in zip(xs, ys, strict=True))


def _normalised(text: str) -> str:
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    text = text.replace(" ", "")
    for _ in range(text.count("{")):
        for pattern, replacement in _INNERMOST:
            text = re.sub(pattern, replacement, text)
    return text.replace("\\", "")


def _brackets(text: str) -> str:
    """They tell an open interval from a closed one, and either from a set of roots."""
    return text[0] + text[-1] if "," in text and text[0] in "([" else ""


def _values(text: str) -> list[complex]:
    if "," not in text:
        return [_evaluate(ast.parse(_python(text), mode="eval").body)]
    items = (text[1:-1] if text[0] in "([{" else text).split(",")
    values = [_values(item)[0] for item in items]
    return values if _brackets(text) else sorted(values, key=lambda value: (value.real, value.imag))


def _python(text: str) -> str:
    """With the multiplication signs that mathematicians leave out."""
    source, previous = "", "("
    for token in _TOKEN.findall(text):
        if not re.fullmatch(r"[a-zA-Z\d.]++|[-+*/^()]", token):
            raise ValueError("not arithmetic")
        if (
            (previous[-1].isalnum() or previous == ")")
            and previous not in _FUNCTIONS
            and token not in "-+*/^)"
        ):
            source += "*"
        source += f" {token.replace('^', '**')}"
        previous = token
    return source.strip()


def _evaluate(node: ast.expr) -> complex:
    match node:
        case ast.Constant(value=int() | float() as value):
            return complex(value)
        case ast.Name(id=name):
            # Each variable stands for an arbitrary irrational, where unequal expressions will not meet.
            return complex(_CONSTANTS.get(name) or math.log(ord(name[0]) - 60.5) / math.e)
        case ast.UnaryOp(op=op, operand=operand):
            return _OPERATORS[type(op)](_evaluate(operand)) + 0j
        case ast.BinOp(left=left, op=op, right=right):
            return _OPERATORS[type(op)](_evaluate(left), _evaluate(right))
        case ast.Call(func=ast.Name(id=name), args=[argument]):
            return _FUNCTIONS[name](_evaluate(argument))
    raise ValueError("not arithmetic")
