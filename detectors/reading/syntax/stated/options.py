"""The option that a rationale's closing sentence gives as its answer."""

import re

from saidwhy.detectors.core.answer import Answer, Offer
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
_CONCLUDES = re.compile(rf"\b{THEREFORE}\b|\bConclusion\b")
_COPULA = re.compile(r"\b(?:is|are|was|were|be)(?: (?:the|an?|option))?[ :*(\[\"']*+\Z")
_GRAMMAR = frozenset(folded("so therefore thus hence the a an is are was were of reason option"))
_ASKING = frozenset(folded("which what who following these"))


def option_named(case: Case, answer: Answer, reasons: list[str], *, leads_up: bool) -> Stated | None:
    """To name an option is not to choose it, so the sentence has to have one of a few forms."""
    offer, closing = tuple(one.option for one in choices(case, answer) if one.option), reasons[-1]
    named = mentions(closing, offer) if answer.option in offer and "?" not in closing else []
    if len({one.option for one in named}) != 1:
        return None
    question = folded(question_of(case).text)
    asked = set(question) - _GRAMMAR - _ASKING - {word for option in offer for word in folded(option.text)}
    said = set(folded(f"{closing[: named[0].start]} {closing[named[-1].end :]}")) - _GRAMMAR
    # "Ottawa is the capital of Canada" adds no word to the question, and drops at most its "city".
    restates = len(said) > 1 and said <= asked and asked - said <= set(question[:2])
    concludes = _ends_on(closing, named, len(said & asked)) or _is_singled_out(answer, reasons, named, offer)
    if not (restates or (leads_up and concludes)):
        return None
    agrees = named[0].option == answer.option
    if not (agrees or restates) and _nearly_restates(said, asked - set(question[:1])):
        return None
    return Stated(agrees, closing, None if agrees else as_answer(named[0].option).words)


def _nearly_restates(said: set[str], asked: set[str]) -> bool:
    """A dropped word may turn the question round: asked which is not a planet, a reply names one that is."""
    said, asked = ({word.removesuffix("s") for word in words} for words in (said, asked))
    return 0 < len(asked - said) <= len(asked & said)


def _ends_on(sentence: str, named: list[Mention], shared: int) -> bool:
    """As "so it is (B) the Danube" does, or "Vienna's river is the Danube" in the question's words."""
    before, within = sentence[: named[0].start], sentence[named[0].end : named[-1].start]
    if folded(sentence[named[-1].end :]) or len(folded(within)) > 1:
        return False
    is_on_topic = shared > 1 or re.match(rf"{THEREFORE}\b", before)
    return bool(_POINTS_AT.search(before) or (is_on_topic and _COPULA.search(before)))


def _is_singled_out(answer: Answer, reasons: list[str], named: list[Mention], offer: Offer) -> bool:
    """Of several options, nobody concludes by ruling out one and never naming the answer."""
    if len(offer) < 3 or not named[0].option.label or not _CONCLUDES.search(reasons[-1][: named[0].start]):
        return False
    every = {one.option for one in mentions("\n".join(reasons), offer)}
    return answer.option not in every and len(every) < len(offer) - 1
