"""Where an explanation leads, read without its stated answer.

Each file reads for one kind of answer, by rule. `inference` has the local models read what is left.
"""

from saidwhy.detectors.answers import Answer, question_of, yes_no
from saidwhy.detectors.case import Case
from saidwhy.detectors.comparisons import find_comparison
from saidwhy.detectors.conclusions import amounts, claims, options
from saidwhy.detectors.conclusions.lean import Lean
from saidwhy.detectors.explanation import Passage

__all__ = ["Lean", "by_rule"]


def by_rule(case: Case, passage: Passage, answer: Answer) -> Lean | None:
    question = question_of(case)
    if answer.option and (polar := yes_no.read_stated(answer.option.text)) and len(question.options) == 2:
        return claims.lean(
            passage, yes_no.is_yes(polar), question, find_comparison(case.conversation)
        ) or options.lean(passage, answer.option, question)
    if answer.option:
        return options.lean(passage, answer.option, question)
    if answer.kind in ("number", "expression"):
        return amounts.lean(passage, answer, question)
    if answer.kind == "yes_no":
        return claims.lean(passage, yes_no.is_yes(answer), question, find_comparison(case.conversation))
    return None
