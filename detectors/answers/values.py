"""From words that are known to be the answer, to an answer of the right kind."""

import re
from collections.abc import Sequence
from dataclasses import replace

from saidwhy.detectors.answers import expression, number, option, short_text, yes_no
from saidwhy.detectors.answers.answer import Answer
from saidwhy.detectors.answers.fields import Field
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.words import stems


def exact(value: str) -> Answer | None:
    """The kinds that need no question to be recognised."""
    return yes_no.read_stated(value) or number.read_stated(value) or expression.read_stated(value)


def named(value: str, question: Question, *, among_others: bool) -> Answer | None:
    """An option that the words name, with little or nothing besides. One item of a list is not a choice."""
    head = re.split(r": | [-–—] |, ", value, maxsplit=1)[0]
    for said in dict.fromkeys([value, head] if question.options else []):
        if answer := option.read_stated(said, question):
            spare = set(stems(said)) - set(stems(answer.words)) - {"option"}
            if len(spare) <= (said == value and " " not in said) and not (
                among_others and len(stems(value)) > 1
            ):
                return answer
    return None


def of_field(field: Field, question: Question) -> Answer:
    """A program reads this value, so all of it counts."""
    value = field.value.strip()
    is_code = len(value) > 1 and value[0] == "0" and value.isdigit()
    answer = _offered(value, question) or (None if is_code else exact(value)) or short_text.as_answer(value)
    return replace(answer, field=field.name, span=field.span)


def of_fields(fields: Sequence[Field], question: Question) -> Answer:
    parts = tuple(of_field(field, question) for field in fields)
    if len(parts) == 1:
        return parts[0]
    said = ", ".join(f"{part.field}: {part.words}" for part in parts)
    return Answer("fields", said, ", ".join(part.short or "" for part in parts), parts[0].span, parts=parts)


def _offered(value: str, question: Question) -> Answer | None:
    if question.wants == "option":
        return option.read_stated(value, question)
    offered = (one for offer in (question.options, *question.other_offers) for one in offer)
    return next((option.as_answer(one) for one in offered if stems(one.text) == stems(value) != ()), None)
