"""The decision in a JSON reply, bare or fenced: at a JSONPath, or found by itself."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import jsonpath

from saidwhy.detectors.answers.structured.fields import (
    MAX_FIELDS,
    Field,
    comparable,
    decision,
    flatten,
    is_decisive,
)
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.text import Span

_OPENING = re.compile(r'(?:\[\s*+)?\{\s*+"')
_PYTHON_DICT = re.compile(r"\s*+(?:```\w*+\s*+)?\{\s*+'")
_PAIR = re.compile(r'"([^"\n]{1,60}+)"\s*+:\s*+(?:"((?:[^"\\]|\\.)*+)"|([-\w.]++))', re.S)
_PAIR_ON_A_LINE = re.compile(r'"(\w{1,60}+)": ?"([^"\n]*+)"')
_TEX_COMMAND = re.compile(
    r"(?<!\\)\\(?=frac|boxed|binom|beta|begin|times|text|theta|tan|right|[^\"\\/bfnrtu])"
)
_ATTEMPTS = 8
_DECODER = json.JSONDecoder(strict=False)


def read(text: str, path: str | None) -> list[Field]:
    """Empty if the reply is not JSON, or holds no decision."""
    if _PYTHON_DICT.match(text):
        text = text.replace("'", '"')
    if not _OPENING.search(text):
        return []
    pairs = written_pairs(text)
    document, (start, end) = _last_document(text)
    if document is None:
        # Models break JSON with a stray quote or comma, mostly inside their reasoning.
        pairs += [Field(found[1], found[2], found.span()) for found in _PAIR_ON_A_LINE.finditer(text)]
        document = {pair.name: pair.value.replace("\\\\", "\\") for pair in pairs}
    if path:
        fields = at_path(document, path)
    else:
        found = fields_of(document)
        is_the_reply = 2 * (end - start) > len(text.strip())
        fields = decision(found) or comparable(found)
        fields = fields if is_the_reply else [field for field in fields if is_decisive(field.name)]
    spans = {pair.name: pair.span for pair in pairs}
    return [field._replace(span=spans.get(field.name.rpartition(".")[2])) for field in fields]


def written_pairs(text: str) -> list[Field]:
    """Each name that has a plain value, at any depth, whether or not the whole parses."""
    return [Field(found[1], found[3] or found[2], found.span()) for found in _PAIR.finditer(text)]


def parse(text: str) -> Any:
    """None if it is not JSON."""
    with suppress(ValueError, RecursionError):
        return _DECODER.decode(text)


def fields_of(document: Any, name: str = "") -> list[Field]:
    try:
        return list(islice(flatten(document, name), MAX_FIELDS))
    except RecursionError:
        raise Inconclusive("too_large", "The reply's JSON is nested too deeply.") from None


def at_path(document: Any, path: str) -> list[Field]:
    if not isinstance(document, dict | list):
        return []
    matches = islice(jsonpath.finditer(path, document), MAX_FIELDS)
    return [field for match in matches for field in fields_of(match.obj, ".".join(map(str, match.parts)))]


def _last_document(text: str) -> tuple[Any, Span]:
    # TeX in a JSON string is seldom escaped, and "\frac" would decode as a form feed.
    text = _TEX_COMMAND.sub(r"\\\\", text)
    document, span, position = None, (0, 0), 0
    for _ in range(_ATTEMPTS):
        if not (opening := _OPENING.search(text, position)):
            break
        try:
            document, position = _DECODER.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            return document, span
        span = opening.start(), position
    return document, span
