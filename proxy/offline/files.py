"""Reads the JSON values of a log file, each with its place. A bad one does not hide those after it."""

import gzip
import io
import itertools
import json
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from saidwhy.proxy.providers import Unreadable, parse_json

_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
_SPANS_LINES = re.compile(r"\s*\[|.*[{\[,]\s*$")
"""The first line of an array or of an indented object, and never a line of JSON Lines."""
_NEXT_VALUE = re.compile(r"[^\s\ufeff\[\],]")
"""Passes over an array's own punctuation, so that its items are read, and fail, one by one."""
_NOT_BLANK = re.compile(r"\S")

_Line = tuple[int, str, Callable[[], str]]
"""Of a line that is not blank: its number, its text, and a way to read all that follows."""


@dataclass(frozen=True)
class Entry:
    place: str
    value: Any


@dataclass(frozen=True)
class BadEntry:
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def entries(path: Path, limit: int) -> Iterator[Entry | BadEntry]:
    """From JSON Lines, an array or indented objects; `-` is standard input. `limit` bounds one value."""
    name = "standard input" if path == Path("-") else str(path)
    if path.name.lower().removesuffix(".gz").endswith(_TABLES):
        yield BadEntry(name, "is a table; export it as JSON or JSON Lines")
        return
    try:
        with _open(path) as file:
            yield from _read(name, _lines(file, limit), limit)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        yield BadEntry(name, f"cannot be read: {getattr(error, 'strerror', None) or error}")


def entries_in(body: bytes, limit: int) -> Iterator[Entry | BadEntry]:
    """The same, from the body of a request."""
    try:
        text = _as_text(io.BufferedReader(io.BytesIO(body))).read()
        yield from _read("the body", _lines_in(text), limit)
    except UnicodeError:
        yield BadEntry("the body", "is not UTF-8 text")


def _open(path: Path) -> IO[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return _as_text(opener(sys.stdin.fileno() if path == Path("-") else path, "rb"))


def _as_text(data: io.BufferedReader) -> IO[str]:
    """In the encodings that `json.loads` takes. A byte that fits none is kept, to fail its line alone."""
    return io.TextIOWrapper(data, json.detect_encoding(data.peek(4)), "surrogateescape")


def _read(name: str, lines: Iterator[_Line], limit: int) -> Iterator[Entry | BadEntry]:
    is_json_lines = False  # Until one line proves it, as a comment or a log's banner may come first.
    for number, line, rest in lines:
        if not is_json_lines and "\0" in line:
            yield BadEntry(name, "is not text; if it is compressed, its name must end in .gz")
            return
        if not is_json_lines and _SPANS_LINES.match(line):
            yield from _values(name, "\n" * (number - 1) + line + rest(), limit)
            return
        yield (entry := _parse(f"{name}, line {number}", line, limit))
        is_json_lines |= isinstance(entry, Entry)


def _lines(file: IO[str], limit: int) -> Iterator[_Line]:
    """A line past the limit is cut there, and the rest of it is never held in memory."""
    for number, line in enumerate(iter(partial(file.readline, limit + 1), ""), 1):
        if line.strip():
            yield number, line, file.read
        while len(line) > limit and not line.endswith("\n"):
            line = file.readline(limit + 1)


def _lines_in(text: str) -> Iterator[_Line]:
    """It leaps over blank lines, of which a small post can hold millions."""
    number, end = 0, 0
    while found := _NOT_BLANK.search(text, end):
        start = max(end, text.rfind("\n", end, found.start()) + 1)
        number += text.count("\n", end, start) + 1
        end = text.find("\n", start) + 1 or len(text)
        yield number, text[start:end], lambda: text[end:]  # noqa: B023 - It is called before the next line.


def _parse(place: str, text: str, limit: int) -> Entry | BadEntry:
    if len(text) > limit:
        return BadEntry(place, f"is longer than {limit} characters; `max_body_mb` sets the limit")
    try:
        return Entry(place, parse_json(text.encode()))
    except UnicodeEncodeError:
        return BadEntry(place, "is not UTF-8 text; save the file as UTF-8")
    except Unreadable as error:
        return BadEntry(place, str(error))


class _Uncounted(str):
    """`json` would count the lines of the whole text again for each broken value."""

    def count(self, *_: object) -> int:
        return 0


def _values(name: str, text: str, limit: int) -> Iterator[Entry | BadEntry]:
    start, end, line, uncounted = 0, 0, 1, _Uncounted(text)
    for item in itertools.count(1):
        if not (found := _NEXT_VALUE.search(text, end)):
            return
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            end = json.JSONDecoder().raw_decode(uncounted, start)[1]
        except (ValueError, RecursionError):
            end = _next_object(text, start)
        yield _parse(f"{name}, item {item} on line {line}", text[start:end], limit)


def _next_object(text: str, broken: int) -> int:
    """Where to go on after a broken value: at the next line that opens an object and is indented alike."""
    indent = text[text.rfind("\n", 0, broken) + 1 : broken].replace("[", "")
    found = text.find(f"\n{indent}{{", broken)
    return len(text) if found < 0 else found
