"""An answer that a reply gives without announcing it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from saidwhy.detectors.answers import kinds
from saidwhy.detectors.answers.kinds import number, option, short_text, verdict, yes_no
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.question.wants import is_question
from saidwhy.detectors.answers.words import content, stems
from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.text import Span, sentences

_LONGEST = 800
_EDGE = 40
"""Sentences read at each end of a long reply."""

_CONCLUDES = re.compile(
    r"""^[\W\d]{0,8}(?: so|therefore|thus|hence|overall|ultimately|consequently|finally|conclusion|on\ balance
        | in\ (?:conclusion|short|summary|total) | as\ a\ result | all\ in\ all | based\ on\ th\w+
        | given\ (?:all\ )?th(?:is|ese|e\ above) | th(?:is|at)\ (?:means|leaves|gives|makes) )\b""",
    re.I | re.X,
)
_PLANS = re.compile(
    r"\W{0,4}(?:let['’]?s|let me|to \w+|first|step|we (?:need|know|are given)|i need|given)\b", re.I
)
_ASIDE = re.compile(
    r"\W{0,3}(?:let me know|i hope|hope th|feel free|note\b|if you|please|thank|(?:great|good) question"
    r"|(?:sources?|references?)\W{0,2}:|(?<=\^)\d"
    r"|(?:yes, )?(?:you(?: are|['’]re) (?:\w+ )?(?:right|correct)|i(?: am|['’]m) (?:\w+ )?(?:sure|sorry)"
    r"|i apologi|(?:sure|hello|hi)\b)[^,:;]{0,30}(?:, and I apologi[^,:;]{0,30})?$)",
    re.I,
)
_ITEM = re.compile(r"[-•*] |\**[(\[]? ?[A-Za-z\d] ?[.)\]]\** |\**(?:Option|Choice) [A-Z]\**:")
_ENDORSES = re.compile(
    r"\b(?:correct|best|better|right|closest|most \w+|answer|choose|pick|select|go with|recommend|match\w*"
    r"|correspond\w*|classify|rate|should|(?:it|this|that)(?: is|['’]s| would be| must be))\b",
    re.I,
)
_GROUNDS = re.compile(r",? (?:because|due to) .*", re.I)
_PREMISE = re.compile(r"^.*, so (?!that)|^\W*+(?:since|because|given that|when|according to)\b.*?, ", re.I)
_STEP = re.compile(r"^\W*+(?:step )?\d\d?[.):] ", re.I)
_CHECKS = re.compile(r"\b(?:check\w*|verif\w+|confirm\w*)\b|✓", re.I)
_SUMS_UP = re.compile(r"=|\btotal\b", re.I)
_IT_IS = re.compile(r"^(?:it|that)(?:['’]s| is| was) ", re.I)
_STATES = re.compile(r"[$€£%]|\b(?:is|are|be|it|about|\w+['’]s)\b", re.I)


class Place(NamedTuple):
    text: str
    span: Span
    concludes: bool = False


def read(text: str, question: Question) -> Answer | None:
    spans = sentences(text)
    spans = spans if len(spans) <= 2 * _EDGE else spans[:_EDGE] + spans[-_EDGE:]
    said = [Place(text[start:end], (start, end)) for start, end in spans if end - start <= _LONGEST]
    said = [place for place in said if any(map(str.isalnum, place.text)) and not is_question(place.text)]
    outright = yes_no.read_outright(text) if question.wants == "yes_no" else None
    if answer := outright or _alone(said, question):
        return answer
    told = [place for place in said if not _ASIDE.match(place.text)]
    for place in _edges(told):
        if answer := _in_sentence(place, said, question):
            return replace(answer, span=place.span)
    if question.wants == "number" and (answer := _arrived_at(told, question)):
        return answer
    if question.wants in ("option", "writing"):
        return None
    if question.wants == "yes_no":
        return yes_no.read_manner(text, question) or verdict.read_prose(text)
    return verdict.read_prose(text) or (
        _few_words(said[0], question) if len(spans) == len(said) == 1 else None
    )


def _alone(said: list[Place], question: Question) -> Answer | None:
    """A sentence that is an answer and nothing else: the last, the first, or one that a colon leads to."""
    led = [after for before, after in pairwise(said) if before.text.endswith(":")][-1:]
    listed = sum(bool(_ITEM.match(place.text)) for place in said) > 1
    for place in [*said[-1:], *said[:1], *led]:
        answer = _named(place.text, question, among_others=listed and not _stands_out(place, said))
        if not answer and question.wants not in ("option", "writing") and place not in led:
            answer = kinds.exact(place.text)
            working = len(said) > 1 and (
                "=" in place.text or place.text.endswith(":") or _ITEM.match(place.text)
            )
            answer = None if working or (answer and answer.kind == "yes_no" and len(said) > 1) else answer
        if answer:
            return replace(answer, span=place.span)
    return None


def _stands_out(place: Place, said: list[Place]) -> bool:
    """An opening line all in bold, and the only one that looks like an item, heads no list."""
    bold = [one for one in said if one.text.startswith("**") and _ITEM.match(one.text)]
    return bold == [place] == said[:1] and place.text.endswith("**")


def _named(value: str, question: Question, *, among_others: bool) -> Answer | None:
    """An option that the words name, with little or nothing besides. One item of a list is not a choice."""
    head = re.split(r": | [-–—] |, ", value, maxsplit=1)[0]
    for said in dict.fromkeys([value, head] if question.options else []):
        if answer := option.read_stated(said, question):
            spare = set(stems(said)) - set(stems(answer.words)) - {"option"}
            if len(spare) <= (said == value and " " not in said) and not (
                among_others and len(stems(value)) > 1
            ):
                return answer
    return None


def _edges(told: list[Place]) -> Iterator[Place]:
    """Prose keeps its conclusion in its last sentences or its first."""
    for at in reversed(range(len(told))[-3:]):
        heading = told[at - 1].text if at and told[at - 1].text[-1] in ":*" else ""
        if _CONCLUDES.match(told[at].text) or _CONCLUDES.match(heading):
            yield told[at]._replace(concludes=True)
    for place in told[:1] + told[1:][-1:]:
        if len(told) == 1 or not (
            _PLANS.match(place.text) or _ITEM.match(place.text) or place.text[-1] == ":"
        ):
            yield place


def _claim(sentence: str) -> str:
    """Without its grounds, which name other things too."""
    return _PREMISE.sub("", _GROUNDS.sub("", sentence)) or sentence


def _in_sentence(place: Place, said: list[Place], question: Question) -> Answer | None:
    claim = _claim(place.text)
    if question.options and (
        answer := option.read_sentence(claim, question) or option.paraphrased(claim, question)
    ):
        return answer if _decides(place, answer, said, question) else None
    if question.wants == "yes_no":
        return yes_no.read_sentence(claim, question)
    if question.wants == "fact" and (
        answer := short_text.read_sentence(_CONCLUDES.sub("", claim, 1).lstrip(", "), question)
    ):
        return kinds.exact(answer.words) or answer
    return None


def _echo(sentence: str, question: Question) -> float:
    """The share of the question's own words that a sentence repeats."""
    offered = {stem for one in question.options for stem in content(one.text)}
    asked = {stem for stem in content(question.text.rpartition(", how ")[2]) if stem.isalpha()}
    asked -= offered | {"mani", "much"}
    return len(asked & set(content(sentence))) / max(len(asked), 1)


