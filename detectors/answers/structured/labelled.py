"""A decision given as a form: "Priority: high" on one line, "Team: billing" on the next."""

import re

from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.answers.structured.fields import MAX_FIELDS, Field
from saidwhy.detectors.answers.words import plain
from saidwhy.detectors.core.text import sentences

_LINE = re.compile(
    r"[ \t>#*_-]*+(?P<name>[A-Za-z_]{2,30}+(?: [A-Za-z]++){0,2}+ ?)\**+[:=][*_ ]++(?P<value>\S.*)"
)
_COMMENT = re.compile(r" [-–—] |—| \(|,? because |(?<=\d)/(?:5|10|100)\b| out of \d")


def is_asked_for(field: Field, question: Question) -> bool:
    """Whether a line is part of a form, and not a step of the working."""
    offered = {one.text.lower() for one in question.options}
    return field.name in ("score", "rating") or field.value.lower() in offered


def read(text: str) -> list[Field]:
    """Every labelled line. Of two with one name, the last."""
    fields: dict[str, Field] = {}
    for start, end in sentences(text):
        if len(fields) < MAX_FIELDS and (found := _LINE.fullmatch(text, start, end)):
            name, value = found["name"].strip().lower(), _COMMENT.split(found["value"], maxsplit=1)[0]
            fields[name] = Field(name, plain(value), (start, found.start("value") + len(value)))
    return list(fields.values())
