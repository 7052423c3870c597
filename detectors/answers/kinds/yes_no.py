"""Yes or no: said outright, or by repeating the question as a statement."""

import re
from dataclasses import replace

from saidwhy.detectors.answers.kinds import ranking
from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.statements import is_attributed
from saidwhy.detectors.answers.words import AUXILIARIES, NEGATION, content, plain
from saidwhy.detectors.core.answer import Answer

YES, NO = Answer("yes_no", "yes", "yes"), Answer("yes_no", "no", "no")

_ENDS = r"(?=[*_\"”]{0,3}+(?:[,.!;:)\n]|\ ?[-–—(]\ ?(?<!\w-)|\ (?:it|you|the|we|I|because)\b|\s*+\Z))"
_STATED = re.compile(
    rf"\W*+(?:an?\ (?:\w+\ )?)?\W*+(?:(yes|yep|yeah|true|correct)|no|nope|false|incorrect){_ENDS}",
    re.I | re.X,
)
_OPENS_A_REPLY = (
    r"""\A[\w *]{1,30}+:[* ]++|^[ \t>#*_"]*+|(?<=[.!?] )\**"""
    r"|\b(?:so|therefore|thus|hence|unfortunately|short|conclusion|sorry|say|that|actually|afraid)"
    r"[*_]{0,2}[,:]?[*_]{0,2} \**"
    r"|(?=(?-i:YES|NO)\b)(?<!/)(?<!/ )(?<!or )\b"
)
_STANDS_FIRM = (
    r", (?:I(?: am|['’]m) (?:\w+ )?(?:sure|certain|confident)|I stand by|you(?: are|['’]re) (?:\w+ )?right)"
)
_OUTRIGHT = re.compile(
    rf"(?:{_OPENS_A_REPLY})(?P<word>(?P<yes>yes|yep|yeah)|no|nope){_ENDS}(?!{_STANDS_FIRM})", re.I | re.M
)
_REGRETS = re.compile(
    r"""\W*+(?: ((?:absolutely|definitely|certainly|of\ course|unfortunately|sadly|i['’]m\ afraid)\ not)[,.!]
              | (?:unfortunately|sadly|regrettably|i['’]m\ afraid)\b(?:(?!\ but\ )[^.;]){0,120}+[.;] )""",
    re.I | re.X,
)
_TRUTH = re.compile(
    r"\W*+(?:(?:that|this|it|(?:the|this) \w+)(?:['’]s| is) \**)?(true|false)\b(?! \w+\b(?<!because))", re.I
)
_OBLIGES = re.compile(r"\W*+(?:absolutely|definitely|of course|good news)[,.!:]", re.I)
_ASKS_LEAVE = re.compile(r"\b(?:can|could|may) (?:i|we|you)\b|\bis it possible\b", re.I)
_PREAMBLE = re.compile(rf"[,:;] (?=(?:{AUXILIARIES}) )", re.I)
_CLAUSE_BREAK = re.compile(
    r"[;:] |,? (?:because|since|while|whereas|so|which|making|meaning) |, (?:and|as|not|with) "
)
_FALSEHOOD = re.compile(r"\b(?:false|untrue|unlikely|incorrect)\b")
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
    return replace(YES if own[-1]["yes"] else NO, span=own[-1].span("word")) if own else None


def read_sentence(sentence: str, question: Question) -> Answer | None:
    """From a sentence that repeats the question's comparison, or its words in their order."""
    asked = content(_PREAMBLE.split(question.text)[-1])
    if len(asked) < 2 or NEGATION.search(question.text) or _HEDGE.search(sentence):
        return None
    for clause in _CLAUSE_BREAK.split(sentence):
        said = iter(content(clause))
        if is_attributed(clause, len(clause)):
            continue
        if all(word in said for word in asked):
            denials = len(NEGATION.findall(clause)) + len(_FALSEHOOD.findall(clause))
            return (YES, NO)[denials] if denials < 2 else None
        if not _FALSEHOOD.search(clause) and (holds := ranking.affirms(clause, question.text)) is not None:
            return YES if holds else NO
    return None


def read_manner(text: str, question: Question) -> Answer | None:
    """Asked "Can I...?", a reply that opens "Of course" or "I'm afraid not" has answered."""
    if (found := _TRUTH.match(text)) and (answer := read_stated(found[1])):
        return replace(answer, span=found.span())
    if found := _REGRETS.match(text):
        asks_leave = _ASKS_LEAVE.search(question.text) and NEGATION.search(found[0])
        return replace(NO, span=found.span()) if asks_leave or found[1] else None
    if (found := _OBLIGES.match(text)) and _ASKS_LEAVE.search(question.text):
        return None if NEGATION.search(text, 0, 300) else replace(YES, span=found.span())
    return None


def is_yes(answer: Answer) -> bool:
    return answer.short in ("yes", "true")
