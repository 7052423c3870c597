"""Graders' forms: `[[A]]`, `[[A>B]]`, `[[7]]`, `[RESULT] 4`, "4 out of 5"."""

import re

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.dictated import MARK, marks_offered
from saidwhy.detectors.reading.syntax.field import SCORE, Field
from saidwhy.detectors.reading.syntax.question import question_of

_NUMBER = r"-?\d{1,3}(?:[.,]\d\d?)?"
_GRADE = re.compile(
    rf"(?P<score>{_NUMBER})(?:/\d{{1,3}})?|[A-Z](?:[<=>]{{1,2}}[A-Z])?|(?i:yes|no|true|false|tie)"
)
_RESULT = re.compile(rf"\[(?:RESULT|SCORE)\][:*\s(]{{0,4}}+(?:Response )?((?P<score>{_NUMBER})|[A-Z])(?!\w)")
_OUT_OF = re.compile(
    rf"(?<![\w./,-])({_NUMBER})\**+(?: stars| points)?(?:/| / | out of | von | sur | de )(\d{{1,3}}+)(?![/\d]|[.,]\d| ?=)"
    r"(?! (?!stars|points|because|for|since|as|on|in|overall|due)[^\W\d])"
)
"""A count, as in "3 out of 5 claims", names what it counts."""
_ASKS_FOR_A_SCORE = re.compile(rf"\b(?:(?:rate|grade) (?:th|it|how|each|my)|(?:{SCORE})\b)", re.I)
_SIDE_BY_SIDE = re.compile(r"[^.\n]{0,30}")


def marked_fields(case: Case, text: str) -> list[Field]:
    """Brackets in code and tables are no grade: the prompt has asked for them, or they end the reply."""
    instructions = question_of(case).instructions
    offer = marks_offered(instructions)
    offered = {option.label or option.text for option in offer}
    marks = [one for one in MARK.finditer(text) if one[1] in offered or _GRADE.fullmatch(one[1])]
    if marks and "[[" not in instructions and any(map(str.isalnum, text[marks[-1].end() :])):
        marks = []
    if (
        len(marks) > 1
        and marks[-2][1] != marks[-1][1]
        and _SIDE_BY_SIDE.fullmatch(text, marks[-2].end(), marks[-1].start())
    ):
        return []  # "Neither [[A]] nor [[B]]."
    return [
        Field(
            "score" if (grade := _GRADE.fullmatch(one[1])) and grade["score"] else "verdict",
            one[1],
            (one.span(1),),
        )
        for one in marks or _RESULT.finditer(text)
    ]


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
