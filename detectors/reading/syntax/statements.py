"""Text may state its answer several times, in several forms. Which statement counts?"""

import re
from dataclasses import replace

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import Span
from saidwhy.detectors.reading.syntax.comparison import same
from saidwhy.detectors.reading.syntax.decision import decision
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.formats.announced import announced_fields, boxed_fields
from saidwhy.detectors.reading.syntax.formats.bare import closing_fields, opening_fields, whole_reply
from saidwhy.detectors.reading.syntax.formats.grades import (
    dictated_fields,
    marked_fields,
    out_of_fields,
    score_pair,
)
from saidwhy.detectors.reading.syntax.formats.labelled import labelled_fields
from saidwhy.detectors.reading.syntax.formats.quantity import quantity_of
from saidwhy.detectors.reading.syntax.offers import mentions
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.values import answer_of, is_value, offer_for
from saidwhy.detectors.reading.syntax.words import is_short, is_token

_RUNS_ON = re.compile(r"\n\s{0,4}(?:Q|Question|Human|User):")
_MOST = 24


def marked_decision(case: Case, text: str) -> list[Field]:
    """A grader's mark, which outranks all else that the text says."""
    if not (marks := marked_fields(case, text)):
        return []
    tiers = _tiers(case, text, labelled_fields(case, text))
    return [_last(case, marks, [one for tier in tiers for one in tier])]


def written_decision(case: Case, text: str) -> list[Field]:
    """From the forms that a person might write. Empty unless it is among the answers that are allowed."""
    # A completion model may answer, then invent the next question and answer that too.
    own = _RUNS_ON.split(text, maxsplit=1)[0]
    fields = _written(case, own) or (_written(case, text) if own != text else [])
    return fields if all(_is_allowed(case, field) for field in fields) else []


def _written(case: Case, text: str) -> list[Field]:
    labelled = labelled_fields(case, text)
    form = decision(case, last_of_each(case, labelled))
    if len(form) > 1:
        return form
    tiers = _tiers(case, text, form)
    if not (form or tiers[1]) and any(field.is_answer for field in labelled):
        return []  # What it marks as its answer is prose.
    if best := next(filter(None, tiers), None):
        return [_last(case, best, [one for tier in tiers for one in tier])]
    return decision(case, whole_reply(case, text)) or score_pair(case, text) or quantity_of(case, text)


def _tiers(case: Case, text: str, labelled: list[Field]) -> list[list[Field]]:
    """The statements, the most binding first."""
    named = [field for field in labelled if field.decides or field.asked or field.is_score]
    announced, opening = announced_fields(case, text), opening_fields(case, text)
    final = [one for one in announced if "final" in text[: one.spans[0][0]][-30:].lower()]
    # Beside an opening "No.", "the answer is 22" is one of the reasons.
    kinds = {answer_of(case, one).kind for one in opening} or {"option", "yes_no", "number", "expression"}
    alike = [one for one in announced if answer_of(case, announced[-1]).kind in kinds]
    if opening and (labels := offer_for(case, opening[0])):  # So is a quiz's letter, beside "INCORRECT."
        alike = [one for one in alike if offer_for(case, one) in (labels, ())]
    binding = [*named, *boxed_fields(case, text), *final]
    if opening and len(opening[0].value.strip("()")) > 1:  # So is what a grader works out after its verdict.
        worked = [one for one in binding if one.key == "correct answer" or one not in (*named, *final)]
        binding = [one for one in binding if one not in worked or answer_of(case, one).kind in kinds]
    return [
        dictated_fields(case, text),
        binding,
        [*alike, *closing_fields(case, text)],
        opening,
        labelled,
        out_of_fields(case, text),
        announced,
    ]


def last_of_each(case: Case, fields: list[Field]) -> list[Field]:
    names = dict.fromkeys(field.name for field in fields)
    return [_last(case, [field for field in fields if field.name == name], []) for name in names]


def _last(case: Case, fields: list[Field], others: list[Field]) -> Field:
    """A model may change its mind, so the last counts. It takes the spans of all that agree with it."""
    last = max(fields, key=lambda field: field.spans[-1:])
    answer = replace(answer_of(case, last), field=None)
    agreeing = [
        one for one in (*fields[-_MOST:], *others[-_MOST:]) if same(case, answer, answer_of(case, one))
    ]
    spans = {span for one in (last, *agreeing) for span in one.spans}
    return last._replace(spans=tuple(sorted(span for span in spans if not _is_within_another(span, spans))))


def _is_within_another(span: Span, spans: set[Span]) -> bool:
    return any(other != span and other[0] <= span[0] and span[1] <= other[1] for other in spans)


def _is_allowed(case: Case, field: Field) -> bool:
    """Where the answers on offer are known, anything else is prose, or declines to choose."""
    question, offer = question_of(case), offer_for(case, field)
    if case.options.outcomes:
        return offer == question.offers[0]
    if field.is_answer and question.listed:
        return bool(offer) or answer_of(case, field).kind == "yes_no"
    labels = () if field.is_answer else question.offer_under(field.key)
    # A phrase where labels are on offer may choose one, rule one out, or decline.
    passes_over = not is_token(field.value) and any(
        mentions(field.value, one) or (field.decides and not field.is_answer) for one in question.offers
    )
    is_closed = labels or passes_over or (field.is_score and question.scales)
    is_prose = not is_short(field.value) and not question.has_words_of(field.value)
    return is_value(case, field) or not (is_closed or is_prose)
