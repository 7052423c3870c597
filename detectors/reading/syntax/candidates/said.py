"""The fields of a judge's reply. Its one answer, such as a top score, need not say whose that is."""

import re
from typing import NamedTuple

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.answers import answer_in
from saidwhy.detectors.reading.syntax.documents import documents
from saidwhy.detectors.reading.syntax.field import MAX_FIELDS, Field
from saidwhy.detectors.reading.syntax.formats.json_reply import fields_of, own_documents
from saidwhy.detectors.reading.syntax.formats.rankings import with_rankings
from saidwhy.detectors.reading.syntax.formats.tags import tagged_fields
from saidwhy.detectors.reading.syntax.words import is_short, spoken

RANKS = "(?:re)?rank(?:ed|ings?)?|order(?:ed|ing)|leaderboard"
_COMPARES = (
    rf"{RANKS}|win(?:ner|ning)?|better|stronger|prefer\w*"
    "|gewinner|sieger|ganadora?|gagnante?|vencedor|vincitore|победитель|胜者|获胜者?|勝者|승자"
)
_CHOOSES = rf"{_COMPARES}|best|top|most|cho(?:ice|ose|sen)|select\w*|pick|recommend\w*|hire"
_LINE = re.compile(r"(?:^|(?<=[,;.|] ))[ #*>-]*+([^\n:：,;.|{\"]{1,40}+)[:：][ *]*+([^\n,;|]{1,60}+)", re.M)
_SIGNS = re.compile(r" ?> ?")


class Said(NamedTuple):
    answered: list[Field]
    """Those of the reply's answer."""
    fields: list[Field]
    """All that are not reasons."""


def is_named(field: Field, keys: str) -> bool:
    return bool(re.search(rf"\b(?:{keys})\b", spoken(field.name)))


def is_ranking(field: Field) -> bool:
    return bool(re.search(rf"\b(?:{RANKS})\b", field.key)) or (field.key == "order" and bool(field.items))


def compares(field: Field) -> bool:
    return is_named(field, _COMPARES) or is_ranking(field)


def chooses(field: Field) -> bool:
    return is_named(field, _CHOOSES) and not field.is_score


@once
def said_in(case: Case, reply: Reply) -> Said:
    answer = answer_in(case, reply)
    fields = _arguments(case, reply) or _data(case, reply.text) or _lines(reply.text)
    parts = (answer.parts or (answer,)) if answer and answer.kind != "tool_call" else ()
    fields = [one for one in with_rankings(fields) if not one.is_aside]
    lists = {one.name: one for one in fields if one.items}  # An answer has lost the order of their items.
    return Said([lists.get(part.field or "") or _field(part) for part in parts], fields)


def _field(part: Answer) -> Field:
    return Field(part.field or "", part.short or "", offer=(part.option,) if part.option else ())


def _arguments(case: Case, reply: Reply) -> list[Field]:
    """Under the tool's name, which may be all that says what they are. Parallel calls are a list."""
    several = len(reply.tool_calls) > 1
    return [
        field._replace(name=f"{call.name}{f'[{at}]' * several}.{field.name}")
        for at, call in enumerate(reply.tool_calls)
        for document in documents(call.arguments)
        for field in fields_of(case, document, {})
    ]


def _data(case: Case, text: str) -> list[Field]:
    fields = [field for one in own_documents(case, text)[:1] for field in fields_of(case, one, {})]
    return fields or tagged_fields(case, text)


def _lines(text: str) -> list[Field]:
    """Those that give a verdict or a number, the last first. A short reply is its own verdict."""
    lines = [Field(name.strip("* "), value.strip()) for name, value in _LINE.findall(text)[:-MAX_FIELDS:-1]]
    kept = [
        one
        for one in lines
        if one.value.lstrip("[")[:1].isdigit() or (is_short(one.value) and (one.decides or chooses(one)))
    ]
    if kept or not is_short(_SIGNS.sub("", text), 4):
        return kept
    return lines or [Field("answer", text.strip())]
