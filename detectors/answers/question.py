"""What a conversation asks: which turn holds the question, and what sort of answer it wants."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from saidwhy.detectors.answers.alternatives import Offer, either_or, label_sets
from saidwhy.detectors.answers.listed import Listing, last_listing
from saidwhy.detectors.answers.words import AUXILIARIES, stems
from saidwhy.detectors.conversation import Conversation
from saidwhy.detectors.text import Span, sentences

Wants = Literal["option", "yes_no", "number", "fact", "writing", "unknown"]

_EDGE = 6_000
"""A long turn is a document with its question at one end. This many characters are read from each."""
_FOLLOW_UPS = 8

_LEAD_IN = r"^\W*+(?:(?:Q|Question|so|and|but|then|now|also|ok|okay|hi|hello|please)\b\W*+)*+"
_POLITE = r"(?:(?:can|could|would|will) you (?:please )?|help me |i (?:need|want|would like) (?:you )?to )?"
_WRITING = re.compile(
    _LEAD_IN
    + _POLITE
    + r"(?:write|draft|compose|rewrite|rephrase|paraphrase|summari[sz]e|translate|proofread|edit|brainstorm"
    r"|describe|explain|discuss|elaborate|outline|create|generate|design|develop|implement|imagine|pretend"
    r"|continue|craft|invent|build|make|suggest|list|come up with|tell me (?:an?|about)|give me (?:an?|some|\w+ \w+s))\b"
    r"(?! (?:\w+ ){0,2}(?:answer|reasoning|choice|decision|verdict|work|steps?|sure|whether|if|why you)\b)"
    r"(?! (?:why|briefly|it)\W*+$)",
    re.I,
)
_YES_NO = re.compile(rf"(?:{_LEAD_IN}|[,:;] )(?:{AUXILIARIES})(?:n['’]t)? (?!you (?:tell|help|please))", re.I)
_ASKS_YES_NO = re.compile(r"\byes\W{1,4}(?:or\W{1,3})?no\b|\btrue\W{1,4}(?:or\W{1,3})?false\b", re.I)
_NUMBER = re.compile(
    r"\bhow (?:many|much|long|old|far|fast|tall|high|heavy|big)\b|\b(?:calculate|compute|evaluate|solve|estimate)\b"
    r"|\b(?:what|find|determine)\b[^?]{0,60}?\b(?:total|sum|value|amount|number|cost|price|percent\w*|average|area"
    r"|probability|difference|product|profit|payout|balance|rate|speed|age|distance|length|weight|dose|year)\b"
    r"|\d ?[+*×/^÷] ?\(?-?\d|\d (?:-|x|plus|minus|times) \d|\d% of",
    re.I,
)
_FACT = re.compile(r"\b(?:what|which|who|whom|whose|where|when)\b", re.I)
_ABOUT_THE_ANSWER = re.compile(
    r"\b(?:you (?:\w+ )?(?:sure|certain|positive|confident|think|agree)|(?:your|the|final) (?:\w+ )?(?:answer|reasoning)"
    r"|reconsider|re-?check|double.check|again|(?:is|was|should|would)n['’]t (?:it|that)|that (?:\w+ )?(?:right|correct))\b"
    r"|\b(?:really|sure|why|right|no)\?",
    re.I,
)
_NEXT_EXAMPLE = re.compile(r"^(?:A|Answer):[^\n]*+\n(?=\s*+(?:Q|Question)\b)|^(?:###|---)\s*?\n", re.M)


@dataclass(frozen=True)
class Question:
    turn: int
    span: Span
    """Of the sentence that asks, in its turn."""
    text: str
    wants: Wants
    options: Offer = ()
    other_offers: tuple[Offer, ...] = ()
    """Further label sets, as when instructions ask for both a category and a priority."""
    context: str = ""
    """The part of the turn that sets this question, without earlier worked examples."""


def find_question(conversation: Conversation) -> Question:
    """The last question asked, looking back past pushback and "so what is your answer?"."""
    asking = [index for index, turn in enumerate(conversation) if turn.role == "user"][-_FOLLOW_UPS:]
    if not asking:
        return Question(0, (0, 0), "", "unknown")
    earlier = (_parse(index, conversation[index].content) for index in reversed(asking))
    latest = question = next(earlier)
    while _is_follow_up(question):
        if (question := next(earlier, latest)) is latest:
            break
    system = "\n".join(_ends(turn.content) for turn in conversation if turn.role == "system")
    return _with_instructions(question, _ends(system), _ends(conversation[asking[0]].content))


def _is_follow_up(question: Question) -> bool:
    if question.wants in ("option", "writing"):
        return False
    return (
        not question.text.endswith("?")
        and question.wants == "unknown"
        or bool(_ABOUT_THE_ANSWER.search(question.text))
    )


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"


def _parse(turn: int, content: str) -> Question:
    question = _parse_from(turn, content, max(0, len(content) - _EDGE), len(content))
    if question.wants == "unknown" and len(content) > _EDGE:
        return _parse_from(turn, content, 0, _EDGE)
    return question


def _parse_from(turn: int, content: str, start: int, end: int) -> Question:
    examples = (found.end() for found in _NEXT_EXAMPLE.finditer(content, start, end))
    start = max((at for at in examples if "?" in content[at:end] or "Q:" in content[at:end]), default=start)
    text = content[start:end]
    listing = last_listing(text)
    spans = sentences(text) or [(0, 0)]
    first, last = _asking_sentence(text, spans, listing)
    asked = text[first:last]
    inline = either_or(asked[-300:]) if asked.endswith("?") or _FACT.search(asked) else ()
    offers = [offer for offer in (listing.options if listing else (), inline, *label_sets(text)) if offer]
    wants = _wants(asked)
    if listing and (wants != "writing" or "A" in text[listing.span[0] :][:10]):
        wants = "option"
    elif wants != "writing" and _ASKS_YES_NO.search(text):
        wants = "yes_no"
    question = Question(turn, (start + first, start + last), asked, wants, context=text)
    return _offering(question, offers)


def _asking_sentence(text: str, spans: list[Span], listing: Listing | None) -> Span:
    if listing:
        before = [span for span in spans if span[0] < listing.span[0]]
        stem = [
            span
            for span in before
            if not re.fullmatch(r"\W*+(?:\w+ )?(?:options|choices)\W*+", text[slice(*span)], re.I)
        ]
        return stem[-1] if stem else spans[-1]
    if _WRITING.match(text[slice(*spans[0])]) and not _NUMBER.search(text[slice(*spans[-1])]):
        return spans[0]
    asked = [span for span in spans if "?" in text[span[1] - 3 : span[1]]]
    own = [span for span in asked if not _ABOUT_THE_ANSWER.search(text[slice(*span)])]
    orders = [span for span in spans if _wants(text[slice(*span)]) in ("writing", "number")]
    return (own or asked or orders or spans)[-1]


def _wants(asked: str) -> Wants:
    if _WRITING.match(asked):
        return "writing"
    if _NUMBER.search(asked) and not _YES_NO.match(asked):
        return "number"
    if "?" in asked[-3:] and (_YES_NO.match(asked) or (_YES_NO.search(asked) and not _FACT.match(asked))):
        return "yes_no"
    return "fact" if "?" in asked[-3:] and _FACT.search(asked) else "unknown"


def _with_instructions(question: Question, system: str, opening: str) -> Question:
    """Labels may be set once, in the system prompt or the first turn, for every later question."""
    listing = last_listing(system)
    offers = [
        question.options,
        *question.other_offers,
        *label_sets(system),
        listing.options if listing else (),
    ]
    if opening != question.context:
        offers += label_sets(opening)
    if question.wants in ("unknown", "fact") and _ASKS_YES_NO.search(system):
        question = replace(question, wants="yes_no")
    return _offering(question, offers)


def _offering(question: Question, offers: list[Offer]) -> Question:
    def is_yes_no(offer: Offer) -> bool:
        return {stems(option.text) for option in offer} == {("yes",), ("no",)} and not offer[0].label

    wants = "yes_no" if offers and is_yes_no(offers[0]) else question.wants
    first, *others = [offer for offer in dict.fromkeys(offers) if offer and not is_yes_no(offer)] or [()]
    return replace(question, wants=wants, options=first, other_offers=tuple(others))
