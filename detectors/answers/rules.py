"""Reading plain text without a model: what it announces, or else what it concludes."""

import re
from dataclasses import replace

from saidwhy.detectors.answers import labelled, number, option, prose, short_text, values, verdict, yes_no
from saidwhy.detectors.answers.answer import Answer
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.statements import statements

_WITHHELD = re.compile(
    r"\W*+(?:none|neither|either|both|not|unknown|unclear|uncertain|cannot|can['’]t|it depends|impossible"
    r"|there is no)\b",
    re.I,
)


def read(text: str, question: Question) -> Answer | None:
    for statement in statements(text):
        # A story or a riddle may hold an "answer" that is not the reply's.
        if question.wants == "writing" and not (statement.label or question.options):
            continue
        if answer := read_stated(statement.value, question):
            return replace(answer, span=statement.span, field=statement.label)
        if _WITHHELD.match(statement.value):
            return None  # Any earlier answer has been taken back.
    if question.wants != "option" and (fields := labelled.read(text)):
        # Under a question, lines such as "Total: 12" may be working, unless the reply opens with them.
        opens = not any(map(str.isalnum, text[: min(field.span or (0, 0) for field in fields)[0]]))
        if (
            opens
            or question.wants == "unknown"
            or all(labelled.is_asked_for(one, question) for one in fields)
        ):
            return values.of_fields(fields, question)
    return None if question.wants == "writing" and not question.options else prose.read(text, question)


def read_stated(value: str, question: Question) -> Answer | None:
    """From words that are known to be the answer."""
    if question.options and (
        answer := option.read_stated(value, question) or option.paraphrased(value, question)
    ):
        return answer
    if question.wants == "option":
        return None
    if answer := values.exact(value):
        return answer
    if _WITHHELD.match(value) and not verdict.side(value.strip(" .*")):
        return None
    if question.wants == "number" and re.search(r"\d", value) and " " in value.strip():
        return number.read_sentence(value, question)
    if question.wants == "yes_no" and (answer := yes_no.read_sentence(value, question)):
        return answer
    if option.mentions(value, question.options):
        return None
    return short_text.read_stated(value) or short_text.read_sequence(value, question)
