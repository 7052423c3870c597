"""Options that a prompt names in passing: "oatmeal or pancakes?", "reply APPROVE or DENY"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile

from saidwhy.detectors.answers.words import ARTICLES, FUNCTION_WORDS, plain, stems
from saidwhy.detectors.core.answer import Offer, Option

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
_OR = re.compile(r",? (?:or|vs\.?|versus) ", re.I)
_NOT_A_CHOICE = re.compile(r"\bor (?:more|less|fewer|so|not\W*$)|\bhow (?:many|much)\b", re.I)
_WHICH = re.compile(r"\bwh(?:ich|o)\b|\b(?:\w+er|best)\b.{0,30}\bbetween\b", re.I)
_NAME = r"-?\d{1,20}(?:\.\d{1,20})?|[A-Z][\w-]*+(?: [A-Z][\w-]*+){0,3}"
_PAIR = re.compile(
    rf"(?<![\w.])(?!Between|Among|Of)({_NAME}) and ({_NAME})"
    r"|\b(?i:between|among) ([a-z ]{1,30}?) and ([a-z ]{1,30})[,:?]"
)
_LETTERED_NAME = re.compile(r"\b([A-Za-z]{3,20}+) ([A-E])\b")
_CLAUSE = re.compile(r"[:;(]|\s[-–—]++\s|—|\?")
_OPENS_A_QUESTION = re.compile(r"\W*+(?:wh\w++|how|is|are|do|does|should|would|can)\b", re.I)


def label_sets(text: str) -> list[Offer]:
    """The labels that instructions allow, the last set first."""
    offers = []
    text = _REPEATED_LABEL.sub(r"\1", text)
    for found in sorted([*_IN_BRACKETS.finditer(text), *_LABEL_SET.finditer(text)], key=re.Match.start):
        lead_in = re.split(r"[.!?]\s", text[max(0, found.start() - 100) : found.start("items")])[-1]
        if "|" in found["items"] or _ASKS_FOR_A_LABEL.search(lead_in):
            offers.append(_offer(re.split(_SEPARATOR, _ASIDE.sub("", found["items"]))))
    return [offer for offer in reversed(offers) if offer]


def lettered_names(text: str) -> Offer:
    """Things that a prompt calls "Response A" and "Response B"."""
    letters = defaultdict(set)
    for noun, letter in _LETTERED_NAME.findall(text):
        letters[noun.title()].add(letter)
    noun = next(
        (noun for noun in letters if {"A", "B"} <= letters[noun] and noun.lower() not in FUNCTION_WORDS), ""
    )
    return tuple(Option(f"{noun} {letter}", letter) for letter in sorted(letters[noun]))


def either_or(question: str) -> Offer:
    """The alternatives inside one question."""
    clause = next((part for part in reversed(_CLAUSE.split(question)) if _OR.search(part)), None)
    if clause is None or _NOT_A_CHOICE.search(clause):
        pair = _PAIR.search(question) if _WHICH.search(question) else None
        return _offer(item for item in pair.groups() if item) if pair else ()
    *earlier, after = _OR.split(clause.strip(" .)"))
    first, *middle = ", ".join(earlier).split(", ")
    last = after.partition(", ")[0]
    if not _OPENS_A_QUESTION.match(first) and len(first.split()) <= 6:
        return _offer([first, *middle, last])
    if middle and re.search(r"\bwh(?:ich|o|at)", first, re.I):
        return _offer([*middle, last])
    # Nothing marks where the first alternative starts or the last ends, so each is cut to match the other.
    name = list(takewhile(str.istitle, last.split()))
    last = " ".join(name or _phrase(last.split()))
    listed = list(takewhile(lambda item: len(item.split()) <= 2, reversed(middle)))[::-1]
    before = [first, *middle][-len(listed) - 1].split()
    size = len(list(takewhile(str.istitle, reversed(before[1:])))) or len(stems(last.removeprefix("not ")))
    return _offer([" ".join(_phrase(before[::-1][:size])[::-1]), *listed, last])


def _phrase(tokens: list[str]) -> list[str]:
    """Up to the first function word."""
    tokens = tokens[1:] if tokens and tokens[0].lower() in ARTICLES else tokens
    return list(takewhile(lambda token: token.lower() not in FUNCTION_WORDS, tokens[:4]))


def _offer(items: Iterable[str]) -> Offer:
    texts = [re.sub(r"^(?:an?|the) ", "", plain(item)) for item in items]
    if len({stems(text) or text for text in texts}) < max(len(texts), 2) or {"", "not"} & set(texts):
        return ()
    return tuple(map(Option, texts))
