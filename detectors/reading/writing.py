"""Whether a JSON reply decides something or makes something up. A recipe has numbers and labels too."""

from contextlib import suppress
from dataclasses import replace

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Inconclusive, NotApplicable
from saidwhy.detectors.reading.reader.asking import why_no_reader
from saidwhy.detectors.reading.request import asked
from saidwhy.detectors.reading.syntax.calls import output_fields
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.formats.json_reply import fields_of, own_documents, reply_schema
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.values import is_value, offer_for, truth
from saidwhy.detectors.reading.syntax.wording import stands_in_request
from saidwhy.detectors.reading.syntax.words import folded, is_token

_A_WHOLE_WORK = 3
"""Fields of text. Asked to suggest a dish, a model does choose one, but nobody expects the same twice."""


async def repeatable(case: Case, served: Answer) -> Answer:
    """As much of the answer as should come back when the request is repeated. Raises if none should."""
    fields = [] if case.options.answer_field else _json_fields(case, served)
    phrases = [field for field in fields if _is_phrase(case, field)]
    texts = [field for field in phrases if not _is_copied(case, field)]
    names = {part.field for part in served.parts or (served,)}
    compared = [field for field in fields if field.name in names]
    if not (texts and compared) or _is_a_judgement(case, fields, compared):
        return served
    settled = {field.name for field in compared if field not in texts and _is_settled(case, field)}
    made_up = {field.name for field in (*texts, *compared)} - settled
    is_writing = not settled or len(made_up) > len({field.name for field in (*phrases, *compared)} - made_up)
    with suppress(Inconclusive):
        task = await asked(case)
        if not task.decides or (is_writing and len(texts) >= _A_WHOLE_WORK and not task.outcomes):
            raise NotApplicable("no_answer")
        return served
    if is_writing:
        reason = absence.reason if (absence := await why_no_reader(case)) else "judge_failed"
        raise Inconclusive(reason, "The reply is mostly the model's own writing, and may be meant to vary.")
    if served.kind == "tool_call":
        return served
    return replace(served, parts=tuple(part for part in served.parts if part.field in settled))


def _json_fields(case: Case, served: Answer) -> list[Field]:
    if case.reply.tool_calls:
        return output_fields(case, case.reply)
    found = [] if served.kind == "tool_call" else own_documents(case, case.reply.text)
    return fields_of(case, found[0], reply_schema(case)) if found else []


def _is_a_judgement(case: Case, fields: list[Field], compared: list[Field]) -> bool:
    """It gives reasons, names its decision, or scores on a scale that the request sets."""
    scales = question_of(case).scales
    is_named = any(field.decides or (field.is_score and (field.offer or scales)) for field in compared)
    return is_named or any(field.explains for field in fields)


def _is_phrase(case: Case, field: Field) -> bool:
    is_free = field.is_title or not all(map(is_token, field.items or (field.value,)))
    return is_free and not (field.offer or field.is_remark or field.is_code or is_value(case, field))


def _is_copied(case: Case, field: Field) -> bool:
    """Whether the request has half of its words, the shortest aside."""
    words = [word for word in folded(field.value[:300]) if len(word) > 3 or not word.isascii()]
    return 2 * sum(stands_in_request(case, word) for word in words) >= len(words)


def _is_settled(case: Case, field: Field) -> bool:
    """Whether it is a label, a sum to be paid, or a value taken from the request."""
    is_label = (
        offer_for(case, field) or truth(field.value) is not None or (field.grades and not field.is_score)
    )
    is_owed = field.is_amount and "price" not in field.key and "[" not in field.name
    return bool(is_label or is_owed) or stands_in_request(case, field.value)
