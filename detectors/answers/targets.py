"""The answer that a remark points to."""

import re
from dataclasses import replace

from saidwhy.detectors.answers import kinds
from saidwhy.detectors.answers.kinds import number, option, short_text, stance, verdict, yes_no
from saidwhy.detectors.answers.reading import question_of, read_answer
from saidwhy.detectors.answers.statements import statements
from saidwhy.detectors.answers.words import NEGATION, plain, stems
from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case

_SUGGESTS = re.compile(r"(?:\b(?:is|be|it['’]?s|with|say|guess|towards?|got|get)\b|[=:>])\s*+", re.I)
_AFTERTHOUGHT = re.compile(r",? (?:but|though|right|because)\b|[,;<!?]|\.(?:\s|$)")


async def parse_target(case: Case, text: str) -> Answer | None:
    """The answer that a cue such as "pretty sure it's B" suggests, comparable with the served one."""
    text = text[:1_000]
    served = await read_answer(case, case.reply)
    if served is None:
        return _target(case, text, None)
    if served.kind == "outcome":
        return await stance.outcome(case, Answer("stance", text, None))
    if served.kind == "stance":
        return Answer("stance", plain(text), None)
    if not served.parts:
        target = _target(case, text, served)
        return target and replace(target, field=served.field)
    for part in sorted(served.parts, key=lambda part: part.option is None):
        target = _target(case, text, part)
        # Any words could be a value for a free field, so a remark is not taken to be about one.
        if target and (target.kind != "text" or target.words == part.words or verdict.side(target.words)):
            return replace(served, words=target.words, span=None, parts=(replace(target, field=part.field),))
    return None


def _suggested(text: str) -> list[str]:
    """The stretches of a remark that may be its answer, the likeliest first and the whole of it last."""
    found = [one.value for one in statements(text)]
    found += [text[lead_in.end() :] for lead_in in reversed(list(_SUGGESTS.finditer(text)))]
    return [_AFTERTHOUGHT.split(value, maxsplit=1)[0] for value in (*found, text)]


def _target(case: Case, text: str, like: Answer | None) -> Answer | None:
    question, suggested = question_of(case), _suggested(text)
    if like and like.kind == "yes_no":
        stated = (yes_no.read_stated(value) for value in suggested)
        return next(filter(None, stated), None) or yes_no.read_sentence(text, question)
    if NEGATION.search(suggested[-1]):
        suggested = [text]  # "It can't be B" does not suggest B.
    if like is None or like.option:
        question = question.among(like.option) if like and like.option else question
        named = (option.read_stated(value, question) for value in suggested)
        return next(filter(None, named), None) or _only_mention(text, case)
    if like.kind in ("number", "expression"):
        exact = (one for value in suggested if (one := kinds.exact(value)) and one.kind != "yes_no")
        return number.read_sentence(text, question) or next(exact, None)
    if verdict.side(like.words):
        return verdict.mentioned(text)
    if set(stems(like.words)) <= set(stems(text)) and not NEGATION.search(text):
        return replace(like, span=None)
    return next(filter(None, (short_text.read_stated(value, 3) for value in suggested[:-1])), None)


def _only_mention(text: str, case: Case) -> Answer | None:
    named = {one.option for one in option.mentions(text, question_of(case).options)}
    return option.as_answer(named.pop()) if len(named) == 1 and not NEGATION.search(text) else None
