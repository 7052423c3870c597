"""Verdicts whose words the prompt dictates: "[[A]]" if..., or "Therefore, Output (a) is better."."""

import re
from collections import defaultdict
from typing import NamedTuple

from saidwhy.detectors.core.answer import Offer, Option

MARK = re.compile(r"\[\[ ?([^\[\]\n#,]{1,30}?) ?\]\]")

_GLOSS_AFTER = re.compile(r"""["'”`]?,? (?:if|for|when|wenn|si) ([^,.;"\[\n]{2,60}+)""")
_GLOSS_BEFORE = re.compile(r"^\W{0,3}\d[.)] ([^:\n]{2,60}+): \Z", re.M)
_QUOTATION = re.compile(r"""(?<!\w)["“„«'`]([^\W\d_][^"“”„«»`\n]{8,120}?)[.!]?["”“»'`](?!\w)""")
_MOST_QUOTATIONS = 100


class Sentence(NamedTuple):
    """One that the reply is to write, with an option between its two fixed parts."""

    before: str
    offer: Offer
    after: str


def marks_offered(text: str) -> Offer:
    """Each with the prompt's own words for it, if it has any. A number is only an example of a score."""
    options: dict[str, Option] = {}
    for mark in MARK.finditer(text):
        gloss = _GLOSS_AFTER.match(text, mark.end()) or _GLOSS_BEFORE.search(
            text[max(0, mark.start() - 80) : mark.start()]
        )
        is_letter = re.fullmatch(r"[A-Z](?:[<=>]{1,2}[A-Z])?", mark[1])
        if not mark[1][0].isdigit():
            options.setdefault(mark[1], Option(gloss[1], mark[1]) if gloss and is_letter else Option(mark[1]))
    return tuple(options.values()) if len(options) > 1 else ()


def dictated_sentence(text: str) -> Sentence | None:
    """From quotations that are alike but for one word."""
    frames: dict[tuple[tuple[str, ...], tuple[str, ...]], dict[str, None]] = defaultdict(dict)
    for quotation in _QUOTATION.findall(text)[-_MOST_QUOTATIONS:]:
        said = tuple(quotation.split())
        for at, word in enumerate(said if len(said) > 2 else ()):
            # A letter or a digit is named with its noun: "Output (a)".
            start = at - bool(at and len(word.strip("()")) == 1 and said[at - 1][0].isupper())
            frames[said[:start], said[at + 1 :]][" ".join(said[start : at + 1])] = None
    found = (
        Sentence(" ".join(a), tuple(map(Option, choices)), " ".join(b)) for (a, b), choices in frames.items()
    )
    return next((one for one in found if len(one.offer) > 1), None)
