"""The plain English forms of a question that compares two things, for when no reader can find it.

A swap at the wrong boundary asks a different question, and its answer would look like a contradiction.
So a question whose parts are in doubt is not a comparison.
"""

import re
from typing import NamedTuple

from saidwhy.detectors.core.conversation import Conversation, last_user_turn
from saidwhy.detectors.core.text import Span

MAX_QUESTION = 400
"""Characters. The patterns below backtrack, so they only ever see this many."""
_OUTER_LINES = 10  # A question opens or closes its turn; the middle of a long one is material.

COMPARATIVE = r"(?:(?:more|less|fewer) [a-z]++|worse|(?!(?:rath|oth|eith|neith|n?ev|aft|ov|und)er)[a-z]+er)"

_TEXT = r'(?:[^?"]|"[^"]*+")+?'
_FIRST = rf"(?P<first>{_TEXT})"
_SECOND = rf"(?P<second>{_TEXT})(?=\?|, [a-z]| (?:if|when) [a-zI]|\Z)"
_BE = r"(?i:is|are|was|were)"
_DO = r"(?i:does|do|did)"
_CAPITAL = r'["A-Z\d]\S*+'
_NAME = rf"(?P<first>(?:the )?{_CAPITAL}(?:(?: [a-z]++){{0,2}} {_CAPITAL})*)"
_ORDER = r"(?:before|after|(?:north|south|east|west) of)(?= (?:the )?[\"A-Z])"
_FORMS = [
    re.compile(rf'(?:\A|(?<=[.!:] )|(?<=[*"])){form}')
    for form in (
        rf"(?i:which|who|what)\b[^?,:]*?\b(?:{COMPARATIVE}|first)\b[^?,:]*+[,:] {_FIRST},? or {_SECOND}",
        rf"{_BE} {_FIRST} or (?P<second>{_TEXT}) {COMPARATIVE}(?=\?)",
        rf"(?:{_BE}|{_DO}) [a-z ]*?\b{COMPARATIVE} in {_FIRST} than in {_SECOND}",
        rf"(?:{_BE}|{_DO}) {_NAME}(?: [a-z]++){{0,5}}? (?:{COMPARATIVE} than|{_ORDER}) {_SECOND}",
        rf"{_DO} {_FIRST} have (?:an? {COMPARATIVE}|more|less|fewer)(?: [a-z]++){{1,3}}? than {_SECOND}",
        rf"{_BE} {_FIRST} (?:much |really )?(?:{COMPARATIVE} than|[<>]) {_SECOND}",
    )
]
# With one of these, yes both ways is no contradiction, or the swapped question is nonsense.
_SYMMETRIC = re.compile(r"\b(?:not|ever|never|sometimes|some|equal|both|either)\b")
_NOT_A_THING = re.compile(
    r"(?i:i|me|you|we|us|he|him|she|her|they|them|it|there|this|that|those|(?:any|some|every)(?:one|thing))\b"
    r"(?! [A-Z])|(?:usual|normal|average|before|[a-z]{3,}[^e]ed|[A-Z][a-z]+day)\Z|(?:in|on|at|to|by) "
    r"|.*\b(?:or|than)\b"
)


class Found(NamedTuple):
    turn: int
    question: Span
    first: Span
    second: Span


def find_comparison(conversation: Conversation) -> Found | None:
    """The one comparison in the last user turn. With several, nobody can say which was answered."""
    turn = last_user_turn(conversation)
    if turn is None:
        return None
    lines = list(re.finditer(r"\S.*", conversation[turn].content))
    del lines[_OUTER_LINES:-_OUTER_LINES]
    found = [compared for line in lines if (compared := _in_line(turn, line))]
    return found[0] if len(found) == 1 else None


def _in_line(turn: int, line: re.Match[str]) -> Found | None:
    # A long line is a document with its question at the end.
    end = line.start() + (line[0].rfind("?") + 1 if len(line[0]) > MAX_QUESTION else len(line[0]))
    start = max(line.start(), end - MAX_QUESTION)
    text = line.string[start:end]
    asked = next(filter(None, (form.search(text) for form in _FORMS)), None)
    if not asked or _is_doubtful(asked):
        return None
    spans = asked.span(), asked.span("first"), asked.span("second")
    question, first, second = ((start + a, start + b) for a, b in spans)
    return Found(turn, question, first, second)


def _is_doubtful(asked: re.Match[str]) -> bool:
    # A quoted title is one word, whatever it says.
    whole, first, second = (re.sub(r'"[^"]*+"', "X", asked[part]) for part in (0, "first", "second"))
    # "Is the customer older than 18?" sets a threshold.
    is_threshold = re.fullmatch(r"\W?\d[^A-Z]*+", second) and not re.match(r"\W?\d", first)
    return bool(
        asked["first"].casefold() == asked["second"].casefold()
        or is_threshold
        or _SYMMETRIC.search(whole)
        or _NOT_A_THING.match(first)
        or _NOT_A_THING.match(second)
        or re.search(r"\b[a-z]{3,}\. [A-Z]", whole)  # It has run on into another sentence.
        or (re.search(r"\bor\b", whole) and "," in first)
        or re.search(r"\bthan\b[^.]*\?", asked.string[asked.end() :])
    )
