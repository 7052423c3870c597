"""The decision in a reply's text, from the most exact format that it is written in."""

import re

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.decision import decision
from saidwhy.detectors.reading.syntax.documents import Document
from saidwhy.detectors.reading.syntax.field import SCORE, Field
from saidwhy.detectors.reading.syntax.formats.dspy import dspy_fields
from saidwhy.detectors.reading.syntax.formats.json_reply import (
    fields_of,
    own_documents,
    prose_around,
    reply_schema,
)
from saidwhy.detectors.reading.syntax.formats.labelled import scores_several_things
from saidwhy.detectors.reading.syntax.formats.lead_in import value_after
from saidwhy.detectors.reading.syntax.formats.react import finish_fields
from saidwhy.detectors.reading.syntax.formats.tags import tagged_fields
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.statements import last_of_each, marked_decision, written_decision
from saidwhy.detectors.reading.syntax.values import is_value

_CODE = re.compile(
    r"^```(?!(?:json|xml|text|plaintext|markdown)\b)(?!(?<=\A...)ya?ml)\w[^`]*+(?:``?+[^`]++)*+```", re.M
)
_TYPESET = re.compile(r"(?<!\d)[\u00a0\u2009\u202f]|[\u00a0\u2009\u202f](?!\d)")
_COURTESY = 60
"""Letters around JSON that only hand it over."""


def decision_in(case: Case, text: str) -> list[Field]:
    """The fields that comparisons use, the headline first."""
    found = own_documents(case, text)
    if path := case.options.answer_field:
        fields = next(filter(None, (fields_of(case, one, reply_schema(case), path) for one in found)), [])
        if fields or not case.options.outcomes:
            return fields
    if fields := finish_fields(text):
        return decided(case, text, fields)
    if found and not prose_around(found[0], text):
        return decided(case, text, fields_of(case, found[0], reply_schema(case)))
    text = _CODE.sub(lambda code: " " * len(code[0]), _TYPESET.sub(" ", text))
    if fields := dspy_fields(text):
        return decided(case, text, fields) or _among_prose(case, text, found)
    fields = (
        marked_decision(case, text)
        or decided(case, text, last_of_each(case, tagged_fields(case, text)))
        or _among_prose(case, text, found)
        or written_decision(case, text)
    )
    is_one_score = len(fields) == 1 and re.fullmatch(SCORE, fields[0].key)
    return [] if is_one_score and scores_several_things(text) else fields


def decided(case: Case, text: str, fields: list[Field]) -> list[Field]:
    """Of fields that a program reads."""
    return decision(case, [_cut(case, text, field) for field in fields if not field.value.startswith('{"')])


def _cut(case: Case, text: str, field: Field) -> Field:
    """An answer may go on to explain itself: "B. It runs east"."""
    if field.decides and " " in field.value and len(field.spans) == 1 and not is_value(case, field):
        start, end = field.spans[0]
        opening = value_after(case, text[:end], start, field.name)
        return opening if is_value(case, opening) else field
    return field


def _among_prose(case: Case, text: str, found: list[Document]) -> list[Field]:
    """JSON that is most of the reply or was asked for. Any other is an example."""
    asks = "json" in question_of(case).instructions.lower()
    for document in found[:8]:
        start, end = document.span
        fields = decided(case, text, fields_of(case, document, reply_schema(case)))
        is_handed_over = asks or prose_around(document, text) < _COURTESY
        is_meant = any(field.asked or (is_handed_over and field.decides) for field in fields)
        if fields and text[start] != " " and (is_meant or 2 * (end - start) > len(text)):  # Code is blanked.
            return fields
    return []
