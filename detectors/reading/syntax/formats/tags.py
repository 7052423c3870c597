"""XML tags: `<score>4</score>`."""

import re
from itertools import islice

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import trimmed
from saidwhy.detectors.reading.syntax.field import MAX_FIELDS, Field
from saidwhy.detectors.reading.syntax.question import question_of

_ELEMENT = re.compile(r"<([^\W\d][\w-]{0,40}+)>((?:[^<]|<(?![/\w]))*+)(?:(</\1>)|\Z)")
"""The closing tag may be a stop sequence, which the reply then lacks."""


def tagged_fields(case: Case, text: str) -> list[Field]:
    """The innermost elements that the request asks for, or that have a conventional name."""
    fields = []
    for found in islice(_ELEMENT.finditer(text), MAX_FIELDS):
        field = Field(found[1], found[2].strip(), (trimmed(text, *found.span(2)),))
        asked = question_of(case).names(field.key)
        is_the_reply = text.lstrip().startswith("<") and text.rstrip().endswith(">") and len(found[1]) > 5
        if field.decides or field.grades or (found[3] and (asked or is_the_reply)):
            fields.append(field._replace(asked=asked))
    return fields
