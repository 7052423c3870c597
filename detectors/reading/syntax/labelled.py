"""Labelled lines: "Priority: high", a heading with its value beneath, or "label: x, explanation: y"."""

import re
from collections import defaultdict, deque

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.syntax.field import MAX_FIELDS, Field
from saidwhy.detectors.reading.syntax.lead_in import value_after
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.values import offer_for, truth
from saidwhy.detectors.reading.syntax.words import is_short, is_token

_NAME = r"[^\W\d_][\w-]{0,30}+(?:\ [^\W\d_][\w-]{0,20}+){0,2}"
_LABEL = re.compile(
    rf"""(?: ^[\ \t>#*_•-]{{0,12}}+(?:\d\d?[.)]\ )? | (?<=[.!?;,|]\ ) | (?<=[。；，]) | (?<=\ \ ) | (?<=\#\ ) )
         [*_]{{0,3}}+(?P<name>{_NAME})[*_]{{0,3}}+\ ?(?::(?!//|:)|：)
       | ^(?:\#{{1,6}}\ \**|\*\*)(?P<heading>{_NAME})\**+[\ \r]*+$""",
    re.M | re.X,
)
_MOST_IN_A_FORM = 8


def labelled_fields(case: Case, text: str) -> list[Field]:
    """Those that the reply gives as its result. Most labels only head a step, a fact or a quotation."""
    labels = deque(_LABEL.finditer(text), MAX_FIELDS)
    fields = [value_after(case, text, one.end(), (one["name"] or one["heading"]).lower()) for one in labels]
    lines = [line for line in text.splitlines() if line.strip(" `")]
    is_form = 1 < len(lines) <= _MOST_IN_A_FORM and all(map(_LABEL.match, lines))
    is_explained = is_form and not all(is_short(line, 5) for line in lines)
    opening = {label.start() for label in labels if not text[: label.start()][:200].strip("` \n")}
    kept = []
    for label, field in zip(labels, fields, strict=True):
        asked = question_of(case).names(field.key)
        field = field._replace(asked=asked and not _is_echo(case, field))
        at_edge = is_form or label.start() in opening or _ends_reply(text, field)
        if field.decides or (field.is_score and field.value[:1].isdigit() and (at_edge or field.asked)):
            kept.append(field)
        elif label["heading"] or (asked and not field.asked) or not at_edge:
            kept += [field] * (field.asked and _is_closed(case, field) and not label["heading"])
        elif field.asked or field.grades or _is_closed(case, field) or _pays(field, bool(opening)) or (is_explained and len(lines) <= 3 and is_token(field.value)):
            kept.append(field)
    return _without_lists([field for field in kept if field.decides or is_short(field.value)])


def _is_closed(case: Case, field: Field) -> bool:
    return bool(offer_for(case, field)) or truth(field.value) is not None


def _pays(field: Field, opens_with_a_label: bool) -> bool:
    return field.is_amount and opens_with_a_label and any(map(str.isdigit, field.value))


def _ends_reply(text: str, field: Field) -> bool:
    """Whether at most a few more labelled lines follow it."""
    after = text[field.spans[0][1] :].split("\n", _MOST_IN_A_FORM)
    return is_short(after[0], 12) and all(_LABEL.match(line) for line in after[1:] if line.strip(" `\r\n"))


def _is_echo(case: Case, field: Field) -> bool:
    """As "Credit score: 674" is, if the request has that line and no other with its label."""
    pattern = rf"^[ *-]*+{re.escape(field.name)}\**+[:：][ *]*+(.*)"
    given = re.findall(pattern, question_of(case).instructions, re.I | re.M)
    return len(given) == 1 and given[0].strip(" .\r") == field.value and not field.decides


def _without_lists(fields: list[Field]) -> list[Field]:
    """A model may change its mind. But a label that heads many values heads the items of a list."""
    groups = defaultdict(list)
    for field in fields:
        groups[field.name].append(field)
    listed = {name for name, group in groups.items() if len(group) > 2 and len({f.value for f in group}) > 1}
    return [field for field in fields if field.name not in listed or field.is_answer]
