"""Options that a prompt names in passing: "reply APPROVE or DENY", "oatmeal or pancakes?"."""

import re
from collections.abc import Iterable

from saidwhy.detectors.core.answer import Offer, Option
from saidwhy.detectors.reading.syntax.words import folded, plain

_QUOTED = r"""["'`“‘*]{1,2}\w[\w /-]{0,40}+["'`”’*]{1,2}"""
_WORD = r"\w[\w-]{0,40}+"
_GLOSS = r"(?: \([^()\n]{1,80}+\)| (?:if|when|for) [^,.;\n]{1,80}?(?=,| or ))?"
_ITEM = rf"(?:{_QUOTED}|{_WORD}(?: (?!or\b|and\b){_WORD}){{0,2}}?){_GLOSS}"
_SEPARATOR = r"(?:,? or |, and |, ?| ?[|/] ?)"
_LABEL_SET = re.compile(
    r"(?:\b(?:reply|respond|answer|output|return|say|with|as|into|either|one of|between|from|is|be|only|word"
    r"|it|exactly|whether to|decide|choose|pick)\b:?|:|(?=\())"
    r"\s{0,3}[\[({<]?(?!(?:with|only|either|exactly|one of|just|whether|to|and|as|into)\b)"
    rf"(?P<items>{_ITEM}(?:{_SEPARATOR}{_ITEM}){{1,30}})"
    r"""(?=(?<!"):|[.,;?)\]}>"\n]| [(–—-]|\s*+\Z"""
    r"| (?:and|then|only|based|followed|with|on|in|for|to|th\w+|if|when|otherwise|each|every|an?|it)\b)",
    re.I,
)
_IN_BRACKETS = re.compile(rf"(?<=\w )\((?P<items>{_WORD}(?:{_SEPARATOR}{_WORD}){{1,30}})\)")
"""A field's own labels, inside a list of fields: "with a team (sales or legal), a reason and..."."""
_ASKS_FOR_A_LABEL = re.compile(
    r"\b(?:reply|respond|answer|output|return|say|classif|categor|label|rate|mark|decid|decision|verdict"
    r"|choose|pick|one of|assign|triage|route|grade|priorit|severity|sentiment|status|options|intent)",
    re.I,
)
_REPEATED_LABEL = re.compile(r"\b((\w{2,20}+): [\w -]{1,40}? or )\2: ")
_ASIDE = re.compile(r" \([^()]*+\)| (?:if|when|for) [^,]*?(?=,| or |$)")


def label_sets(text: str) -> list[Offer]:
    """The labels that instructions allow, the last set first."""
    offers = []
    text = _REPEATED_LABEL.sub(r"\1", text)
    for found in sorted([*_IN_BRACKETS.finditer(text), *_LABEL_SET.finditer(text)], key=re.Match.start):
        lead_in = re.split(r"[.!?]\s", text[max(0, found.start() - 100) : found.start("items")])[-1]
        if "|" in found["items"] or _ASKS_FOR_A_LABEL.search(lead_in):
            offers.append(_offer(re.split(_SEPARATOR, _ASIDE.sub("", found["items"]))))
    return [offer for offer in reversed(offers) if offer]


def either_or(question: str) -> Offer:
    """Alternatives that punctuation sets apart from the rest of the question."""
    clause = re.split(r"[:;—]|\s[-–]\s", question.rstrip("?？ "))[-1]
    items = re.split(r",? or |, ", clause)
    short = [item for item in items if len(item.split()) <= 4]
    return _offer(short) if " or " in clause and short in (items, items[1:]) else ()


def _offer(items: Iterable[str]) -> Offer:
    texts = [re.sub(r"^(?:an?|the) ", "", plain(item)) for item in items]
    if len({folded(text) or text for text in texts}) < max(len(texts), 2) or {"", "not"} & set(texts):
        return ()
    return tuple(map(Option, texts))
