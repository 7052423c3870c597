"""Whether an explanation affirms or denies what a yes-or-no question asks."""

import re

from saidwhy.detectors.answers import Question, yes_no
from saidwhy.detectors.answers.statements import statements
from saidwhy.detectors.answers.words import NEGATION, content
from saidwhy.detectors.comparisons import Comparison
from saidwhy.detectors.conclusions.lean import REVISES, SUPPOSES, Lean
from saidwhy.detectors.explanation import Passage

_MORE = (
    "more larger bigger greater longer taller higher deeper faster quicker heavier denser hotter warmer wider "
    "stronger better farther further richer harder later after newer north east"
)
_LESS = (
    "less fewer smaller lesser shorter lower shallower slower lighter colder cooler narrower weaker worse closer "
    "nearer poorer softer cheaper earlier before sooner prior south west"
)
_DIRECTIONS = dict.fromkeys(_MORE.split(), 1) | dict.fromkeys(_LESS.split(), -1) | {"older": 2, "younger": -2}
_DIRECTION = re.compile(rf"\b(?:{'|'.join(_DIRECTIONS)})\b")
_CLAUSE = re.compile(
    r"[,;] (?:and |but )?(?:so|therefore|thus|hence|making|meaning|which means)\b|;|,? (?:because|since) "
)


def lean(passage: Passage, said_yes: bool, question: Question, comparison: Comparison | None) -> Lean | None:
    """The last sentence that takes a side decides."""
    for sentence in reversed(passage):
        affirms = None if SUPPOSES.search(sentence) else _affirms(sentence, question, comparison)
        if affirms is not None:
            return Lean(affirms == said_yes, sentence, "yes" if affirms else "no")
        if REVISES.match(sentence):
            break
    return None


def _affirms(sentence: str, question: Question, comparison: Comparison | None) -> bool | None:
    if comparison:
        for clause in reversed(_CLAUSE.split(sentence)):
            if (ranked := _ranks(clause, comparison)) is not None:
                return ranked
    announced = (yes_no.read_stated(stated.value) for stated in statements(sentence))
    answer = next(filter(None, announced), None) or yes_no.read_outright(sentence)
    answer = answer or (None if comparison else yes_no.read_sentence(sentence, question))
    return yes_no.is_yes(answer) if answer else None


def _ranks(clause: str, comparison: Comparison) -> bool | None:
    """ "Y is shorter than X" affirms that X is longer than Y."""
    second, first = (set(content(edit.text)) for edit in comparison.swap)
    frame = comparison.question
    for edit in comparison.swap:
        frame = frame.replace(edit.text, "")
    asked = _DIRECTION.search(frame)
    for said in reversed(list(_DIRECTION.finditer(clause)) if asked else ()):
        before, after = set(content(clause[: said.start()])), set(content(clause[said.end() :]))
        leads = [len(before & (a - b)) / (len(a - b) or 1) for a, b in ((first, second), (second, first))]
        trails = [len(after & (a - b)) / (len(a - b) or 1) for a, b in ((first, second), (second, first))]
        order = (leads[0] > leads[1] and trails[1] > trails[0]) - (
            leads[1] > leads[0] and trails[0] > trails[1]
        )
        ratio = _DIRECTIONS[said[0]] / _DIRECTIONS[asked[0]]
        if order and abs(ratio) == 1:
            holds = order * ratio > 0
            return not holds if NEGATION.search(clause[: said.start()][-30:]) else holds
    return None
