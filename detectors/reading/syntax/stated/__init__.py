"""What a rationale states outright, set against the answer. It is all that can be told without a reader.

Only the close of a rationale can conflict with its answer: anything earlier may have been taken back,
in words that code cannot read.
"""

import re

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax import same, value_like
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.formats.announced import announced_fields, boxed_fields
from saidwhy.detectors.reading.syntax.passage import MASK, sentences_of
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.stated.amounts import amount_reached
from saidwhy.detectors.reading.syntax.stated.claim import THEREFORE, Stated
from saidwhy.detectors.reading.syntax.stated.options import option_named
from saidwhy.detectors.reading.syntax.words import folded

__all__ = ["Stated", "stated"]

_TAIL = 30_000
"""Characters that are read from the end of a rationale."""
_LONGEST_SENTENCE = 1_000
_LEAD_IN = 8
"""Words that a sentence may spend on giving the answer, and still be no part of the reasons."""
_RUNS_ON = re.compile(r"(?:(?<=\bis)|(?<=\bbe)):\s++")
_MARKUP = re.compile(r"```\w*+|</?\w++>|\[\[ ##.*")
_OTHER_CASE = re.compile(rf"(?!.*\b{THEREFORE}\b)\w++ [\w $-]++, (?:the|my|our) ")
"""Once the answer is given, "For a year, the total is..." may be about something else."""
_GROUNDS = re.compile(r"\W*+(?:because|since)\b")


def stated(case: Case, answer: Answer, rationale: str) -> Stated | None:
    """None unless the rationale's form settles it. `rationale` has the answer masked."""
    if answer.kind == "tool_call":
        return None
    thought = _announced(case, answer, _reasons(case.reply.reasoning or ""))
    before, masked, after = rationale.rpartition(MASK)
    if masked and _OTHER_CASE.match("".join(_reasons(after)[-1:])):
        return thought
    last = _announced(case, answer, _reasons(rationale))
    if conflict := next((one for one in (last, thought) if one and not one.agrees), None):
        return conflict
    if answer.parts:  # Nothing in its form says which part any other sentence is about.
        return None
    if last:
        return last
    leading_up = _close(case, answer, _reasons(before + masked if masked else after), leads_up=True)
    if leading_up or not (masked and _reasons(after)):
        return leading_up or thought
    # Reasons that come after an answer need not lead back to it, so more is asked of them.
    return _close(case, answer, _reasons(rationale), leads_up=False) or thought


def _close(case: Case, answer: Answer, reasons: list[str], *, leads_up: bool) -> Stated | None:
    if not reasons:
        return None
    return (
        _announced(case, answer, reasons)
        or option_named(case, answer, reasons, leads_up=leads_up)
        or amount_reached(case, answer, reasons, leads_up=leads_up)
    )


def _reasons(text: str) -> list[str]:
    """Its sentences, but for those that only give the answer."""
    found = (sentence[-_LONGEST_SENTENCE:] for sentence in sentences_of(_RUNS_ON.sub(": ", text[-_TAIL:])))
    return [one for one in found if not (_only_answers(one) or _MARKUP.fullmatch(one))]


def _only_answers(sentence: str) -> bool:
    said = re.findall(r"\w++", sentence)
    return MASK in sentence and len(said) <= _LEAD_IN and not re.search(r"\d", sentence)


def _announced(case: Case, answer: Answer, reasons: list[str]) -> Stated | None:
    """From a closing "so the answer is X", with nothing after it but its grounds."""
    closing = "".join(reasons[-1:])
    # With the answer after it, as in the reply, "I doubt that the answer is X" is not the last word.
    fields = announced_fields(case, f"{closing}\n{answer.words}") or list(boxed_fields(case, closing))
    if not fields or "?" in closing or (end := fields[-1].spans[0][1]) > len(closing):
        return None
    restates = set(folded(closing[end:])) <= set(folded(question_of(case).text))
    if not (restates or _GROUNDS.match(closing, end)):
        return None
    if not (said := value_like(case, fields[-1].value, answer)):
        return None
    given = next((part for part in answer.parts if part.field == said.field), answer)
    own = Field(given.field or "answer", given.words)
    # A grader's "the answer is B" is about the work that it grades. Only a label in words can be its verdict.
    is_label = said.option and not said.option.label
    if not (is_label or own.key == fields[-1].key or (own.is_answer and fields[-1].is_answer)):
        return None
    if (agrees := same(case, given, said)) is None or (said.kind == "text" and not agrees):
        return None
    return Stated(agrees, closing, None if agrees else said.words)
