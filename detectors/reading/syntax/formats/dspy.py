"""DSPy's fields: `[[ ## answer ## ]]`, and its value up to the next marker."""

import re
from itertools import islice

from saidwhy.detectors.core.text import trimmed
from saidwhy.detectors.reading.syntax.field import MAX_FIELDS, Field

_MARKER = re.compile(r"\[\[ ?## ?(\w{1,60}) ?## ?\]\]")


def dspy_fields(text: str) -> list[Field]:
    markers = list(islice(_MARKER.finditer(text), MAX_FIELDS))
    ends = [*(marker.start() for marker in markers[1:]), len(text)]
    spans = {one[1]: trimmed(text, one.end(), end) for one, end in zip(markers, ends, strict=False)}
    spans.pop("completed", None)
    return [Field(name, text[slice(*span)], (span,), asked=True) for name, span in spans.items()]
