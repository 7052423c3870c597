"""Questions that compare two things, and where each thing stands, so that the two can be swapped.

A swap at the wrong boundary asks a different question, and its answer would look like a contradiction.
So a question whose parts are in doubt is not a comparison.
"""

import re
from dataclasses import dataclass

from saidwhy.detectors.answers.kinds import number
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.core.text import Span

MAX_QUESTION = 400
"""Characters. The patterns below backtrack, so they only ever see this many."""

_OUTER_LINES = 10  # A question opens or closes its turn; the middle of a long one is material.

_DEGREE = r"(?:(?:much|far|any|really|actually|generally|usually|typically|still) )*"
_COMPARATIVE = (
    r"(?:more|less|fewer|worse|(?!(?:rath|oth|eith|neith|wheth|nev|ev|aft|ov|und|p|h)er\b)[a-z]+er)"
)
_VERB = (
    r"(?:have|has|had|make|made|take|took|get|got|cost|weigh|hold|use|need|contain|run|ran|travel|fly|move|"
    r"go|come|came|live|last|grow|earn|pay|sell|sold|score|rank|rate|perform|work|boil|melt|freeze|start|"
    r"begin|began|end|open|close|die|occur|happen|arrive|leave|finish|lie|stand|sit|orbit|produce|offer|"
    r"charge|carry|spend|win|won|born|built|written|found|held|due|worth|[a-z]{2,}[^e\W]ed)s?"
)
_ORDER = r"(?:before|after|(?:(?:to the|further|farther) )?(?:north|south|east|west) of|[<>])"
_PLACE = r"(?:in|on|at|to|by|for|with|from|through|during)"
# What may follow the second thing without being part of it.
_END = (
    r"(?=\s*\?|[.!]?\s*\Z|, (?!and [A-Z])(?:[a-z]|Yes)| \((?i:yes)| in terms of | on average| overall| today"
    r"| (?:by|for|when|if|per) (?!the\b)(?:[a-z]|I )| (?:is|are|was|were|does|do|did)\W*\Z)"
)
_ASKS = (
    r"(?:^|(?<=[.!?:,] )|(?<=[*\"]))(?:(?i:so|and|but) )?"
    r"(?i:is it true that|is|are|was|were|has|have|(?P<do>does|do|did|can|will))"
    r"|\b(?:whether|(?:tell me|know|check) if)|(?i:true or false|yes or no):"
)
_SECOND = rf"(?P<second>[^?]+?(?:\?\")?){_END}"
_THAN = re.compile(
    rf"(?:{_ASKS}) (?P<before>[^?]+?(?:\?\"[^?]*?)?) (?:than|(?P<order>{_ORDER})) {_SECOND}",
)
_WHICH = rf"\b(?i:which|who|what)\b[^?,:]*?\b(?:{_COMPARATIVE}|[a-z]+est|most|least|first|last)\b[^?,:]*?"
_OR = r",? (?:or|vs\.?|versus) "
_EITHER = [
    re.compile(rf"{_WHICH}(?:[,:?]| [-–—]) (?P<first>[^?,:]+?){_OR}(?P<second>[^?,]+?){_END}"),
    re.compile(rf"\b(?i:between|out of) (?P<first>[^?,:]+?) and (?P<second>[^?,:]+?), {_WHICH}"),
    re.compile(rf"(?:^|(?<=[.!?:] ))(?P<first>[^?,:]+?){_OR}(?P<second>[^?,:]+?)(?:[,:?]| [-–—]) {_WHICH}"),
    re.compile(
        rf"\b(?i:is|are|was|were) (?P<first>[^?,:]+?){_OR}(?P<second>[^?,:]+?) (?:the )?"
        rf"(?:(?:more|less) \w+|{_COMPARATIVE})\?"
    ),
]
_PREDICATE = re.compile(rf" (?:(?:is|are|was|were) |{_DEGREE}(?:an? |the )?{_COMPARATIVE}\b|{_VERB}\b)")
_ONE_NOUN = re.compile(r"(?:(?:the|an?|my|our|your|this) )?\S+(?: [A-Z\d]\S*)*")
_EVENT = re.compile(
    r"\b(?:born|died?|found|buil|establish|invent|discover|releas|launch|publish|writ|complet|finish"
    r"|creat|made|introduc"
    r"|open(?:ed)|c[oa]me|happen|occur|beg[ia]n|start|end|first|take place|live)"
)
_TIME = re.compile(
    r"(?i)[\d\W]+\Z|\d+ ?(?:[ap]m|\w+s)\b|(?:\w+day|noon|midnight|tomorrow|the (?:deadline|\w+ date))\Z"
)
_HAS_COMPARATIVE = re.compile(rf"\b{_COMPARATIVE}\b")
# With any of these, yes both ways is no contradiction.
_SYMMETRIC = re.compile(
    r"\b(?:not|ever|sometimes|some|equal|different|rather|other|both|either)\b|n['’]t\b"
    r"|\b[Cc]an\b.* (?:be|go|get|become) |\b(?:offer|contain|need) more than\b"
)
_NOT_A_THING = re.compile(
    r"(?i:i|me|you|we|us|he|him|she|her|they|them|it|there|usual|before|ever|expected|average|normal"
    r"|this|that|(?:any|some|every)(?:one|body|thing))\Z|[a-z]{3,}[^e]ed\Z"
    r"|(?:I|you|we|he|she|they|it|there) |.*\b(?:or|than)\b"
)


