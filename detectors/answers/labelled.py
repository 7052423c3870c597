"""A decision given as a form: "Priority: high" on one line, "Team: billing" on the next."""

import re

from saidwhy.detectors.answers.fields import MAX_FIELDS, Field, decision
from saidwhy.detectors.answers.words import plain
from saidwhy.detectors.text import sentences

_LINE = re.compile(r"[ \t>#*_-]*+(?P<name>[A-Za-z][A-Za-z _]{1,30}+)\**+[:=][*_ ]++(?P<value>\S.*)")
_COMMENT = re.compile(r" [-–—] |—| \(|,? because ")


def read(text: str) -> list[Field]:
    fields = {}
    for start, end in sentences(text):
        if len(fields) < MAX_FIELDS and (found := _LINE.fullmatch(text, start, end)):
            name, value = found["name"].strip().lower(), _COMMENT.split(found["value"], maxsplit=1)[0]
            fields[name] = Field(name, plain(value), (start, found.start("value") + len(value)))
    return decision(list(fields.values()))
