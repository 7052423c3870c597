"""Labelled lines: "Priority: high", a heading with its value beneath, or "label: x, explanation: y"."""

import re
from collections import defaultdict, deque
from itertools import islice

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.field import SCORE, Field
from saidwhy.detectors.reading.syntax.formats.lead_in import closed_opening, value_after
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.values import answer_of, is_value, offer_for, truth
from saidwhy.detectors.reading.syntax.words import is_short, is_token

_NAME = r"[^\W\d_][\w-]{0,30}+(?:\ [^\W\d_][\w-]{0,20}+){0,2}"
_LABEL = re.compile(
    rf"""(?: ^(?P<bullet>\ *+[-*•]\ )?[\ \t>#*_]{{0,12}}+(?:\d\d?[.)]\ )?
           | (?<=[.!?;,|\ \#]\ ) | (?<=[。；，]) )
         [*_]{{0,3}}+(?P<name>{_NAME})[*_]{{0,3}}+\ ?(?::(?!//|:)|：)
       | ^(?:\#{{1,6}}\ \**|\*\*)(?P<heading>{_NAME})\**+[\ \r]*+$""",
    re.M | re.X,
)
_SCORED = re.compile(
    rf"(?:^[ \t>#*_•-]{{0,12}}+|[.:] \**+|<)(?P<name>{SCORE})"
    r"\**+[:：>][ *\[]{0,6}+(?P<points>\d++(?:[.,]\d++)?)",
    re.I | re.M,
)
_OVERALL = re.compile(r"\b(?:final|overall|total)\b[^\n]*+\s*+\W*+\Z", re.I)
_NEXT_BULLET = re.compile(r"\A.*+\n *+[-*•] (.++)")
_MOST_LABELS = 80
_MOST_IN_A_FORM = 8


def labelled_fields(case: Case, text: str) -> list[Field]:
    """Those that the reply gives as its result. Most labels only head a step, a fact or a quotation."""
    labels = _LABEL.finditer(text)
    first = list(islice(labels, 1))
    lines = [line for line in text.splitlines() if line.strip(" `") and not line.startswith("```")]
    is_form = 1 < len(lines) <= _MOST_IN_A_FORM and all(map(_LABEL.match, lines))
    # A verdict and its explanation, in any language.
    is_pair = is_form and len(lines) <= 3 and not all(is_short(line, 5) for line in lines)
    opens = bool(first) and not text[: first[0].start()].strip("` \n")
    kept = []
    for label in (*first, *deque(labels, _MOST_LABELS)):
        field = value_after(case, text, label.end(), (label["name"] or label["heading"]).lower())
        if field.key == "correct answer" and question_of(case).has_answer_to_grade:
            continue
        if field.decides:
            kept += [field] * (not _answers_itself(case, field, text))
        elif field.name[-2:-1] == " " and not is_value(case, field):
            continue  # "Response A:" heads a remark on it.
        elif _heads_options(case, field, text):
            continue
        elif is_short(field.value) and (field.is_score or label["name"]) and not _is_echo(case, field):
            field = field._replace(asked=question_of(case).names(field.key))
            is_closed = bool(offer_for(case, field)) or truth(field.value) is not None
            if is_form or (opens and label is first[0]) or _ends_reply(text, field):
                is_paid = opens and field.is_amount and any(map(str.isdigit, field.value))
                counts = (
                    field.asked or field.grades or is_closed or is_paid or (is_pair and is_token(field.value))
                )
            else:
                counts = field.asked and not label["bullet"] and (is_closed or field.is_score)
            kept += [field] * counts
    return _without_lists(case, kept)


def scores_several_things(text: str) -> bool:
    """Whether one label heads different scores, as under two criteria. Then the last is not the result."""
    scores: dict[str, set[str]] = defaultdict(set)
    for found in deque(_SCORED.finditer(text), _MOST_LABELS):
        if _OVERALL.search(text[max(0, found.start() - 30) : found.start("name")]):
            return False
        scores[found["name"].lower()].add(found["points"])
    return any(len(points) > 1 for points in scores.values())


def _heads_options(case: Case, field: Field, text: str) -> bool:
    """As "We take both:" does, with an option on each line beneath."""
    start, end = field.spans[0]
    following = _NEXT_BULLET.search(text[end : end + 300])
    is_listed = following and "\n" in text[max(0, start - 8) : start]
    other = closed_opening(case, following[1]) if following and is_listed else None
    return bool(other and (offer := offer_for(case, field)) and offer_for(case, other) == offer)


def _ends_reply(text: str, field: Field) -> bool:
    """Whether at most a few more labelled lines follow it."""
    after = text[field.spans[0][1] :].split("\n", _MOST_IN_A_FORM)
    return is_short(after[0], 12) and all(_LABEL.match(line) for line in after[1:] if line.strip(" `\r\n"))


def _is_echo(case: Case, field: Field) -> bool:
    """As "Credit score: 674" is, if the user gave that line and no other with its label."""
    pattern = rf"^[ *-]*+{re.escape(field.name)}\**+[:：][ *]*+(.*)"
    given = re.findall(pattern, question_of(case).instructions, re.I | re.M)
    return len(given) == 1 and given[0].strip(" .\r") == field.value


def _answers_itself(case: Case, field: Field, text: str) -> bool:
    """As a riddle, a quiz or a FAQ does: the request asks nothing, and the reply does."""
    question = question_of(case)
    return field.is_answer and not (question.text or question.offers) and "?\n" in text[: field.spans[0][0]]


def _without_lists(case: Case, fields: list[Field]) -> list[Field]:
    """A label that heads different values heads the items of a list, or a quotation."""
    values = defaultdict(set)
    for field in fields:
        values[field.name].add((answer_of(case, field).short or "").casefold())
    return [field for field in fields if len(values[field.name] - {""}) < 2 or field.is_answer]