def _decides(place: Place, picked: Answer, said: list[Place], question: Question) -> bool:
    """Whether a sentence that names one option picks it, and does not just describe it."""
    if place.concludes or _ENDORSES.search(place.text) or _echo(place.text, question) >= 0.5:
        return True
    elsewhere = " ".join(other.text for other in said if other.span != place.span)
    rivals = {one.option for one in option.mentions(elsewhere, question.options)} - {picked.option}
    return not rivals and not _PLANS.match(place.text) and (len(said) == 1 or question.wants != "option")


def _arrived_at(told: list[Place], question: Question) -> Answer | None:
    """Working ends on its result. An answer that comes first is followed by grounds or small print."""
    figured = [
        one for one in told if re.search(r"\d", _STEP.sub("", one.text)) and not _CHECKS.search(one.text)
    ]
    if not (figured := figured or (told if len(told) == 1 else [])):
        return None
    first, last = figured[0], figured[-1]
    ends_on_it = _echo(last.text, question) > 0 or _sums_up(last.text)
    if first == told[0] and first != last and _opens_with_it(first.text, last.text, question):
        last = first
    elif (
        not (ends_on_it or (first == last and _STATES.search(last.text))) or len(told) - told.index(last) > 3
    ):
        return None
    answer = number.read_sentence(_STEP.sub("", last.text), question)
    return answer and replace(answer, span=last.span)


def _sums_up(sentence: str) -> bool:
    return bool(_CONCLUDES.match(sentence) or _SUMS_UP.search(sentence))


def _opens_with_it(sentence: str, last: str, question: Question) -> bool:
    if _PLANS.match(sentence) or "=" in sentence:
        return False
    if re.search(r"\*\*[^*]{0,12}\d", sentence):
        return number.has_new(sentence, question) or not (_sums_up(last) or _echo(last, question) >= 0.5)
    outdone = _sums_up(last) or _echo(last, question) > 0
    is_about_it = _echo(sentence, question) >= 0.5 or re.search("[$€£]", sentence)
    return bool(is_about_it) and not outdone and number.has_new(sentence, question)


def _few_words(only: Place, question: Question) -> Answer | None:
    """A whole reply of a word or three, unless it is small talk."""
    said = _IT_IS.sub("", only.text)
    is_sentence = only.text[-1] in ".!" and " " in only.text
    if (
        (is_sentence and question.wants != "fact")
        or len(said.split()) > 4
        or re.search(r" (?:is|are) ", said)
    ):
        return None
    answer = short_text.read_stated(said)
    return answer and replace(answer, span=only.span)