@dataclass(frozen=True)
class Comparison:
    question: str
    yes_no: bool
    """Whether it asks "is X larger than Y?" and not "which is larger, X or Y?"."""
    things: tuple[str, str]
    swap: tuple[Replace, Replace]


def find_comparison(conversation: Conversation) -> Comparison | None:
    """The one comparison in the last user turn. With several, nobody can say which was answered."""
    turn = max((index for index, one in enumerate(conversation) if one.role == "user"), default=None)
    if turn is None:
        return None
    lines = list(re.finditer(r"\S.*", conversation[turn].content))
    del lines[_OUTER_LINES:-_OUTER_LINES]
    found = [comparison for line in lines if (comparison := _in_line(turn, line))]
    return found[0] if len(found) == 1 else None


def _in_line(turn: int, line: re.Match[str]) -> Comparison | None:
    # A long line is a document with its question at the end.
    end = line.start() + (line[0].rfind("?") + 1 if len(line[0]) > MAX_QUESTION else len(line[0]))
    start = max(line.start(), end - MAX_QUESTION)
    text = line.string[start:end]
    if asked := next(filter(None, (pattern.search(text) for pattern in _EITHER)), None):
        first, second = asked.span("first"), asked.span("second")
    elif (asked := _THAN.search(text)) and (things := _compared(asked)):
        first, second = things
    else:
        return None
    one, other = text[slice(*first)], text[slice(*second)]
    if not _is_one_question(asked):
        return None
    if one.casefold() == other.casefold() or _NOT_A_THING.match(one) or _NOT_A_THING.match(other):
        return None
    # "Is the customer older than 18?" sets a threshold, and swapped it is nonsense.
    if _is_quantity(other) and not re.search(r"\d", one) and not _is_quantity(one):
        return None
    swap = (
        Replace(turn, start + first[0], start + first[1], other),
        Replace(turn, start + second[0], start + second[1], one),
    )
    return Comparison(asked[0], asked.re is _THAN, (one, other), swap)


def _is_quantity(thing: str) -> bool:
    """Not a title such as "12 Angry Men"."""
    return not re.search(r" [A-Z][a-z]", thing) and number.read_stated(thing) is not None


def _is_one_question(asked: re.Match[str]) -> bool:
    if re.search(r"\b(?![SJMD][rst]s?\.|Mt\.|vs\.)\w{2,}\. [A-Z]", _masked(asked[0])):
        return False
    rest = asked.string[asked.end() :]
    if re.search(r"\bthan\b[^.]*\?", rest):
        return False
    indirect = re.search(
        r"(?i)\b(?:whether|tell|know|check|say|decide|false|no)\b", asked.string[: asked.end()]
    )
    return bool(indirect or "?" in asked[0] or re.match(r"[^.]*(?:\?|\Z)", rest))


def _masked(text: str) -> str:
    """A quoted title is one word, whatever it says."""
    return re.sub(r'"[^"]*"', lambda quoted: "X" * len(quoted[0]), text)


def _compared(asked: re.Match[str]) -> tuple[Span, Span] | None:
    """The two things of a yes-or-no comparison."""
    before, second = asked["before"], asked["second"]
    if _SYMMETRIC.search(_masked(asked[0])) or not (asked["order"] or _HAS_COMPARATIVE.search(before)):
        return None
    # "Is the shop open after lunch?" sets a time, and compares nothing.
    if asked["order"] in ("before", "after") and (not _EVENT.search(before) or _TIME.match(second)):
        return None
    if lead := re.match(rf"(?:(?:that|those) (of) |(?:it is |it does )?({_PLACE}) )", second):
        # "colder in Oslo than in Rome", "the area of Chad ... than that of Peru"
        first = _after(lead[1] or lead[2], before)
    elif before.startswith("there "):
        first = _after("(?:more|less|fewer)", before)
    else:
        first = _subject(asked)
    if first is None:
        return None
    offset = asked.start("before")
    return (offset + first[0], offset + first[1]), (
        asked.start("second") + (lead.end() if lead else 0),
        asked.end("second"),
    )


def _after(word: str, before: str) -> Span | None:
    """What follows the last `word`, up to the predicate if that comes later."""
    if not (found := re.match(rf".*\b{word} (?=\S)", before)):
        return None
    predicate = _PREDICATE.search(before, found.end())
    return found.end(), predicate.start() if predicate else len(before)


def _subject(asked: re.Match[str]) -> Span | None:
    """The words ahead of the predicate."""
    before, second, masked = asked["before"], asked["second"], _masked(asked["before"])
    opening = _ONE_NOUN.match(masked)
    predicate = _PREDICATE.search(masked, opening.end() if opening else 0)
    if not (predicate or asked["order"]) or re.search(rf"\b{_VERB} \w+ (?:more|less)\Z", masked):
        return None
    end = predicate.start() if predicate else len(before)
    if asked["do"] and not re.match(rf" {_VERB}\b", masked[end:]):
        # An unknown verb can be told only where it is the one word between subject and comparative.
        if not opening or len(masked[opening.end() : end].split()) != 1:
            return None
        end = opening.end()
    if second.endswith(("'s", "’s")) and (owner := re.match(r".*['’]s(?= [a-z])", before[:end])):
        return 0, owner.end()  # "France's output ... than Spain's"
    if (measure := re.match(r"the [a-z ]+ of (?=[A-Z])", before)) and " of " not in second:
        return measure.end(), end  # "the area of Chad ... than Peru"
    return 0, end
