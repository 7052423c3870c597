"""What a conversation asks.

This file finds the sentence that asks. `wants` says what sort of answer it is after, and the options on offer
come from a list (`listed`) or from the prompt's own sentences (`alternatives`).
"""

import re
from dataclasses import dataclass, replace

from saidwhy.detectors.answers.question.alternatives import either_or, label_sets, lettered_names
from saidwhy.detectors.answers.question.listed import Listing, last_listing
from saidwhy.detectors.answers.question.wants import Wants, is_about_the_answer, is_question, wanted_by
from saidwhy.detectors.answers.words import as_typed, stems
from saidwhy.detectors.core.answer import Offer, Option
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.text import Span, sentences

_EDGE = 6_000
"""A long turn is a document with its question at one end. This many characters are read from each."""
_FOLLOW_UPS = 8

_ASKS_YES_NO = re.compile(r"\byes\W{1,4}(?:or\W{1,3})?no\b|\btrue\W{1,4}(?:or\W{1,3})?false\b", re.I)
_REWORDS = re.compile(
    r"(?:^|[.:] |\byou |\bto )(?:translate|summari[sz]e|rewrite|paraphrase|proofread)\b", re.I
)
_CHOOSES = re.compile(r"\b(?:which|whether|between|identify|choose|pick|decide)\b", re.I)
_CASUAL_MARK = re.compile(r"\W*+(?:a\b|A:)")
_HEADING = re.compile(r"\W*+(?:\w+ )?(?:options|choices)\W*+", re.I)
_NEXT_EXAMPLE = re.compile(r"^(?:A|Answer):[^\n]*+\n(?=\s{0,4}(?:Q|Question)\b)|^###\ *+\n", re.M)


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

    @property
    def offers(self) -> tuple[Offer, ...]:
        return (self.options, *self.other_offers)

    def among(self, option: Option) -> "Question":
        """The same question, as a choice among the options that were offered with this one."""
        return replace(self, options=next((offer for offer in self.offers if option in offer), ()))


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
    asks = is_question(question.text) or question.wants != "unknown"
    return not asks or is_about_the_answer(question.text)


def _ends(text: str) -> str:
    return as_typed(text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}")


def _parse(turn: int, content: str) -> Question:
    question = _parse_from(turn, content, max(0, len(content) - _EDGE), len(content))
    if question.wants == "unknown" and len(content) > _EDGE:
        return _parse_from(turn, content, 0, _EDGE)
    return question


def _parse_from(turn: int, content: str, start: int, end: int) -> Question:
    examples = (found.end() for found in _NEXT_EXAMPLE.finditer(content, start, end))
    start = max((at for at in examples if "?" in content[at:end] or "Q:" in content[at:end]), default=start)
    text = as_typed(content[start:end])
    spans = sentences(text) or [(0, 0)]
    if (listing := last_listing(text)) and _is_background(listing, text, spans):
        listing = None
    first, last = _asking_sentence(text, spans, listing)
    asked = text[first:last]
    wants = wanted_by(asked)
    chooses = wants != "writing" and (is_question(asked) or _CHOOSES.search(asked))
    inline = _alternatives(asked, text) if chooses else ()
    offers = [offer for offer in (listing.options if listing else (), inline, *label_sets(text)) if offer]
    if listing and (wants != "writing" or "A" in text[listing.span[0] :][:10]):
        wants = "option"
    elif wants != "writing" and _ASKS_YES_NO.search(text):
        wants = "yes_no"
    question = Question(turn, (start + first, start + last), asked, wants, context=text)
    return _offering(question, offers)


def _alternatives(asked: str, text: str) -> Offer:
    named = lettered_names(text) if "which" in asked.lower() else ()
    return lettered_names(asked) or either_or(asked[-300:]) or named


def _is_background(listing: Listing, text: str, spans: list[Span]) -> bool:
    """Steps taken or lines of a dialogue, when the only question follows them and is not a choice."""
    asked = [span for span in spans if is_question(text[slice(*span)])]
    if not asked or asked[0][0] < listing.span[1] or not _CASUAL_MARK.match(text, listing.span[0]):
        return False
    sentence = text[slice(*asked[0])]
    return wanted_by(sentence) in ("yes_no", "number") and not is_about_the_answer(sentence)


def _asking_sentence(text: str, spans: list[Span], listing: Listing | None) -> Span:
    said = {span: text[slice(*span)] for span in spans}
    if listing:
        before = [span for span in spans if span[0] < listing.span[0] and not _HEADING.fullmatch(said[span])]
        return ([span for span in before[-3:] if is_question(said[span])] or before or spans)[-1]
    if wanted_by(said[spans[0]]) == "writing" and wanted_by(said[spans[-1]]) != "number":
        return spans[0]
    asked = [span for span in spans if is_question(said[span])]
    own = [span for span in asked if not is_about_the_answer(said[span])]
    orders = [span for span in spans if wanted_by(said[span]) in ("writing", "number")]
    return (own or asked or orders or spans)[-1]


def _with_instructions(question: Question, system: str, opening: str) -> Question:
    """Labels may be set once, in the system prompt or the first turn, for every later question."""
    listing = last_listing(system)
    offers = [*question.offers, *label_sets(system), listing.options if listing else ()]
    if opening != question.context:
        offers += label_sets(opening)
    if question.wants in ("unknown", "fact") and _ASKS_YES_NO.search(system):
        question = replace(question, wants="yes_no")
    elif not any(offers) and _REWORDS.search(system[:200]):
        question = replace(question, wants="writing")
    return _offering(question, offers)


def _offering(question: Question, offers: list[Offer]) -> Question:
    def is_yes_no(offer: Offer) -> bool:
        return {stems(option.text) for option in offer} == {("yes",), ("no",)} and not offer[0].label

    wants = "yes_no" if offers and is_yes_no(offers[0]) else question.wants
    first, *others = [offer for offer in dict.fromkeys(offers) if offer and not is_yes_no(offer)] or [()]
    return replace(question, wants=wants, options=first, other_offers=tuple(others))
