"""Graders' forms: `[[A]]`, `[[A>B]]`, `[[7]]`, `[RESULT] 4`, "4 out of 5", a dictated sentence."""

import re
from collections import deque

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.field import SCORE, Field
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.question.dictated import MARK, marks_offered

_NUMBER = r"-?\d{1,3}(?:[.,]\d\d?)?"
_GRADE = re.compile(rf"{_NUMBER}(?:/\d{{1,3}})?|[A-Z](?:[<=>]{{1,2}}[A-Z])?|(?i:yes|no|true|false|tie)")
_RESULT = re.compile(rf"\[(?:RESULT|SCORE)\][:*\s(]{{0,4}}+(?:Response )?({_NUMBER}|[A-Z])(?!\w)")
_OUT_OF = re.compile(
    rf"(?<![\w./,-])({_NUMBER})\**+(?: stars| points)?"
    r"(?:/| / | out of | von | sur | de )(\d{1,3}+)(?![/\d]|[.,]\d| ?=)"
    r"(?! (?!stars|points|Punkten|puntos|because|for|since|as|on|in|overall|due)[^\W\d])"
)
"""A count, as in "3 out of 5 claims", names what it counts."""
_ASKS_FOR_A_SCORE = re.compile(rf"\b(?:(?:rate|grade) (?:th|it|how|each|my)|(?:{SCORE}|out of \d+)\b)", re.I)
_PAIR = re.compile(r"\s*+(\d\d?(?:\.\d)?),? (\d\d?(?:\.\d)?)[ \r]*+$", re.M)
_MOST = 24
_SIDE_BY_SIDE = re.compile(r"[^.\n]{0,30}")


def marked_fields(case: Case, text: str) -> list[Field]:
    """Brackets in code and tables are no grade: one is asked for, has a label, or ends the reply."""
    instructions = question_of(case).instructions
    offered = {option.label or option.text: option.text for option in marks_offered(instructions)}
    marks = deque(
        (one for one in MARK.finditer(text) if one[1] in offered or _GRADE.fullmatch(one[1])), _MOST
    )
    if marks and "[[" not in instructions and not _is_set_off(marks[-1]):
        marks.clear()
    between = text[marks[-2].end() : marks[-1].start()] if len(marks) > 1 else "."
    if _SIDE_BY_SIDE.fullmatch(between) and marks[-2][1] != marks[-1][1]:
        return []  # "Neither [[A]] nor [[B]]."
    return [_marked(one, offered.get(one[1], "")) for one in marks or deque(_RESULT.finditer(text), _MOST)]


def _is_set_off(mark: re.Match[str]) -> bool:
    before, after = mark.string[: mark.start()], mark.string[mark.end() :]
    is_index = before[-1:].isalnum() and before[-1].isascii()
    return before.rstrip("* ").endswith((":", "：")) or not (is_index or any(map(str.isalnum, after)))


def _marked(mark: re.Match[str], gloss: str) -> Field:
    """With the prompt's words for it, if they are copied out before it."""
    end = len(mark.string[: mark.start()].rstrip(":*( "))
    is_glossed = gloss and mark.string[:end][-len(gloss) :].casefold() == gloss.casefold()
    spans = ((end - len(gloss), end),) * bool(is_glossed) + (mark.span(1),)
    return Field("score" if mark[1].lstrip("-")[0].isdigit() else "verdict", mark[1], spans)


def out_of_fields(case: Case, text: str) -> list[Field]:
    """If the request asks for a score, and the reply gives only one."""
    question = question_of(case)
    tops = [scale[-1] for scale in question.scales]
    tops = tops or [5, 10, 100] * bool(_ASKS_FOR_A_SCORE.search(question.instructions))
    found = [
        one
        for one in _OUT_OF.finditer(text)
        if int(one[2]) in tops and int(re.split("[.,]", one[1])[0]) <= int(one[2])
    ]
    is_one = len({one[1] for one in found}) == 1
    return [Field("score", one[1], (one.span(1),)) for one in found] if is_one else []


def score_pair(case: Case, text: str) -> list[Field]:
    """A first line such as "8 6", which scores each of two candidates."""
    found = _PAIR.match(text) if question_of(case).scales else None
    return [Field(f"score {n}", found[n], (found.span(n),)) for n in (1, 2)] if found else []


def dictated_fields(case: Case, text: str) -> list[Field]:
    """A lead-in such as "Therefore," may be left out, if words follow the option."""
    if not (sentence := question_of(case).sentence):
        return []
    before = "" if sentence.after and sentence.before.endswith(",") else re.escape(sentence.before)
    choices = "|".join(re.escape(option.text) for option in sentence.offer)
    said = rf"(?<!\w){before}[ *]{{0,3}}({choices})[ *]{{0,3}}{re.escape(sentence.after)}"
    found = re.finditer(rf"""{said}[*"”]{{0,3}}(?:[.!。]|[ \r]*+$)""", text, re.I | re.M)
    return [Field("answer", one[1], (one.span(1),), sentence.offer) for one in found]
