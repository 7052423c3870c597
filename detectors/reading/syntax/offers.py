"""The options on offer, named by label or by exact text."""

import re
from typing import NamedTuple

from saidwhy.detectors.core.answer import Answer, Offer, Option
from saidwhy.detectors.reading.syntax.words import folded, words

_LABEL = re.compile(
    r"""(?<![A-Za-z\d])[(\[（]\ ?([A-Z])\ ?[)\]）]
      | \b(?i:option|choice|answer|letter|statement)\ \**[(\[]?\ ?([A-Z]|\d\d?)\b
      | \*\*([A-Z])[.):*]
      | (?<![A-Za-zÀ-ɏ\d_'’(.°\\/$^=+-])(?<![-+/=*]\ )
        ([B-HJ-Z](?![A-Za-zÀ-ɏ\d_'’(/^=+-]|\.\w|\ [-+/=*]\ )|[AI](?=[),;]|\.(?!\w)|\ (?:is|or)\b|$))""",
    re.X | re.M,
)
"""A bare A or I is also a word, and any letter may be a variable."""


class Mention(NamedTuple):
    option: Option
    start: int
    end: int


def mentions(text: str, offer: Offer) -> list[Mention]:
    """Every naming of an option, in order. Of two that overlap, as "spam" and "not spam" do, the longer."""
    labelled = {option.label: option for option in offer if option.label}
    found = [
        Mention(labelled[label], *mark.span(mark.lastindex or 0))
        for mark in _LABEL.finditer(text)
        if (label := mark[mark.lastindex or 0]) in labelled
    ]
    tokens = words(text)
    said = tuple(word.folded for word in tokens)
    for option in offer:
        if name := folded(option.text):
            starts = (at for at, word in enumerate(said) if word == name[0])
            whole = (at for at in starts if said[at : at + len(name)] == name)
            found += [Mention(option, tokens[at].start, tokens[at + len(name) - 1].end) for at in whole]
    kept: list[Mention] = []
    for one in sorted(dict.fromkeys(found), key=lambda one: (one.start, -one.end)):
        if not kept or one.end > kept[-1].end or one[1:] == kept[-1][1:]:
            kept.append(one)
    return kept


def as_answer(option: Option) -> Answer:
    said = f"({option.label}) {option.text}" if option.label else option.text
    short = option.label or (option.text.lower() if option.text.isupper() else option.text)
    return Answer("option", said, short, option=option)
