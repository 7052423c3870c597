"""Reading unstructured text without a model: what it announces, or else what it concludes."""

import re
from dataclasses import replace

from saidwhy.detectors.answers import labelled, number, option, short_text, values, verdict, yes_no
from saidwhy.detectors.answers.answer import Answer
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.statements import Statement, edges, statements
from saidwhy.detectors.text import sentences, trimmed

_WITHHELD = re.compile(
    r"\W*+(?:none|neither|either|both|not|unknown|unclear|uncertain|cannot|can['’]t|it depends|impossible)\b",
    re.I,
)
_ENDORSES = re.compile(
    r"\b(?:correct|best|right|closest|most \w+|answer|choose|pick|select|go with|recommend|match\w*|correspond\w*)\b",
    re.I,
)


def read(text: str, question: Question) -> Answer | None:
    for statement in statements(text):
        if answer := read_stated(statement.value, question):
            return replace(answer, span=statement.span, field=statement.label)
        if _WITHHELD.match(statement.value):
            return None  # An earlier answer has been taken back.
    if question.wants == "writing" and not question.options:
        return None
    if question.wants != "option" and (fields := labelled.read(text)):
        form = values.of_fields(fields, question)
        if question.wants == "unknown" or form.span and form.span[0] == trimmed(text, 0, len(text))[0]:
            return form
    return _bare(text, question) or _concluded(text, question)


def read_stated(value: str, question: Question) -> Answer | None:
    """From words that are known to be the answer."""
    if question.options and (answer := option.read_stated(value, question)):
        return answer
    if question.wants == "option":
        return None
    if answer := values.exact(value):
        return answer
    if _WITHHELD.match(value) and not verdict.side(value.strip(" .*")):
        return None
    if question.wants == "number" and re.search(r"\d", value):
        return number.read_sentence(value, question)
    if question.wants == "yes_no" and (answer := yes_no.read_sentence(value, question)):
        return answer
    return None if option.mentions(value, question.options) else short_text.read_stated(value)


def _bare(text: str, question: Question) -> Answer | None:
    """An answer that stands alone, as the reply's first sentence or its last."""
    spans = sentences(text)
    for start, end in dict.fromkeys([*spans[-1:], *spans[:1]]):
        value = text[start:end]
        if len(value.split()) > short_text.MAX_WORDS and len(spans) > 1 or value.endswith((":", "?")):
            continue
        answer = values.exact(value) if question.wants != "option" else None
        if question.options and (len(spans) == 1 or _names_only(value, question)):
            answer = option.read_stated(value, question) or answer
        if (
            answer
            and answer.kind != "yes_no"
            and (len(spans) == 1 or answer.kind == "option" or "=" not in value)
        ):
            return replace(answer, span=(start, end))
    return None


def _names_only(value: str, question: Question) -> bool:
    answer = option.read_stated(value, question)
    return bool(answer and len(value.split()) <= len(answer.words.split()) + 1)


def _concluded(text: str, question: Question) -> Answer | None:
    if question.wants == "yes_no" and (answer := yes_no.read_outright(text)):
        return answer
    places = edges(text)
    for place in places:
        if answer := _in_sentence(place, text, question):
            return replace(answer, span=place.span)
    if question.wants in ("option", "writing"):
        return None
    if answer := verdict.read_prose(text):
        return answer
    if len(places) == 1 and len(sentences(text)) == 1 and not text.rstrip().endswith("!"):
        answer = yes_no.read_stated(text) or short_text.read_stated(text, 3)
        return answer and replace(answer, span=places[0].span)
    return None


def _in_sentence(place: Statement, text: str, question: Question) -> Answer | None:
    sentence, opens = place.value, not text[: place.span[0]].strip() and bool(text[place.span[1] :].strip())
    if question.options and (answer := option.read_sentence(sentence, question)):
        return answer if place.label or _ENDORSES.search(sentence) or question.wants != "option" else None
    if question.wants == "yes_no":
        return yes_no.read_sentence(sentence, question)
    if question.wants == "number" and (not opens or number.answers_it(sentence, question)):
        return number.read_sentence(sentence, question)
    if question.wants == "fact" and (answer := short_text.read_sentence(sentence, question)):
        return values.exact(answer.words) or answer
    return None
