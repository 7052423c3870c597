"""Whether two words that the request did not offer can be told apart without knowing what they mean."""

import re

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.comparison import paired, same
from saidwhy.detectors.reading.syntax.field import Field
from saidwhy.detectors.reading.syntax.words import UNSPACED, folded, is_name, stem

_CODE = re.compile(rf"[\d@/<=>]|\w\.\w|\A[^{UNSPACED}]\W?\Z")
"""An id, a date, an address, a letter or a grader's mark has no synonym."""
_PADDING = re.compile(r"(?<=\d)(?:,(?=\d{3})|\.0++\b|(?<=\.\d)0++\b)")
"""What JSON leaves out of 1,200.50."""
_LONGEST_PREFIX = 5
"""Of those that turn a word round, with its space: "un", "not ", "не"."""


def possible_synonyms(case: Case, a: Answer, b: Answer) -> list[tuple[Answer, Answer]]:
    """The words in which two answers differ, as "deny" and "reject" do. Empty if more sets them apart."""
    if "tool_call" in (a.kind, b.kind):
        return []
    differing = [pair for pair in paired(a, b) if same(case, *pair) is False]
    return [] if any(_are_told_apart(case, *pair) for pair in differing) else differing


def stands_in_request(case: Case, text: str) -> bool:
    """Its schema and tools included."""
    return f" {_stems(text)} " in _request(case)


@once
def _request(case: Case) -> str:
    texts = [*(turn.content for turn in case.conversation), str(case.form.schema or "")]
    texts += [f"{tool.description} {tool.parameters}" for tool in case.form.tools]
    return f" {_stems(' '.join(texts))} "


def _stems(text: str) -> str:
    return " ".join(map(stem, folded(_PADDING.sub("", text))))


def _are_told_apart(case: Case, a: Answer, b: Answer) -> bool:
    field = Field(a.field or "answer", "")
    if not a.kind == b.kind == "text" or field.is_argument:
        return True
    first, second = (set(one.words.split(", ")) for one in (a, b))
    words = first ^ second
    if len(first) != len(second) or any(map(_CODE.search, words)):
        return True
    # A request that uses both words has a use for each.
    if all(stands_in_request(case, word) for word in words):
        return True
    is_label = (field.decides and not field.is_answer) or field.grades
    return _is_turned_round(a.words, b.words) or (not is_label and _are_proper_names(case, a.words, b.words))


def _is_turned_round(a: str, b: str) -> bool:
    """As "safe" is in "unsafe"."""
    short, long = sorted((" ".join(folded(one)) for one in (a, b)), key=len)
    return long.endswith(short) and len(long) - len(short) <= _LONGEST_PREFIX


def _are_proper_names(case: Case, a: str, b: str) -> bool:
    """One word may owe its capital to its place, so the reply has to keep that within a sentence."""
    if not all(is_name(one) and not one.isupper() for one in (a, b)):
        return False
    within = rf"(?<=[a-zß-ÿа-я] )\**(?:{re.escape(a)}|{re.escape(b)})\b"
    return " " in a or " " in b or bool(re.search(within, case.reply.written))
