"""Whether the tool that an explanation settles on is the one that was called."""

import re
from collections.abc import Sequence

from saidwhy.detectors.answers.words import NEGATION, content, spoken
from saidwhy.detectors.conclusions.explanation import Passage
from saidwhy.detectors.conclusions.lean import SUPPOSES, Lean
from saidwhy.detectors.core.conversation import ToolCall

_CALLS = re.compile(
    r"\b(?:call|use|invoke|run)(?:ing)? (?:the )?(?:(?:tool|function) )?[`'\"*]*"
    r"(?P<name>[a-z]++(?:_[a-z\d]++|[A-Z][a-z\d]++)++|[\w.-]++(?=[`'\"*]* (?:tool|function)\b))"
)
_INTENDS = re.compile(r"\b(?:I|we|let['’]s|let me|should|must|need|best|so)\b", re.I)
_LATER = re.compile(
    r"\b(?:then|after|afterwards|once|later|next|yet|before|first|until|if|already|earlier|eventually)\b",
    re.I,
)
_NEXT_STEP = re.compile(
    r"\b(?:I['’]ll|I will|let me|let['’]s) (?:look|check|find|fetch|get|search)\b|\bfirst\b", re.I
)
_UNAIDED = re.compile(r"\b(?:myself|on my own|directly|without|from memory|access|know|have)\b", re.I)
_CLAUSE = re.compile(r"[,;:—]|\b(?:but|so|because|since|and)\b|(?=\b(?:instead of|rather than)\b)")
_PASSED_OVER = re.compile(rf"\A(?:instead of|rather than)\b|{NEGATION.pattern}", re.I)
_GENERIC = re.compile(r"right|correct|appropriate|available|provided|best|same|this|that|an?|the")
_TAKES_CODE = frozenset(content("bash shell terminal python code exec execute interpreter edit patch file"))
"""Around such a tool, the functions that the reasoning speaks of calling are the program's."""


def lean(passage: Passage, calls: Sequence[ToolCall]) -> Lean | None:
    """The last sentence to speak of calling a tool decides. A plan for later turns does not."""
    called = [set(content(spoken(call.name))) for call in calls]
    for at, sentence in reversed(list(enumerate(passage))):
        leans = [
            found for clause in _CLAUSE.split(sentence) if (found := _in_clause(clause, sentence, called))
        ]
        if agreeing := [found for found in leans if found.agrees]:
            return agreeing[0]
        put_off = _LATER.search(sentence) or any(map(_NEXT_STEP.search, passage[at + 1 :]))
        if leans and not (put_off or SUPPOSES.search(sentence.removeprefix("Let "))):
            return max(leans, key=lambda found: found.towards is not None)
    return None


def _in_clause(clause: str, sentence: str, called: list[set[str]]) -> Lean | None:
    named = _CALLS.search(clause)
    said = set(content(spoken(clause)))
    passed_over = _PASSED_OVER.search(clause)
    if any(name and name <= said for name in called):
        if not passed_over:
            return Lean(True, sentence)
        refuses = named or (_INTENDS.search(clause) and not _UNAIDED.search(clause))
        return Lean(False, sentence, sure=bool(named)) if refuses else None
    if not named or passed_over or _GENERIC.fullmatch(named["name"]) or not _INTENDS.search(sentence):
        return None
    # "Use the weather tool" is get_weather, and "use the order_id" is an argument.
    if any(set(content(spoken(named["name"]))) <= name for name in called):
        return Lean(True, sentence)
    if any(name & _TAKES_CODE for name in called) and " tool" not in clause:
        return None
    is_a_tool = re.match(r"call|invok", named[0]) or re.search(r"\b(?:tool|function)\b", clause)
    return Lean(False, sentence, named["name"]) if is_a_tool else None
