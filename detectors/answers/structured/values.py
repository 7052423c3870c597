"""From the fields that hold a decision, to an answer."""

from collections.abc import Sequence
from dataclasses import replace

from saidwhy.detectors.answers.kinds import exact, option, short_text
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.structured.fields import Field, is_identifier
from saidwhy.detectors.answers.words import stems
from saidwhy.detectors.core.answer import Answer


def of_field(field: Field, question: Question) -> Answer:
    """A program reads this value, so all of it counts."""
    value = field.value.strip()
    read = _offered(value, question) or (None if is_identifier(field) else exact(value))
    answer = read or short_text.as_answer(value)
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
    offered = (one for offer in question.offers for one in offer)
    return next((option.as_answer(one) for one in offered if stems(one.text) == stems(value) != ()), None)
