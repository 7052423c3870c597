"""The figure that answers "how many?" or "how much?", where a reply leaves no doubt which it is."""

import re

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import Span, sentences
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.numbers import Number, decimal_mark, find_numbers
from saidwhy.detectors.reading.syntax.question import question_of

_ASKS = re.compile(
    r"\bhow (?:many|much|long|old|far)\b|\bwie ?viel|\bcuánt[oa]|\bcombien\b|\bquant[oaie]s?\b"
    r"|多少|いくつ|いくら|\bwhat(?:['’]s| is) (?:the (?:total|sum)\b|[-($\d][^a-z]{2}|\d ?x)",
    re.I,
)
_CITATION = re.compile(r"\[\^?\d[\d, ]*+\]|【[^【】]*+】")
_AFTER_OPERATOR = re.compile(r"[-+*/×÷x] ?\Z")
_EQUALS = re.compile(r"=[ *$]{0,4}\Z")
_NEXT_WORD = re.compile(r"\**+(?:[.。!]?\**+\s*+\Z| ([^\W\d]{3,}))")
_WORD_PROBLEM = 500
_LONGEST = 4_000


def asks_for_quantity(case: Case) -> bool:
    """In so many words, or as a short word problem does, with "what" and figures to work from."""
    question = question_of(case)
    is_problem = question.text.startswith("What") and len(question.instructions) < _WORD_PROBLEM
    return bool(_ASKS.search(question.text)) or (
        is_problem and len(_numbers(case, question.instructions)) > 1
    )


def quantity_in(case: Case, text: str, sentence: Span) -> Field | None:
    """A sentence's one figure that the question did not give, if it has a unit, or counts what was asked."""
    question, said = question_of(case), text[slice(*sentence)][:_LONGEST]
    if not asks_for_quantity(case) or "?" in said:
        return None
    numbers = _numbers(case, said)
    if len(numbers) > 1:
        given = {number.value for number in _numbers(case, question.instructions)}
        results = [number for number in numbers if _EQUALS.search(said[: number.span[0]])]
        numbers = (
            numbers[-1:] if results[-1:] == numbers[-1:] else [n for n in numbers if n.value not in given]
        )
    if len(numbers) != 1 or _AFTER_OPERATOR.search(said[: numbers[0].span[0]].replace("**", "").lstrip("- ")):
        return None
    [number] = numbers
    after = _NEXT_WORD.match(said, number.span[1])
    if not (
        number.unit or (after and (after[1] or "").lower().removesuffix("s") in question.instructions.lower())
    ):
        return None
    return Field("answer", number.words, ((sentence[0] + number.span[0], sentence[0] + number.span[1]),))


def quantity_of(case: Case, text: str) -> list[Field]:
    """In a reply of one sentence, in bold in its first, or as the last result of its arithmetic."""
    if not asks_for_quantity(case) or not (spans := sentences(text)):
        return []
    first, last = (quantity_in(case, text, span) for span in (spans[0], spans[-1]))
    if first and (len(spans) == 1 or "**" in text[slice(*spans[0])]) and "=" not in text[slice(*spans[0])]:
        return [first]
    working = text[-_LONGEST:]
    results = [n for n in _numbers(case, working) if _EQUALS.search(working[: n.span[0]][-6:])]
    if not (last and results) or _numbers(case, last.value)[0].value != results[-1].value:
        return []
    led = {number.value for number in _numbers(case, text[slice(*spans[0])].partition("=")[0])}
    given = {number.value for number in _numbers(case, question_of(case).instructions)}
    if any(one.value in led - given - {results[-1].value} for one in results):
        return []  # It opens with a result, works that out, and goes on to another.
    # The result of a sum is part of the reasons too, so it is not hidden from whoever reads them.
    return [last._replace(spans=()) if _EQUALS.search(text[: last.spans[0][0]][-6:]) else last]


def _numbers(case: Case, text: str) -> list[Number]:
    return find_numbers(_CITATION.sub(lambda found: " " * len(found[0]), text), decimal_mark(case))
