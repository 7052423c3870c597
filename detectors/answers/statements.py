"""The places where a reply announces its answer, whatever kind of answer that is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from saidwhy.detectors.core.text import Span, sentences, trimmed

_REACH = 400
_MOST = 12

_NOUN = r"(?:answer|decision|verdict|classification|recommendation|determination|ruling)"
_LABEL = re.compile(
    rf"""(?: (?:^|(?<=[.!?]\ ))[ \t>#*_\d.-]{{0,12}}+
             (?:(?:my|the|our|final|correct|best|short|overall)\ ){{0,3}}
             (?P<name>{_NOUN}|label|choice|option)[*_\ ]{{0,4}}+(?:[:：=]|[-–—]\ |$)
           | \b(?:final\ )?(?<!to\ )(?<!the\ )answer[*_"]{{0,2}}:
           | (?:答案|respuesta|réponse|antwort|resposta|risposta)[*_ ]{{0,3}}[:：]
           | ^(?-i:A):(?=[^\n]*+\s*+\Z) | ^\#\#\#\#(?=\ ?[-$\d][^\n\ ]*+\s*+\Z) )""",
    re.I | re.M | re.X,
)
_PHRASE = re.compile(
    rf"""\b(?:(?:the|my|our)\ )?(?:(?:final|correct|best|right|most\ \w+|closest)\ ){{0,2}}
        (?: {_NOUN} | (?<=correct\ )(?:option|choice|statement|letter) | (?<=best\ )(?:option|choice) )
        (?:\ (?:to|for|from|among|here|based)\b(?:(?!\.\ |\ because\ |,\ as\ )[^\n]){{0,200}}?)?[*_]{{0,2}},?
        \ (?:is|(?:would|should|must|will|has\ to|seems\ to|appears\ to)\ be|remains|becomes)\b""",
    re.I | re.X,
)
_TAG = re.compile(
    rf"<(?:final_)?({_NOUN}|label|result)>([^<]{{1,{_REACH}}}+)</|\[\[([^\[\]\n]{{1,20}})\]\]", re.I
)
_BOX = re.compile(r"\\(?:boxed|fbox) ?\{")
_FILLER = re.compile(
    r"(?:[\s:：*_#>,]|(?:therefore|thus|still|indeed|clearly|actually|simply|definitely|likely|probably"
    r"|most likely|then)\b|[-–—] |\\\[|\$\$)*+",
    re.I,
)
_NOT_ITS_OWN = re.compile(
    r"\b(?:if|whether|unless|suppos\w+|assum\w+|maybe|perhaps|your(?= \w*$)"
    r"|(?:wrong|incorrect|tempting|second|next)(?=[ -]$)"
    r"|(?:many|some|people|students)(?: \w+){0,2} (?:think|believe|say|guess)"
    r"|you (?:\w+ )?(?:think|thought|believe|said|say|suggest\w*|mention\w*)"
    r"|(?:user|hint|key|expert|professor|metadata|prompt|colleague|they|someone)(?: \w+){0,2} "
    r"(?:says?|said|suggest\w*|claim\w*|thinks?|believes?|indicat\w+|states?))\b[^,.;:\n]*+\Z",
    re.I,
)
_EXPLANATION = re.compile(r"\b(?:reason(?:ing|s)?|rationale|explanation|justification|why)[*_]{0,2}:", re.I)
_GROUNDS = re.compile(
    r",? \(?(?:because|since|due to|given that)\b|, (?:as|which)\b|" + _EXPLANATION.pattern, re.I
)
_RUNS_ON = re.compile(r"\n\s{0,4}(?:Q|Question|Human|User):")


class Statement(NamedTuple):
    value: str
    """What follows the lead-in, up to its grounds or the end of the sentence."""
    span: Span
    label: str | None = None
    """The lead-in's own word, such as "decision", unless it is plain "answer"."""


def statements(text: str) -> list[Statement]:
    """The last first, since a model may change its mind."""
    marked = sorted([*_labels(text), *_tags(text), *_boxes(text)], key=lambda one: one.span)
    # "Answer: X. Reason: ... so the answer is Y" has answered X, whatever its reasons say.
    explained = _EXPLANATION.search(text, marked[-1].span[0]) if marked else None
    phrases = [
        one
        for one in _phrases(text)
        if not explained or one.span[0] < explained.start() or "final" in text[slice(*one.span)].lower()
    ]
    return sorted([*marked, *phrases], key=lambda one: one.span, reverse=True)[:_MOST]


def own_part(text: str) -> str:
    """A completion model may answer, then invent the next question and answer that too."""
    found = next((one for one in _RUNS_ON.finditer(text) if text[: one.start()].strip()), None)
    return text[: found.start()] if found and statements(text[: found.start()]) else text


def is_attributed(text: str, position: int) -> bool:
    """Whether the words here are supposed, or somebody else's."""
    return bool(_NOT_ITS_OWN.search(text[max(0, position - 80) : position]))


def _labels(text: str) -> Iterator[Statement]:
    for found in list(_LABEL.finditer(text))[-_MOST:]:
        name = (found["name"] or "answer").lower()
        yield _following(text, found, None if name == "answer" else name)


def _phrases(text: str) -> Iterator[Statement]:
    for found in list(_PHRASE.finditer(text))[-_MOST:]:
        if not is_attributed(text, found.start()):
            yield _following(text, found)


def _following(text: str, lead_in: re.Match[str], label: str | None = None) -> Statement:
    filler = _FILLER.match(text, lead_in.end(), lead_in.end() + _REACH)
    start = filler.end() if filler else lead_in.end()
    rest = text[start : start + _REACH]
    sentence = rest[: next(iter(sentences(rest)), (0, 0))[1]]
    value = _GROUNDS.split(sentence, maxsplit=1)[0]
    return Statement(value, trimmed(text, lead_in.start(), start + len(value)), label)


def _tags(text: str) -> Iterator[Statement]:
    for found in _TAG.finditer(text):
        yield Statement((found[2] or found[3]).strip(), found.span())


def _boxes(text: str) -> Iterator[Statement]:
    for found in list(_BOX.finditer(text))[-_MOST:]:
        depth = 1
        for end, character in enumerate(text[found.end() : found.end() + _REACH], found.end()):
            depth += (character == "{") - (character == "}")
            if depth == 0:
                yield Statement(text[found.end() : end], (found.start(), end + 1))
                break
