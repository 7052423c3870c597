"""From a field to an answer: an option, yes or no, a number, an expression or a few words."""

import re
from dataclasses import replace

from saidwhy.detectors.core.answer import Answer, Offer, Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.expression import read_expression
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.numbers import decimal_mark, read_number
from saidwhy.detectors.reading.syntax.offers import as_answer, option_named
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.words import plain

_PAIRS = (
    ("yes", "no"),
    ("true", "false"),
    ("ja", "nein"),
    ("oui", "non"),
    ("sí", "no"),
    ("sì", "no"),
    ("sim", "não"),
    ("да", "нет"),
    ("はい", "いいえ"),
    ("是", "否"),
)
YES_OR_NO: tuple[Offer, ...] = tuple((Option(yes), Option(no)) for yes, no in _PAIRS)
_TRUTH = {word: word == pair[0] for pair in _PAIRS for word in pair}
_OUT_OF = re.compile(r"(\d{1,3}(?:[.,]\d)?) ?(?:/|out of) ?\d{1,3}")


def truth(words: str) -> bool | None:
    return _TRUTH.get(plain(words[:20]).lower())


def offer_for(case: Case, field: Field) -> Offer:
    """The options among which the field's value is one, if it is."""
    question = question_of(case)
    is_number = field.literal or (field.is_score and field.value[:1].isdigit())
    spelt_out = () if is_number else (question.offer_under(field.key), *question.offers)
    offers = (field.offer,) if field.offer else spelt_out
    return next((offer for offer in offers if option_named(field.value, offer)), ())


def is_value(case: Case, field: Field) -> bool:
    """Whether it is more than text."""
    return answer_of(case, field).kind != "text"


def answer_of(case: Case, field: Field) -> Answer:
    return replace(_read(case, field), field=field.name or None, spans=field.spans)


def _read(case: Case, field: Field) -> Answer:
    if field.items is not None:
        return _as_text(", ".join(sorted(field.items)) or "none")
    option = option_named(field.value, offer_for(case, field))
    if option and (option.label or option.text in case.options.outcomes):
        return as_answer(option)
    value = option.text if option else field.value
    if truth(value) is not None:
        return Answer("yes_no", plain(value).lower(), plain(value).lower())
    if field.is_score and (score := _OUT_OF.fullmatch(plain(value))):
        value = score[1]
    is_code = field.is_id or re.fullmatch(r"0\d+", value)
    number = None if is_code else read_number(value, "." if field.literal else decimal_mark(case))
    if option and not (number and number.words == value):
        return as_answer(option)
    if number:
        return number
    return (None if is_code else read_expression(value)) or _as_text(plain(value), field)


def _as_text(value: str, field: Field | None = None) -> Answer:
    shouted = field and not field.is_answer and value.isupper() and re.fullmatch(r"[^\W\d]{4,}", value)
    return Answer("text", value, value.lower() if shouted else value)
