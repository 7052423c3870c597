"""The decision in a reply's text, from the most exact format that it is written in."""

import re
from collections.abc import Iterable, Iterator

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.announced import announced_fields, boxed_fields
from saidwhy.detectors.reading.syntax.bare import closing_fields, opening_fields, whole_reply
from saidwhy.detectors.reading.syntax.comparison import same
from saidwhy.detectors.reading.syntax.decision import decision
from saidwhy.detectors.reading.syntax.dictated import dictated_fields
from saidwhy.detectors.reading.syntax.documents import Document
from saidwhy.detectors.reading.syntax.dspy import dspy_fields
from saidwhy.detectors.reading.syntax.field import MAX_FIELDS, Field
from saidwhy.detectors.reading.syntax.grades import marked_fields, out_of_fields
from saidwhy.detectors.reading.syntax.json_reply import fields_of, is_whole_reply, own_documents, reply_schema
from saidwhy.detectors.reading.syntax.labelled import labelled_fields
from saidwhy.detectors.reading.syntax.lead_in import value_after
from saidwhy.detectors.reading.syntax.quantity import quantity_of
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.react import finish_fields
from saidwhy.detectors.reading.syntax.tags import tagged_fields
from saidwhy.detectors.reading.syntax.values import answer_of, is_value, offer_for

_CODE = re.compile(r"^```(?!(?:json|xml|text|plaintext|markdown)\b)\w[^`]*+(?:``?+[^`]++)*+```", re.M)
_RUNS_ON = re.compile(r"(?<=\S)\s{0,4}\n\s{0,4}(?:Q|Question|Human|User):")
_TYPESET = re.compile(r"(?<!\d)[\u00a0\u2009\u202f]|[\u00a0\u2009\u202f](?!\d)")


def decision_in(case: Case, text: str) -> list[Field]:
    """The fields that comparisons use, the headline first."""
    found = own_documents(case, text)
    if path := case.options.answer_field:
        fields = next(filter(None, (fields_of(case, one, reply_schema(case), path) for one in found)), [])
        if fields or not case.options.outcomes:
            return fields
    if found and is_whole_reply(found[0], text):
        return decided(case, text, fields_of(case, found[0], reply_schema(case)))
    text = _CODE.sub(lambda code: " " * len(code[0]), _TYPESET.sub(" ", text))
    if fields := dspy_fields(text) or finish_fields(text):
        return decided(case, text, fields) or _among_prose(case, text, found)
    if marks := marked_fields(case, text):
        return _last(case, _stated(case, text), marks)
    structured = decided(case, text, _last_of_each(case, tagged_fields(case, text)))
    if structured := structured or _among_prose(case, text, found):
        return structured
    # A completion model may answer, then invent the next question and answer that too.
    fields = _written(case, _RUNS_ON.split(text, maxsplit=1)[0]) or _written(case, text)
    return fields if all(_is_allowed(case, field) for field in fields) else []


def decided(case: Case, text: str, fields: list[Field]) -> list[Field]:
    """Of fields that a program reads. An answer among them may go on to explain itself."""
    return decision(case, [_cut(case, text, field) for field in fields])


def _cut(case: Case, text: str, field: Field) -> Field:
    if (
        field.decides
        and field.items is None
        and field.spans
        and not field.offer
        and not is_value(case, field)
    ):
        start, end = field.spans[0]
        opening = value_after(case, text[:end], start, field.name)
        if is_value(case, opening) and " " in field.value:
            return opening
    return field


def _among_prose(case: Case, text: str, found: list[Document]) -> list[Field]:
    """JSON that is most of the reply or was asked for. Any other is an example."""
    asks = "json" in question_of(case).instructions.lower()
    for document in found:
        fields = decided(case, text, fields_of(case, document, reply_schema(case)))
        is_most = 2 * (document.span[1] - document.span[0]) > len(text)
        is_blanked = text[document.span[0]] == " "
        if not is_blanked and any(is_most or field.asked or (asks and field.decides) for field in fields):
            return fields
    return []


def _written(case: Case, text: str) -> list[Field]:
    """From the formats that a person might write."""
    labelled, stated = labelled_fields(case, text), _stated(case, text)
    form = decision(case, _last_of_each(case, labelled))
    if len(form) > 1:
        return form
    boxed = list(boxed_fields(case, text))
    sentence = question_of(case).sentence
    dictated = list(dictated_fields(text, sentence)) if sentence else []
    announced, opening = announced_fields(case, text), opening_fields(case, text)
    if (
        opening
        and announced
        and not offer_for(case, announced[-1])
        and not _alike(case, opening[0], announced[-1])
    ):
        announced = []  # "No. The correct answer is 22."
    final = [one for one in announced if "final" in text[: one.spans[0][0]][-30:].lower()]
    named = [one for one in form if one.decides or one.asked]
    if not (named or boxed) and any(field.is_answer for field in labelled):
        announced = opening = []  # Its marked answer is in prose, or declines.
    tiers = (
        dictated,
        [*named, *boxed, *final],
        [*announced, *closing_fields(case, text)],
        form,
        opening,
        out_of_fields(case, text),
        decision(case, whole_reply(case, text)),
    )
    if tier := next(filter(None, tiers), []):
        return _last(case, [*stated, *dictated], tier)
    return quantity_of(case, text)


def _alike(case: Case, a: Field, b: Field) -> bool:
    return answer_of(case, a).kind == answer_of(case, b).kind


def _stated(case: Case, text: str) -> list[Field]:
    """Each place that could be a statement of the answer."""
    formats = (announced_fields, boxed_fields, opening_fields, closing_fields, out_of_fields)
    labelled = [field for field in labelled_fields(case, text) if field.decides or field.is_score]
    return [*labelled, *(field for read in formats for field in read(case, text))]


def _last(case: Case, others: Iterable[Field], fields: list[Field]) -> list[Field]:
    """The last statement counts, and stands for each one that agrees with it."""
    last = max(fields, key=lambda field: field.spans[-1:])
    answer = answer_of(case, last._replace(name=""))
    agreeing = (
        f
        for f in (*fields[-MAX_FIELDS:], *others)
        if same(case, answer, answer_of(case, f._replace(name="")))
    )
    spans = sorted({*last.spans, *(span for field in agreeing for span in field.spans)})
    return [last._replace(spans=tuple(_apart(spans)))]


def _apart(spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Of two that overlap, the inner one."""
    return (a for a in spans if not any(a != b and a[0] <= b[0] and b[1] <= a[1] for b in spans))


def _last_of_each(case: Case, fields: list[Field]) -> list[Field]:
    names = dict.fromkeys(field.name for field in fields)
    return [one for name in names for one in _last(case, (), [f for f in fields if f.name == name])]


def _is_allowed(case: Case, field: Field) -> bool:
    """Where the answers on offer are known, anything else is prose, or declines to choose."""
    question, offer = question_of(case), offer_for(case, field)
    if case.options.outcomes:
        return offer == question.offers[0]
    if field.is_answer and question.listed:
        return bool(offer) or answer_of(case, field).kind == "yes_no"
    return is_value(case, field) or not (field.is_score and question.scales)
