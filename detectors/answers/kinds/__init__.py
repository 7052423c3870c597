"""The kinds of answer, one a file. Each reads its own and compares two of them.

A kind's `read_stated` takes words that are known to be the answer, and its `read_sentence`, if it has one,
finds the answer inside a sentence. `units` serves `number`, and `ranking` serves `yes_no`.

To add a kind, write its file, name it in `answer.Kind`, and give it a line in `read_stated` and in `same`.
"""

import re

from saidwhy.detectors.answers.kinds import expression, number, option, short_text, verdict, yes_no
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.core.answer import Answer

WITHHELD = re.compile(
    r"\W*+(?:none|neither|either|both|not|unknown|unclear|uncertain|cannot|can['’]t|it depends|impossible"
    r"|there is no)\b",
    re.I,
)


def read_stated(value: str, question: Question) -> Answer | None:
    """From words that are known to be the answer."""
    if question.options and (
        answer := option.read_stated(value, question) or option.paraphrased(value, question)
    ):
        return answer
    if question.wants == "option":
        return None
    if answer := exact(value):
        return answer
    if WITHHELD.match(value) and not verdict.side(value.strip(" .*")):
        return None
    if question.wants == "number" and re.search(r"\d", value) and " " in value.strip():
        return number.read_sentence(value, question)
    if question.wants == "yes_no" and (answer := yes_no.read_sentence(value, question)):
        return answer
    if option.mentions(value, question.options):
        return None
    return short_text.read_stated(value) or short_text.read_sequence(value, question)


def exact(value: str) -> Answer | None:
    """The kinds that need no question to be recognised."""
    return yes_no.read_stated(value) or number.read_stated(value) or expression.read_stated(value)


def same(a: Answer, b: Answer, question: Question, tolerance: float) -> bool | None:
    """None where rules cannot tell."""
    kinds = {a.kind, b.kind}
    if kinds in ({"option"}, {"outcome"}):
        return False
    if kinds == {"yes_no"}:
        return yes_no.is_yes(a) == yes_no.is_yes(b)
    if kinds == {"number"}:
        return number.same(a, b, question, tolerance)
    if kinds <= {"number", "expression"}:
        return expression.same(a, b, tolerance)
    if "yes_no" in kinds and (verdict.side(a.words) or verdict.side(b.words)):
        return None  # "No" may mean approve: it depends on the question.
    return short_text.same(a, b)
