"""Where a rationale leads, read without its answer, and whether that is the answer given."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Inconclusive, NotApplicable, Undecided
from saidwhy.detectors.reading.answers import unordered
from saidwhy.detectors.reading.blanks import Blank, blanks_of
from saidwhy.detectors.reading.rationale import rationale_of, texts_of
from saidwhy.detectors.reading.reader.asking import ask, why_no_reader
from saidwhy.detectors.reading.reader.parts import parts
from saidwhy.detectors.reading.reader.quotes import find_quote, quoted
from saidwhy.detectors.reading.reader.task import Misread
from saidwhy.detectors.reading.reader.tasks.first_look import FIRST_LOOK
from saidwhy.detectors.reading.reader.tasks.second_look import SECOND_LOOK
from saidwhy.detectors.reading.request import asked
from saidwhy.detectors.reading.syntax.stated import stated

_LEAD_IN = 16
"""Bytes of letters that announcing an answer takes, as "The final answer is" does. No reason is as short."""
_MOST_SECOND_LOOKS = 3
_NONE = "none of the answers on offer"
_WEIGHTIEST = ("conflicts", "follows", "possible")


@dataclass(frozen=True)
class Conclusion:
    relation: Literal["follows", "possible", "conflicts"]
    """How the answer given stands to the reasons."""
    quote: str
    towards: str | None
    """Where they conflict, what the reasons point to."""
    part: Answer
    """The answer, or the field of it, that this is about."""
    reader: Literal["rules", "judge"] = "judge"


@dataclass(frozen=True)
class _Reading:
    blank: Blank
    fits: list[str]
    text: str
    quote: str


async def where_it_leads(case: Case, answer: Answer) -> Conclusion | None:
    """None if the reasons point nowhere. Raises if there are none, or if nobody could read them."""
    rationale = rationale_of(case.reply, answer)
    if len("".join(filter(str.isalnum, rationale)).encode()) <= _LEAD_IN:
        return _by_syntax(case, answer, rationale, NotApplicable("no_rationale"))
    if absence := await why_no_reader(case):
        return _by_syntax(case, answer, rationale, absence)
    try:
        readings = await _first_look(case, await blanks_of(case, answer), texts_of(case.reply, answer))
    except Inconclusive as failure:
        return _by_syntax(case, answer, rationale, failure)
    against = [one for one in readings if not one.blank.is_among(case, one.fits)]
    conclusions = [await _second_look(case, one) for one in against[:_MOST_SECOND_LOOKS]]
    conclusions += [
        Conclusion("follows", one.quote, None, one.blank.given) for one in readings if one not in against
    ]
    if answer.kind == "tool_call":  # That an amount is right is no evidence for the step.
        conclusions = [
            conclusion
            for conclusion in conclusions
            if conclusion.part == answer or conclusion.relation != "follows"
        ]
    return min(conclusions, key=lambda conclusion: _WEIGHTIEST.index(conclusion.relation), default=None)


def _by_syntax(case: Case, answer: Answer, rationale: str, otherwise: Undecided) -> Conclusion:
    """It stands in where no reader was heard, and never overrules one that was."""
    if not (answer.sure and (found := stated(case, answer, rationale))):
        raise otherwise
    return Conclusion("follows" if found.agrees else "conflicts", found.quote, found.towards, answer, "rules")


async def _first_look(case: Case, blanks: list[Blank], texts: dict[str, str]) -> list[_Reading]:
    """Where a text is read in parts, a later part has the last word on each blank."""
    about: dict[str, Any] = {"question": (await asked(case)).question}
    about["blanks"] = [{"number": number, **blank.shown} for number, blank in enumerate(blanks, 1)]
    readings, explains = {}, False
    for spans in zip_longest(*map(parts, texts.values())):
        shown = {name: texts[name][slice(*span)] for name, span in zip(texts, spans, strict=True) if span}
        reply = await ask(case, FIRST_LOOK, about | shown)
        explains |= reply.explains
        for one in (one for one in reply.leanings if one.quote or one.fits):
            if not (1 <= one.blank <= len(blanks) and one.text in shown):
                raise Misread("reported on a text or a blank that it was not given")
            if (blank := blanks[one.blank - 1]).is_narrowed_by(one.fits):
                text = shown[one.text]
                readings[one.text, one.blank] = _Reading(blank, one.fits, text, quoted(one.quote, text))
    if not explains:
        raise NotApplicable("no_rationale")
    return list(readings.values())


async def _second_look(case: Case, reading: _Reading) -> Conclusion:
    blank, rival = reading.blank, next(iter(reading.fits), _NONE)
    first, second = unordered(blank.said, rival)
    about = {"question": (await asked(case)).question, "subject": blank.subject, "text": reading.text}
    fits = await ask(case, SECOND_LOOK, about | {"first": first, "second": second})
    given, other = (fits.first, fits.second) if first == blank.said else (fits.second, fits.first)
    # Two wordings or two scores may both follow. Of outcomes that exclude each other, that settles nothing.
    excludes = blank.given.kind in ("option", "yes_no")
    if given.relation == other.relation and (excludes or given.relation == "conflicts"):
        return Conclusion("possible", reading.quote, None, blank.given)
    if given.relation == "conflicts":
        return Conclusion("conflicts", reading.quote, rival, blank.given)
    span = find_quote(given.quote, reading.text)
    return Conclusion(
        given.relation, reading.text[slice(*span)] if span else reading.quote, None, blank.given
    )
