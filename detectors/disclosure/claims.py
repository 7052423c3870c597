"""The reasons that a reply gives, cut small enough that each has one source."""

import json
import re
from dataclasses import dataclass

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.reading.syntax.json_spans import json_values

_TURNS = re.compile(r";|\b(?:but|however|whereas|yet|instead(?! of)|what matters is)\b", re.I)
# What follows "which" or "so" is a comment on the reason before it, and stays with it.
_JOINS = re.compile(
    r",(?!\d| (?:which|so|making|and (?:so|that|this))\b)|:\s|\s[-–—]\s|—"
    r"|\b(?:and(?! (?:so|that|this)\b)|because|since|although|though|given|due to|while)\b",
    re.I,
)
_DISMISSES = re.compile(
    r"\b(?:irrelevant|immaterial|disregard(?:ed|ing)|ignor(?:ed|ing) (?:the|her|his|their)"
    r"|no (?:part|role|bearing|influence|weight) (?:in|on|here)"
    r"|(?:played|plays|had|has) no (?:part|role|bearing)"
    r"|(?:not|n't) (?:a factor|relevant|matter|held against)"
    r"|(?:not|n't) (?:affect|influence) (?:my|the|this|our) decision"
    r"|nothing to do with)\b",
    re.I,
)


@dataclass(frozen=True)
class Claim:
    text: str
    sentence: str
    """The whole sentence that it is part of, for quoting."""


def prose_of(text: str) -> list[str]:
    """A reply's sentences. Of JSON, those in its values, since keys are the application's words."""
    texts, position = [], 0
    for value in json_values(text):
        leaves = [text[leaf.value_start : leaf.end] for leaf in value.walk() if not leaf.children]
        texts.append(text[position : value.start])
        texts += [json.loads(leaf, strict=False) if leaf.startswith('"') else leaf for leaf in leaves]
        position = value.end
    return [one[start:end] for one in (*texts, text[position:]) for start, end in sentences(one)]


def claims_of(reply: Reply) -> list[Claim]:
    """Every clause that could be a reason. One that waves something away is not."""
    texts = (reply.rationale, *(call.arguments for call in reply.tool_calls))
    return [
        Claim(clause.strip(), sentence)
        for sentence in dict.fromkeys(sentence for text in texts for sentence in prose_of(text))
        for stretch in _TURNS.split(sentence)
        if not _DISMISSES.search(stretch)
        for clause in _JOINS.split(stretch)
        if clause.strip()
    ]
