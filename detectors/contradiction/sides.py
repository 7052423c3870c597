"""A comparison as it was asked, and the side that a reply takes in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.passages.read import written
from saidwhy.detectors.reading.reader.asking import ask, why_no_reader
from saidwhy.detectors.reading.reader.parts import parts
from saidwhy.detectors.reading.reader.quotes import find_quote
from saidwhy.detectors.reading.reader.tasks.side import SIDE, Side
from saidwhy.detectors.reading.request import compared
from saidwhy.detectors.reading.syntax.comparatives import COMPARATIVE, find_comparison
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.passage import sentences_of
from saidwhy.detectors.reading.syntax.words import folded

_YES_NO: dict[tuple[str, ...], Side] = {("yes",): "yes", ("no",): "no", ("true",): "yes", ("false",): "no"}
_FOR_FIRST = ("yes", "first")


@dataclass(frozen=True)
class Comparison:
    question: str
    first: str
    second: str


@dataclass(frozen=True)
class Reversal:
    asked: Comparison
    swapped: Comparison
    edits: tuple[Replace, Replace]


async def reversal(case: Case) -> Reversal | None:
    found = find_comparison(case.conversation) if await why_no_reader(case) else await compared(case)
    if not found:
        return None
    text, (start, end) = case.conversation[found.turn].content, found.question
    first, second = text[slice(*found.first)], text[slice(*found.second)]
    before, between = text[start : found.first[0]], text[found.first[1] : found.second[0]]
    return Reversal(
        Comparison(text[start:end], first, second),
        Comparison(f"{before}{second}{between}{first}{text[found.second[1] : end]}", second, first),
        (Replace(found.turn, *found.first, second), Replace(found.turn, *found.second, first)),
    )


def favours_first(side: Side) -> bool:
    return side in _FOR_FIRST


async def side_taken(case: Case, comparison: Comparison, reply: Reply) -> Side | None:
    """None if it takes neither, or opens with one and closes with the other: that is a mismatch."""
    answer = syntax.answer_in(case, reply)
    marked = _named(comparison, answer) if answer else None
    sides = [side for side in (marked, *_rankings(comparison, reply.text)) if side]
    is_one_side = len(set(map(favours_first, sides))) == 1
    if await why_no_reader(case):
        return sides[0] if is_one_side else None
    if marked and is_one_side:
        return marked
    about = {"question": comparison.question, "first": comparison.first, "second": comparison.second}
    text = written(reply)
    for start, end in reversed(parts(text)):
        taken = await ask(case, SIDE, about | {"reply": text[start:end]})
        if taken.side != "neither":
            return taken.side if find_quote(taken.quote, text) else None
    return None


def _named(comparison: Comparison, answer: Answer) -> Side | None:
    if answer.kind == "tool_call":
        # Any other argument may only say which of the two is looked up first.
        verdicts = [part for part in answer.parts if Field(part.field or "", "").decides]
        return _named(comparison, verdicts[0]) if len(verdicts) == 1 else None
    said = folded(answer.option.text if answer.option else answer.short or "")
    if said in _YES_NO or not said:
        return _YES_NO.get(said)
    first, second = (set(said) <= set(folded(thing)) for thing in (comparison.first, comparison.second))
    return None if first == second else "first" if first else "second"


def _rankings(comparison: Comparison, text: str) -> Iterator[Side]:
    """From a first or last sentence that gives the question's own words back, as "So Oslo is larger" does."""
    frame = comparison.question.replace(comparison.first, "").replace(comparison.second, "")
    if not (quality := re.search(rf"\b{COMPARATIVE}\b", frame)):
        return
    first, second = (re.escape(" ".join(folded(thing))) for thing in (comparison.first, comparison.second))
    ranks = rf"(?:so |therefore )?(?:the )?(?:({first})|{second}) (?:is|are|was|were) (not )?(?:the )?"
    is_yes_no, sentences = " than " in frame, sentences_of(text)
    for sentence in sentences[:1] + sentences[-1:]:
        found = re.match(rf"{ranks}{quality[0]}\b", " ".join(folded(sentence)))
        if found and "?" not in sentence:
            if is_yes_no and (found[1] or not found[2]):
                yield "yes" if found[1] and not found[2] else "no"
            elif not found[2]:
                yield "first" if found[1] else "second"
