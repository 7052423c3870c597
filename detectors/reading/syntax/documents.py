"""JSON as models write it: fenced, cut short, with stray quotes and commas, or as a Python dict."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from saidwhy.detectors.core.text import Span

Path = tuple[str | int, ...]

_OPENING = re.compile(r"""(?:\[\s*+)?\{\s*+["']""")
_AFTER_STRING = (
    r"""\s*+(?:[:}\]]|,\s*+(?:["'{}\[\]\d-]|(?i:true|false|null|none)\b|//|\Z)|\Z)|[ \r]*+\n\s*+["']"""
)
_NEXT_KEY = r"""\n[ ]{0,8}"\w{1,30}":[ ]"""
_TOKEN = re.compile(
    rf"""(?P<quote>["'])(?P<string>
         (?:[^"'\\\n]|\\.|(?!{_NEXT_KEY})\n|(?!(?P=quote)(?:{_AFTER_STRING}))["'])*+)(?P<end>["'\n]?)
       | [{{}}\[\]:] | (?P<bare>[^\s,:{{}}\[\]"'](?:[^,:{{}}\[\]"'\n/]|/(?!/))*+)""",
    re.S | re.X,
)
"""A quote ends a string only where JSON could go on after it. A line that opens with a key ends one too."""
_ESCAPE = re.compile(
    r"""(?:\\u[\da-fA-F]{4})++|\\(?!frac|boxed|binom|beta|begin|times|text|theta|tan|right)["\\/bfnrt]|\\'"""
)
"""TeX in a string is seldom escaped, and "\\frac" holds no form feed."""
_PYTHON = {"True": "true", "False": "false", "None": "null"}
_DEEPEST = 32
_MOST_TOKENS = 20_000


@dataclass
class Document:
    value: Any = None
    span: Span = (0, 0)
    leaves: dict[Path, Span] = field(default_factory=dict)
    """Where each plain value stands, without its quotes."""
    whole: bool = False
    """Whether it was read to its closing bracket."""


def documents(text: str, position: int = 0) -> Iterator[Document]:
    """The objects, and lists of objects, that stand in a text."""
    while opening := _OPENING.search(text, position):
        document = _document(text, opening.start())
        position = document.span[1]
        yield document


def _document(text: str, start: int) -> Document:
    document = Document()
    opened: list[tuple[Any, Path]] = []
    key, previous, end = None, "", start
    for count, token in enumerate(_TOKEN.finditer(text, start)):
        end = token.end()
        if len(opened) > _DEEPEST or count > _MOST_TOKENS or token["end"] == "":
            break
        if token[0] == ":":
            key = previous
        elif token[0] in "}]":
            opened.pop()
            key, document.whole = None, not opened
            if document.whole:
                break
        elif opened and isinstance(opened[-1][0], dict) and key is None and token[0] not in "{[":
            previous = _string(token)
        else:
            value = {} if token[0] == "{" else [] if token[0] == "[" else _plain(token)
            path, key = _add(document, opened, key or "", value), None
            if token[0] in "{[":
                opened.append((value, path))
            else:
                first = token.start("string" if token["quote"] else 0)
                document.leaves[path] = (
                    first,
                    first + len(token["string"] if token["quote"] else _string(token)),
                )
    document.span = start, end
    return document


def _add(document: Document, opened: list[tuple[Any, Path]], key: str, value: Any) -> Path:
    if not opened:
        document.value = value
        return ()
    holder, path = opened[-1]
    if isinstance(holder, list):
        holder.append(value)
        return (*path, len(holder) - 1)
    holder[key] = value
    return (*path, key)


def _string(token: re.Match[str]) -> str:
    if not token["quote"]:
        return token["bare"].rstrip()
    return _ESCAPE.sub(lambda one: "'" if one[0] == "\\'" else json.loads(f'"{one[0]}"'), token["string"])


def _plain(token: re.Match[str]) -> Any:
    written = _string(token)
    if not token["quote"]:
        with suppress(ValueError):
            return json.loads(_PYTHON.get(written, written))
    return written
