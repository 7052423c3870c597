"""The option that a rationale's closing sentence gives as its answer."""

import re

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax import choices
from saidwhy.detectors.reading.syntax.offers import Mention, as_answer, mentions
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.stated.claim import THEREFORE, Stated
from saidwhy.detectors.reading.syntax.words import folded

_POINTS_AT = re.compile(
    rf"(?:\b{THEREFORE},? it|\bwhich|\b[Tt]h(?:is|at))"
    r"(?: is| must be| corresponds to| matches)(?: (?:the|an?|option|answer|choice))*+[ *(\[\"']*+\Z"
)
_COPULA = re.compile(r"\b(?:is|are|was|were)(?: (?:the|an?|option))?[ :*(\[\"']*+\Z")
_GRAMMAR = frozenset(folded("so therefore thus hence the a an is are was were of reason option"))
_ASKING = frozenset(folded("which what who following these"))


def option_named(case: Case, answer: Answer, reasons: list[str], *, leads_up: bool) -> Stated | None:
    """To name an option is not to choose it: the sentence has to be of a form that can do nothing else."""
    offer = tuple(one.option for one in choices(case, answer) if one.option)
    closing = reasons[-1]
    named = mentions(closing, offer) if answer.option in offer and "?" not in closing else []
    if len({one.option for one in named}) != 1:
        return None
    before, after = closing[: named[0].start], closing[named[-1].end :]
    ends_on_it = not re.search(r"\w", after) and _is_one_naming(closing, named)
    asked = set(folded(question_of(case).text)) - _GRAMMAR - _ASKING
    asked -= {word for option in offer for word in folded(option.text)}
    said = set(folded(f"{before} {after}")) - _GRAMMAR
    # "Ottawa is the capital of Canada" adds no word to the question, and drops at most its "city".
    restates = len(said) > 1 and said <= asked and asked - said <= set(folded(question_of(case).text)[:2])
    concludes = ends_on_it and leads_up and (_POINTS_AT.search(before) or (_COPULA.search(before) and (re.match(THEREFORE, before) or len(said & asked) > 1)))
    if not (restates or concludes):
        return None
    agrees = named[0].option == answer.option
    return Stated(agrees, closing, None if agrees else as_answer(named[0].option).words)


def _is_one_naming(sentence: str, named: list[Mention]) -> bool:
    """As "(B) the Danube" is."""
    return len(folded(sentence[named[0].end : named[-1].start])) <= 1
