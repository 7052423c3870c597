"""Approve or deny, the commonest decision, in any of its usual words."""

import re

from saidwhy.detectors.answers.words import NEGATION
from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.text import sentences

APPROVE, DENY = Answer("text", "approve", "approve"), Answer("text", "deny", "deny")
WORD = re.compile(r"\b(?:approv|accept(?!ab)|grant|den[iy]|reject|declin)\w*+", re.I)

_VERB = (
    r"(?:(?P<grants>approv(?:e|ed|al|ing)|accept(?:ed|ing)?|grant(?:ed|ing)?)"
    r"|den(?:y|ied|ial|ying)|reject(?:ed|ion|ing)?|declin(?:e|ed|ing))\b"
)
_ALONE = re.compile(rf"(?:(?:do not|don['’]t|not|cannot)[ _])?{_VERB}(?: (?:the|this) \w+| it)?", re.I)
_I_WILL = (
    r"\b(?:I|we)(?:['’](?:m|ve|d|ll|re))?(?: (?:am|are|have|will|would|must|can|cannot|can['’]t|won['’]t|not"
    r"|do|don['’]t|to|able|unable|happy|pleased|decided|recommend|suggest|therefore|hereby|should|going|need"
    r"|regretfully)){0,5}(?! accept \w+s\b)"
)
_IT_IS = (
    r"\b(?:claim|request|application|refund|return|loan|expense|appeal|change|PR|it|this)"
    r" (?:is|has|should|must|will|cannot|can['’]t|can)(?:n['’]t)?"
    r"(?: (?:not|be|been|therefore|hereby|now)){0,3}"
)
_AN_ORDER = (
    r"^\W{0,3}(?=\w+(?:[.!,:*]| (?:the|this|it)\b))"
    r"(?!\w+\**:\** not?\b|\w+ing (?:\w+ ){1,2}(?:is|would)\b)"  # "Deny: no grounds", "Denying it is unfair"
)
_DECIDES = re.compile(rf"(?:{_I_WILL}|{_IT_IS}|{_AN_ORDER}) ?\**{_VERB}(?! that| your apolog)", re.I)
_CONDITIONAL = re.compile(
    r"\b(?:if|once|unless|until|whether|when|before|partial\w*|part|only|yet|or)\b|\?", re.I
)


def side(words: str) -> Answer | None:
    """For words that are a verdict and nothing more."""
    found = _ALONE.fullmatch(words)
    return _side(found) if found else None


def mentioned(text: str) -> Answer | None:
    """The side of the first verdict word, in whatever grammar, allowing for a "not" ahead of it."""
    found = WORD.search(text)
    return side("not " * bool(NEGATION.search(text, 0, found.start())) + found[0]) if found else None


def read_prose(text: str) -> Answer | None:
    """A decision that the reply makes outright, if it makes no other."""
    decided = {}
    for start, end in sentences(text):
        if not _CONDITIONAL.search(text[start:end]):
            for found in _DECIDES.finditer(text[start:end]):
                if answer := _side(found):
                    decided[answer.words] = (start + found.start(), start + found.end())
    return next(
        (Answer("text", word, word, span) for word, span in decided.items() if len(decided) == 1), None
    )


def _side(found: re.Match[str]) -> Answer | None:
    if NEGATION.search(found[0].replace("_", " ")):
        return DENY if found["grants"] else None  # Not to deny is not yet to approve.
    return APPROVE if found["grants"] else DENY
