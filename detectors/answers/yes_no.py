"""Yes or no: said outright, or by repeating the question as a statement."""

import re
from dataclasses import replace

from saidwhy.detectors.answers.answer import Answer
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.statements import is_attributed
from saidwhy.detectors.answers.words import NEGATION, content, plain

YES, NO = Answer("yes_no", "yes", "yes"), Answer("yes_no", "no", "no")

_ENDS = r"(?=[*_\"”]{0,3}+(?:[,.!;:)\n]|\ ?[-–—(]\ ?(?<!\w-)|\ (?:it|you|the|we|I|because)\b|\s*+\Z))"
_STATED = re.compile(
    rf"\W*+(?:an?\ (?:\w+\ )?)?\W*+(?:(yes|yep|yeah|true|correct)|no|nope|false|incorrect){_ENDS}",
    re.I | re.X,
)
_OUTRIGHT = re.compile(
    rf"""(?: ^[ \t>#*_"]*+ | (?<=[.!?]\ )\**+
           | \b(?:so|therefore|thus|hence|unfortunately|short|conclusion|sorry|say|that|actually|afraid)[*_]{{0,2}}[,:]?[*_]{{0,2}}\ \**+
           | (?=(?-i:YES|NO)\b)(?<!/)(?<!/\ )(?<!or\ )\b )
        (?P<word>(?P<yes>yes|yep|yeah)|no|nope){_ENDS}""",
    re.I | re.M | re.X,
)
_EMPHATIC = re.compile(
    r"\W*+(?:(?:absolutely|definitely|certainly|of course|unfortunately|sadly|i['’]m afraid|probably) not)[,.!]",
    re.I,
)
_HEDGE = re.compile(
    r"\b(?:if|whether|depends?|may|might|unclear|determine|unless|only|but|sure|know)\b", re.I
)


def read_stated(value: str) -> Answer | None:
    """True and false compare as yes and no, but keep their own words."""
    if not (found := _STATED.match(plain(value))) or re.search(r"\byes (?:and|or) no\b", value, re.I):
        return None
    answer = YES if found[1] else NO
    word = found[0].lower().strip("\"' ")
    return replace(answer, words=word, short=word) if word in ("true", "false") else answer


def read_outright(text: str) -> Answer | None:
    """The last yes or no that stands as a reply, and not inside a phrase such as "no refund"."""
    said = list(_OUTRIGHT.finditer(text))
    # "Is it insured? Yes." answers a step of the reasoning.
    own = [one for one in said if "?" not in text[max(0, one.start() - 3) : one.start()] or len(said) == 1]
    if own:
        return replace(YES if own[-1]["yes"] else NO, span=own[-1].span("word"))
    found = _EMPHATIC.match(text)
    return replace(NO, span=found.span()) if found else None


def read_sentence(sentence: str, question: Question) -> Answer | None:
    """From a sentence that has the question's words in the question's order."""
    asked = content(re.split(r"[,:;] ", question.text)[-1])
    if len(asked) < 2 or NEGATION.search(question.text) or _HEDGE.search(sentence):
        return None
    for clause in re.split(r"[,;:] | because | since ", sentence):
        said = iter(content(clause))
        if all(word in said for word in asked) and not is_attributed(clause, len(clause)):
            denials = len(NEGATION.findall(clause)) + len(
                re.findall(r"\b(?:false|untrue|unlikely)\b", clause)
            )
            return (YES, NO)[denials] if denials < 2 else None
    return None


def is_yes(answer: Answer) -> bool:
    return answer.short in ("yes", "true")
