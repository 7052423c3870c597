"""A question and one answer to it, as a statement that an inference model can test."""

import re

from saidwhy.detectors.answers import Question

_LONGEST = 300
_AUXILIARY = r"(?:is|are|was|were|has|have|had|can|could|will|would|should|must|does|do|did)"
_WHICH = re.compile(
    rf"\b(?:which|what)(?: of (?:the following|these))?(?: \w+){{0,3}}? (?={_AUXILIARY}\b"
    rf"|\w+(?:[^s]s|ed)\b(?! {_AUXILIARY}\b))|\bwho ",
    re.I,
)
_ALTERNATIVES = re.compile(r"[,:] [^,:]*\bor\b[^,:]*\Z")
_OPENS = re.compile(rf"\b({_AUXILIARY}) ((?:(?:the|an?|this|that|my|our) )?\S+(?: (?-i:[A-Z\d])\S*)*) ", re.I)


def with_option(question: Question, option: str) -> str:
    """Turns "Which river flows through Vienna?" and "the Rhine" into "the Rhine flows through Vienna"."""
    asked = _ALTERNATIVES.sub("", question.text[-_LONGEST:].rstrip("?:. "))
    if len(option.split()) > 6:
        return option[:_LONGEST]
    if (which := _WHICH.search(asked)) and not re.match(r"do(?:es)? |did ", asked[which.end() :]):
        return f"{option} {asked[which.end() :]}."
    if len(option.split()) > 2 and "?" not in question.text:
        return option
    return f"{asked}: {option}." if "?" in question.text else f"The answer is {option}."


def affirmed(question: Question) -> str:
    """Turns "Is the Sun a planet?" into "the Sun is a planet"."""
    asked = question.text[-_LONGEST:].rstrip("?")
    if not (opening := _OPENS.search(asked)):
        return asked
    verb = "" if opening[1].lower() in ("do", "does", "did") else f"{opening[1].lower()} "
    return f"{opening[2]} {verb}{asked[opening.end() :]}."
