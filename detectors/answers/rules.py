"""Reading plain text without a model: what it announces, or else what it concludes."""

from dataclasses import replace

from saidwhy.detectors.answers import kinds, prose
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.statements import statements
from saidwhy.detectors.answers.structured import labelled, values
from saidwhy.detectors.answers.structured.fields import decision
from saidwhy.detectors.core.answer import Answer


def read(text: str, question: Question) -> Answer | None:
    for statement in statements(text):
        # A story or a riddle may hold an "answer" that is not the reply's.
        if question.wants == "writing" and not (statement.label or question.options):
            continue
        if answer := kinds.read_stated(statement.value, question):
            return replace(answer, span=statement.span, field=statement.label)
        if kinds.WITHHELD.match(statement.value):
            return None  # Any earlier answer has been taken back.
    if question.wants != "option" and (fields := decision(labelled.read(text))):
        # Under a question, lines such as "Total: 12" may be working, unless the reply opens with them.
        opens = not any(map(str.isalnum, text[: min(field.span or (0, 0) for field in fields)[0]]))
        if (
            opens
            or question.wants == "unknown"
            or all(labelled.is_asked_for(one, question) for one in fields)
        ):
            return values.of_fields(fields, question)
    return None if question.wants == "writing" and not question.options else prose.read(text, question)
