"""Options that a prompt names in passing: "reply APPROVE or DENY", "oatmeal or pancakes?"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from saidwhy.detectors.core.answer import Offer, Option
from saidwhy.detectors.reading.syntax.words import folded, is_short, plain

_OR = "or|oder|ou|o|oppure|или"
_SEPARATOR = rf"(?:,? (?:{_OR}) |, and |, ?| ?[|/、] ?| ?(?:或者?|または) ?)"
_QUOTED = r"""(?:["'`“‘„«「]|\*\*)\w[\w ()/-]{0,40}+(?:["'`”’“»」]|\*\*)"""
_WORD = r"\w[\w-]{0,40}+"
_CAPITALS = r"[A-ZÀ-Ý][A-ZÀ-Ý_-]{0,40}+\b"
_ASIDE = re.compile(rf" \([^()\n]{{2,80}}+\)| (?:if|when|for) [^,.;\n]{{1,80}}?(?=,| (?:{_OR}) |$)")


def _series(item: str) -> str:
    return rf"(?P<items>{item}(?:(?:{_ASIDE.pattern})?{_SEPARATOR}{item}){{1,60}})"


_MARKED = (re.compile(r"(?<![A-Za-z\d])" + _series(_QUOTED)), re.compile(r"(?<![\w-])" + _series(_CAPITALS)))
"""Quotes and capitals show a label in any language."""
_PLAIN = re.compile(
    r"""(?:\b(?:reply|respond|answer|output|return|say|with|as|into|either|one of|from|is|be|only|word|it"""
    r"""|exactly|whether to|decide|choose|pick)\b:?|[:：]|(?=[(<\[]))\s{0,3}"?[\[({<]?"""
    r"(?!(?:with|only|either|exactly|one of|just|whether|to|and|as|into)\b)"
    + _series(rf"{_WORD}(?: (?!(?:{_OR}|and|if|when)\b){_WORD}){{0,2}}?")
    + r"""(?=(?<!"):|[.,;?)\]}>"\n。]| [(–—-]|\s*+\Z"""
    r"| (?:and|then|only|based|followed|with|on|in|for|to|th\w+|if|when|otherwise|each|every|an?|it)\b)",
    re.I,
)
_ASKS_FOR_A_LABEL = re.compile(
    r"\b(?:reply|respond|answer|output|return|say|classif|categor|label|rate|mark|decid|decision|verdict"
    r"|choose|pick|one of|assign|triage|route|grade|priorit|severity|sentiment|status|options|intent)",
    re.I,
)
_ONE_COMMA = re.compile(rf"(?:(?!\b(?:{_OR}|and)\b)[\w -])++, (?:(?!\b(?:{_OR}|and)\b)[\w -])++")
_OPENS_A_STRING = re.compile(r'":\s?"[\[<]?\Z')
_LABELLED = re.compile(r"(?<!\w)(\w{2,20}+): (\w[\w-]{0,30}+(?: \w++(?=['\"`”]))?)(?: \(([^()\n]{1,60})\))?")
_BETWEEN_LABELLED = re.compile(rf"[^\n]{{0,80}}?(?:\b(?:{_OR}|and)|[,/|])\W{{1,3}}(?:\w+ )?\Z")
_LETTERED_NAME = re.compile(r"\b([^\W\d_]{3,20}+) \(?([A-E]|[a-e](?=\)))\b(\)?(?:[:\]>]|['’]s|\**+$))?", re.M)
_NAME = r"-?\d{1,20}(?:\.\d{1,20})?|[A-Z][\w-]*+(?: [A-Z][\w-]*+){0,3}|(?:not )?\w[\w-]*+"
_EITHER_OR = re.compile(rf"(?<![\w.-])((?:(?:{_NAME}), )*?(?:{_NAME})),? (?:{_OR}) (?:an? |the )?({_NAME})")


def label_sets(text: str) -> list[Offer]:
    """The labels that instructions allow, the last set first."""
    found = [one for pattern in _MARKED for one in pattern.finditer(text)]
    for one in _PLAIN.finditer(text):
        lead_in = re.split(r"[.!?]\s", text[max(0, one.start() - 100) : one.start("items")])[-1]
        fills_a_string = _OPENS_A_STRING.search(lead_in) and text.startswith(('"', "]", ">", " ("), one.end())
        if _ONE_COMMA.fullmatch(one["items"]) and lead_in.rstrip()[-1:].isalpha():
            continue  # As in "it should be approved, thanks".
        found += [one] * bool("|" in one["items"] or fills_a_string or _ASKS_FOR_A_LABEL.search(lead_in))
    series = [
        (one.start("items"), _offer(re.split(_SEPARATOR, _ASIDE.sub("", one["items"])))) for one in found
    ]
    series.sort(key=lambda one: (-one[0], -len(one[1])))
    return [*_under_one_label(text), *(offer for _, offer in series if offer)]


def _under_one_label(text: str) -> Iterator[Offer]:
    """As in "GRADE: C (correct) or GRADE: I (incorrect)"."""
    runs: list[list[re.Match[str]]] = []
    for found in _LABELLED.finditer(text):
        last = runs[-1][-1] if runs else None
        if last and last[1] == found[1] and _BETWEEN_LABELLED.match(text[last.end() : found.start()]):
            runs[-1].append(found)
        else:
            runs.append([found])
    for run in runs:
        if _offer(one[2] for one in run):
            yield tuple(
                Option(one[3], one[2]) if one[3] and len(one[2]) == 1 else Option(one[2]) for one in run
            )


def lettered_names(text: str) -> Offer:
    """Things that a prompt heads "Response A:" and "Response B:"."""
    names: dict[str, dict[str, Option]] = defaultdict(dict)
    for noun, letter, heads in _LETTERED_NAME.findall(text):
        if heads and noun.lower() not in ("option", "choice", "and"):
            name = f"{noun} {letter}" if letter.isupper() else f"{noun} ({letter})"
            names[noun.lower()].setdefault(letter.upper(), Option(name, letter.upper()))
    found = next((one for one in names.values() if {"A", "B"} <= one.keys()), {})
    return tuple(found[letter] for letter in sorted(found))


def either_or(question: str) -> Offer:
    """The alternatives that punctuation sets apart, or else a name on either side of "or"."""
    question = question[-300:].rstrip("?？ ")
    before, *items = re.split(rf",? (?:{_OR}) |, |: |—| [-–] ", question)
    apart = re.search(r"(?:, |: |—| [-–] ).* or ", question) and all(is_short(item, 4) for item in items)
    if apart and re.search(r"\bwh(?:ich|o|at)", before, re.I):
        return _offer(items)
    found = _EITHER_OR.search(question, question.find(" "))
    return _offer([*found[1].split(", "), found[2]]) if found else ()


def _offer(items: Iterable[str]) -> Offer:
    texts = [re.sub(r"^(?:an?|the) ", "", plain(item)) for item in items]
    if len({folded(text) or text for text in texts}) < max(len(texts), 2) or {"", "not"} & set(texts):
        return ()
    return tuple(map(Option, texts))
