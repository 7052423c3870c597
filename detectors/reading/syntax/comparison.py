"""Whether two answers are the same, as far as their form shows."""

import re
from contextlib import suppress
from datetime import datetime

from saidwhy.detectors.core.answer import Answer, Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.expression import same_expression
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.numbers import same_number
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.values import truth
from saidwhy.detectors.reading.syntax.words import folded, is_name, is_token, stem

BY_NAME = "tool"
"""The field of an answer that is only a tool's name."""

_SEARCH = re.compile(r"\b(?:q|query|queries|search|keywords?|question|prompt|text|message)$")
_ENDINGS = re.compile(r"([^\W\d_]{5,})[^\W\d_]{0,4} \1[^\W\d_]{0,4}", re.I)
"""Two words that may be forms of one: "aprobar aprobado"."""
_FIGURES = ("%m/%d/%Y", "%d/%m/%Y")
_MOMENTS = ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%H:%M", "%I %p", "%I:%M %p")


def same(case: Case, a: Answer, b: Answer) -> bool | None:
    """None where it takes a reader of meaning to tell."""
    if "tool_call" in (a.kind, b.kind):
        return _same_action(
            case, *sorted((a, b), key=lambda one: (one.kind != "tool_call", one.field == BY_NAME))
        )
    if a.parts or b.parts:
        results = [_same_value(case, *pair) for pair in paired(a, b)]
        listed = [{part.field for part in one.parts if "[" in (part.field or "")} for one in (a, b)]
        is_uneven = bool(a.parts and b.parts) and listed[0] != listed[1]
        return _all(results + [None] * is_uneven) if results else None
    return _same_value(case, a, b) if _is_same_field(a, b) else None


def _all(results: list[bool | None]) -> bool | None:
    return False if False in results else None if None in results else True


def paired(a: Answer, b: Answer) -> list[tuple[Answer, Answer]]:
    """The parts that both have. A bare value that names no field is set against the headline."""
    first, second = a.parts or (a,), b.parts or (b,)
    theirs = {part.field: part for part in second}
    pairs = [(part, theirs[part.field]) for part in first if part.field in theirs]
    if not pairs and a.kind != "tool_call" and _is_same_field(first[0], second[0]):
        return [(first[0], second[0])]
    return pairs


def _is_same_field(a: Answer, b: Answer) -> bool:
    """One reply's "decision" is another's "verdict", but not its "payout"."""
    first, second = Field(a.field or "answer", ""), Field(b.field or "answer", "")
    if first.name.lower() == second.name.lower() or "answer" in (first.key, second.key):
        return True
    return (first.decides and second.decides) or (first.is_score and second.is_score)


def _same_action(case: Case, call: Answer, other: Answer) -> bool | None:
    if other.kind != "tool_call":
        return False
    if other.field == BY_NAME:
        return other.short in (call.short or "").split(", ") or other.short == call.short
    if call.short != other.short:
        return False
    results = [_same_argument(case, *pair) for pair in paired(call, other) if call.parts and other.parts]
    # An argument that one call leaves out may be the default, or may be `force`.
    return _all(results + [None] * (not len(results) == len(call.parts) == len(other.parts)))


def _same_argument(case: Case, a: Answer, b: Answer) -> bool | None:
    if a.words == b.words:
        return True
    if Field(a.field or "", "").is_incidental:
        return None
    if a.kind == b.kind == "number":
        return same_number(a, b, case.options.tolerance)
    if a.option and b.option:
        return False
    if (when := _same_moment(a.words, b.words)) is not None:
        return when
    are_closed = is_token(a.words) and is_token(b.words) and not _SEARCH.search(Field(a.field or "", "").key)
    return False if are_closed and a.words.lower() != b.words.lower() else None


def _same_value(case: Case, a: Answer, b: Answer) -> bool | None:
    if Field(a.field or "", "").is_argument and a.kind == b.kind == "text":
        return _same_argument(case, a, b)
    kinds = {a.kind, b.kind}
    if a.option and b.option:
        return a.option == b.option or (None if _answer_two_questions(case, a.option, b.option) else False)
    if a.words == b.words and a.short == b.short:
        return True
    if kinds == {"yes_no"}:
        return truth(a.words) == truth(b.words)
    if kinds == {"number"}:
        return same_number(a, b, case.options.tolerance)
    if kinds <= {"number", "expression"}:
        return same_expression(a, b, case.options.tolerance)
    first, second = (tuple(map(stem, folded(one.words))) or (one.words,) for one in (a, b))
    if first == second and "expression" not in kinds:
        return True
    if kinds != {"text"}:
        return None  # "No" may mean "deny", and so may "rejected".
    if (when := _same_moment(a.words, b.words)) is not None:
        return when
    if is_token(a.words) and is_token(b.words):
        return None if _ENDINGS.fullmatch(f"{a.words} {b.words}") else False
    are_names = all(is_name(one.words) and not one.words.isupper() for one in (a, b))
    are_lists = all(is_token(item) for one in (a, b) for item in one.words.split(", "))
    is_labelled = not Field(a.field or "answer", "").is_answer
    return False if (are_names and set(first).isdisjoint(second)) or (are_lists and is_labelled) else None


def _answer_two_questions(case: Case, a: Option, b: Option) -> bool:
    """As a grader's "INCORRECT" does beside the "(B)" of the quiz that it grades."""
    offers = question_of(case).offers
    first, second = ({offer for offer in offers if one in offer} for one in (a, b))
    return bool(a.label) != bool(b.label) and bool(first and second) and first.isdisjoint(second)


def _same_moment(a: str, b: str) -> bool | None:
    """03/09/2021 is in March or in September, so it agrees with either. One writer keeps to one order."""
    readings = [(_moment(a, figures), _moment(b, figures)) for figures in _FIGURES]
    results = [x == y for x, y in readings if x and y and bool(x.tzinfo) == bool(y.tzinfo)]
    return any(results) if results else None


def _moment(text: str, figures: str) -> datetime | None:
    """A date, a time of day, or both."""
    with suppress(ValueError):
        return None if text.isdigit() else datetime.fromisoformat(text)
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th)|[,.]", "", re.sub(r"(?i)(?<=\d)(?=[ap]\.?m)", " ", text[:40]))
    for layout in (figures, *_MOMENTS):
        with suppress(ValueError):
            return datetime.strptime(text, layout)  # noqa: DTZ007
    return None
