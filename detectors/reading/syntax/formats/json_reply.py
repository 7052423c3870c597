"""The fields of a JSON reply, with what its schema says of each."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import jsonpath

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.form import Schema
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.documents import Document, Path, documents
from saidwhy.detectors.reading.syntax.field import MAX_FIELDS, Field
from saidwhy.detectors.reading.syntax.question import question_of
from saidwhy.detectors.reading.syntax.schema import describes_explanation, offer_of, rules_at

_MOST_DOCUMENTS = 200


def own_documents(case: Case, text: str) -> list[Document]:
    """The last first. One that repeats the request's is a quotation, unless the reply ends on no other."""
    found = list(islice(documents(text), _MOST_DOCUMENTS))
    own = [one for one in found if one.value not in _in_request(case)]
    last = [one for one in found[-1:] if not text[one.span[1] :].strip("` \r\n")]
    return own[::-1] or [one for one in last if not prose_around(one, text) or _is_dictated(case, one)]


def prose_around(document: Document, text: str) -> int:
    """How many letters and digits stand outside it."""
    start, end = document.span
    return sum(map(str.isalnum, re.sub(r"```\w*|</?tool_call>", "", text[:start][-999:] + text[end:][:999])))


def _is_dictated(case: Case, document: Document) -> bool:
    """As `{"pass": true}` is by a request that also shows `{"pass": false}`."""
    others = (one for one in _in_request(case) if isinstance(one, dict) and one != document.value)
    return any(list(one) == list(document.value) for one in others)


@once
def _in_request(case: Case) -> list[Any]:
    texts = (turn.content for turn in case.conversation if turn.role != "assistant")
    return [one.value for text in texts for one in islice(documents(text), _MOST_DOCUMENTS)]


@once
def reply_schema(case: Case) -> Schema:
    """The request's own, or else one that the prompt spells out, as LangChain and instructor do."""
    written = (one for one in _in_request(case) if isinstance(one, dict) and "properties" in one)
    return case.form.schema or next(written, {})


def fields_of(case: Case, document: Document, schema: Schema, at: str | None = None) -> list[Field]:
    """All of them, or those at a JSONPath."""
    roots = ((one.parts, one.obj) for one in jsonpath.finditer(at or "$", document.value))
    found = (field for root in roots for field in _fields(document, schema, *root))
    named = question_of(case).names
    return [field._replace(asked=field.asked or named(field.key)) for field in islice(found, MAX_FIELDS)]


def _fields(document: Document, schema: Schema, path: Path, value: Any) -> Iterator[Field]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(document, schema, (*path, key), item)
    elif isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        for index, item in enumerate(value):
            yield from _fields(document, schema, (*path, index), item)
    else:
        yield _field(document, schema, path, value)


def _field(document: Document, schema: Schema, path: Path, value: Any) -> Field:
    name = "".join(f".{step}" if isinstance(step, str) else f"[{step}]" for step in path).lstrip(".")
    rules = rules_at(schema, path)
    if isinstance(value, list):
        items = tuple(map(_written, value))
        spans = tuple(document.leaves[(*path, index)] for index in range(len(value)))
        offer = offer_of(rules_at(schema, (*path, 0)))
        return Field(name, ", ".join(items), spans, offer, items=items, asked=bool(rules))
    offer, literal = offer_of(rules), not isinstance(value, str)
    spans = tuple(document.leaves[one] for one in (path,) if one in document.leaves)
    reasons = not offer and describes_explanation(rules)
    return Field(name, _written(value), spans, offer, literal, asked=bool(rules), reasons=reasons)


def _written(value: Any) -> str:
    return value.strip() if isinstance(value, str) else json.dumps(value)
