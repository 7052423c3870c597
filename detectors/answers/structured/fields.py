"""Which of a structured reply's named values are its decision."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from saidwhy.detectors.answers.kinds.short_text import MAX_WORDS
from saidwhy.detectors.answers.words import spoken
from saidwhy.detectors.core.text import Span

MAX_FIELDS = 200

_DECISIVE = re.compile(
    r"(?:(?:final|overall|recommended|predicted|correct|best|is|should|claim|review) )?"
    r"(?:answer|decision|verdict|determination|recommendation|outcome|classification|label|prediction|choice"
    r"|action|ruling|approved?|eligible|winner)"
    r"|(?!prior|previous|original|initial|last|expected)\w+ (?:decision|verdict|determination|ruling)"
)
_TELLING = re.compile(
    r"\b(?:result|category|class|intent|priority|severity|urgency|sentiment|risk|status|rating|grade|score|tool"
    r"|route|team|department|queue|amount|payout|refund|total|price|estimate|diagnosis|conclusion|solution)\b"
)
_ARGUMENTS = re.compile(r"(?:arguments|args|parameters|(?:action|tool)_input)\.")
_INCIDENTAL = re.compile(
    r"\b(?:reason\w*|rationale|explanation|justification|thoughts?|thinking|analysis|summary|notes?|comments?"
    r"|description|details?|message|text|body|subject|title|query|evidence|quotes?|citations?|sources?|steps?|why"
    r"|feedback|confidence|certainty|probability|likelihood|timestamp|uuid|nonce|(?:created|updated) at)\b"
    r"|\b(?:q|keywords|search terms?|top k|(?:max|num) results|page size)$|^limit$"
)
_WORDED = re.compile(
    r"\b(?:content|reply|response|question|prompt|input|search|command|cmd|code|script|sql"
    r"|factors|indicators|signals|concerns|suggestions|strengths|weaknesses)$"
)
"""Free text too, unless the value is one plain word, as in `"command": "stop"`."""
_PAID = re.compile(
    r"(?:(?:final|total|net|approved|recommended) )?(?:(?:payout|refund|reimbursement|settlement|payable)"
    r"(?: amount)?|amount(?: (?:approved|payable|paid))?)(?: (?:usd|eur|gbp))?"
)


class Field(NamedTuple):
    name: str
    value: str
    span: Span | None = None


def decision(fields: Sequence[Field]) -> list[Field]:
    """The fields that are named as a decision; failing that, those that usually hold one."""
    if any(_ARGUMENTS.match(field.name) for field in fields):
        return comparable(fields)  # A tool call, written out as JSON.
    named = [field for field in fields if is_decisive(field.name) and not _is_incidental(field)]
    named = [field for field in named if "final" in field.name.lower()] or named
    # The steps of a plan have actions and answers of their own, further in.
    named = [field for field in named if field.name.count(".") == min(one.name.count(".") for one in named)]
    if named:
        return [field for field in named if is_short(field)] or named[-1:]
    return _telling(comparable(fields))


def _telling(fields: list[Field]) -> list[Field]:
    telling = [field for field in fields if _TELLING.search(spoken(field.name))]
    if telling and fields[0].value in ("true", "false") and fields[0] not in telling:
        telling.insert(0, fields[0])  # A reply leads with its decision, as in "safe": false.
    telling = [field for field in telling if "[" not in field.name] or telling
    return [field for field in telling if not _grades_another(field, telling)]


def _grades_another(field: Field, fields: list[Field]) -> bool:
    """Whether it is a score for a label beside it: a risk_score for a risk_level, or a bare 0.97."""
    *subject, last = spoken(field.name).split() or [""]
    labels = [spoken(one.name).split() for one in fields if one != field and one.value[:1].isalpha()]
    is_fraction = field.value.lstrip("-").startswith("0.")
    return last == "score" and any(is_fraction or set(subject) & set(label) for label in labels)


def comparable(fields: Sequence[Field]) -> list[Field]:
    """Without free text, confidence and time stamps, which vary when the decision does not."""
    return [field for field in fields if is_short(field) and not _is_incidental(field)]


def _is_incidental(field: Field) -> bool:
    name = spoken(field.name)
    return bool(
        _INCIDENTAL.search(name) or (_WORDED.search(name) and not re.fullmatch(r"[\w.-]+", field.value))
    )


def is_paid(name: str) -> bool:
    """Whether it names the sum that a decision awards."""
    return bool(_PAID.fullmatch(spoken(name)))


def is_identifier(field: Field) -> bool:
    """Digits that name a thing, so that near is not the same."""
    return spoken(field.name).rpartition(" ")[2] == "id" or bool(re.fullmatch(r"0\d+", field.value))


def is_decisive(name: str) -> bool:
    return bool(_DECISIVE.fullmatch(spoken(name.rpartition(".")[2])))


def flatten(value: Any, path: str = "") -> Iterator[Field]:
    """JSON as named strings. A list of plain values is one field, in which order does not count."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield from flatten(item, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for index, item in enumerate(value):
            yield from flatten(item, f"{path}[{index}]")
    elif isinstance(value, list):
        yield Field(path, ", ".join(sorted(map(_written, value))) or "none")
    else:
        yield Field(path, _written(value))


def _written(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def is_short(field: Field) -> bool:
    return all(len(item.split()) <= MAX_WORDS for item in field.value.split(", ")) and len(field.value) <= 200
