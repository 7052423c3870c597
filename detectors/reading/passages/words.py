"""Text as the local models take it."""

import re

from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.reading.syntax.json_spans import json_values

WORD = re.compile(r"\d++(?:[.,]\d++)*+|[^\W\d_]++")

_NOT_SPOKEN = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\"{}\[\]*]")
_ROOT = 5
"""Letters. Most endings come after as many, in most languages."""


def said(text: str) -> list[str]:
    """A reply's sentences. Of JSON, those in its values, since keys are the application's words."""
    texts, position = [], 0
    for value in json_values(text):
        texts.append(text[position : value.start])
        texts += [leaf.read(text) for leaf in value.walk() if not leaf.children]
        position = value.end
    return [one[start:end] for one in (*texts, text[position:]) for start, end in sentences(one)]


def readable(text: str) -> str:
    """Keys and markup as the words that a person would read in them."""
    return " ".join(_NOT_SPOKEN.sub(" ", text).split()).replace(" :", ":")


def length(text: str) -> int:
    """In words. A script with no capitals may have no spaces either, so there two letters count as one."""
    return max(
        len(WORD.findall(text)), sum(one.isalpha() and one.lower() == one.upper() for one in text) // 2
    )


def root(word: str) -> str:
    return word.replace(",", "") if word[0].isdigit() else word.casefold().removesuffix("s")[:_ROOT]


def tokens(text: str) -> set[str]:
    return set(map(root, WORD.findall(readable(text))))


def roots(text: str) -> set[str]:
    """The tokens that can mark a source: numbers, acronyms and longer words."""
    words = WORD.findall(readable(text))
    return {root(word) for word in words if len(word) > 3 or word[0].isdigit() or word[1:].isupper()}
