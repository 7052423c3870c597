"""The value that follows a lead-in such as "Answer:", where nothing marks its end."""

import re

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.reading.syntax.field import EXPLANATION, Field
from saidwhy.detectors.reading.syntax.formats.quantity import quantity_in
from saidwhy.detectors.reading.syntax.offers import option_opening
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.values import YES_OR_NO, is_value

_REACH = 1_000
_GAP = re.compile(r"(?:[\s:：*_#>☀-➿🌀-🫿\ufe0f]|[-–—•] |\\\[|\$\$|(?:therefore|thus|still|indeed),? )*+")
_COMMENT = re.compile(
    rf" [-–—|] |—|(?<=[^\W\d])(?<! or)(?<! and) \(|(?<=\d) \((?=[^\W\d]{{2}})|;"
    r"|,? (?:because|since)\b|, (?:as|which|but)\b"
    rf"|[,，]? ?\b(?:{EXPLANATION})\**[:：]|, ?\w++: |[，（]",
    re.I,
)


def value_after(case: Case, text: str, position: int, name: str) -> Field:
    """An option, yes or no, or else the rest of the sentence up to any comment on it."""
    gap = _GAP.match(text, position, position + _REACH)
    start = gap.end() if gap else position
    rest = text[start : start + _REACH]
    sentence = rest[: next(iter(sentences(rest)), (0, 0))[1]]
    value = _COMMENT.split(sentence, maxsplit=1)[0].rstrip(" .。,*_")
    field = Field(name, value, ((start, start + len(value)),))
    if (closed := closed_opening(case, rest, start, name)) and not _goes_on(closed, field):
        return closed
    if field.is_answer and not is_value(case, field):
        return quantity_in(case, text, field.spans[0]) or field
    return field


def closed_opening(case: Case, text: str, offset: int = 0, name: str = "answer") -> Field | None:
    """The option, or the yes or no, with which a text opens."""
    for offer in (*question_of(case).offers, *YES_OR_NO):
        if found := option_opening(text, offer):
            said = text[found.start : found.end]
            return Field(name, said, ((offset + found.start, offset + found.end),))
    return None


def _goes_on(closed: Field, whole: Field) -> bool:
    """ "2, 3 and 5" does not choose option 2."""
    return closed.value.isdigit() and whole.value.startswith(f"{closed.value}, ")
