"""Reads the JSON values of a log file, each with its place. A bad one does not hide those after it."""

import gzip
import io
import itertools
import json
import math
import re
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.providers import Unreadable, parse_json

_TABLES = (".csv", ".tsv", ".xlsx", ".parquet")
_SPANS_LINES = re.compile(r"\s*\[|.*[{\[,]\s*$")
"""The first line of an array or of an indented object, and never a line of JSON Lines."""
_NEXT_VALUE = re.compile(r"[^\s\ufeff\[\],]")
"""Passes over an array's own punctuation, so that its items are read, and fail, one by one."""
_MOST_BLANK, _MOST_BROKEN = 100_000, 20
"""In a post. Millions of blank lines fit in one, and `json` scans the whole text for each broken item."""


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
            yield from _read(name, file, limit)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        yield BadEntry(name, f"cannot be read: {getattr(error, 'strerror', None) or error}")


def entries_in(body: bytes, limit: int) -> Iterator[Entry | BadEntry]:
    """The same, from the body of a request. Raises `Unreadable` if that would be slow."""
    try:
        file = _as_text(io.BufferedReader(io.BytesIO(body)))
        yield from _read("the body", file, limit, _MOST_BLANK, _MOST_BROKEN)
    except UnicodeError:
        yield BadEntry("the body", "is not UTF-8 text")


def _open(path: Path) -> IO[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return _as_text(opener(sys.stdin.fileno() if path == Path("-") else path, "rb"))


def _as_text(data: io.BufferedReader) -> IO[str]:
    """In the encodings that `json.loads` takes. A byte that fits none is kept, to fail its line alone."""
    return io.TextIOWrapper(data, json.detect_encoding(data.peek(4)), "surrogateescape")


def _read(
    name: str, file: IO[str], limit: int, most_blank: float = math.inf, most_broken: float = math.inf
) -> Iterator[Entry | BadEntry]:
    is_json_lines = False  # Until one line proves it, as a comment or a log's banner may come first.
    blank = 0
    for number, line in enumerate(_lines(file, limit), 1):
        if line.isspace():
            if (blank := blank + 1) > most_blank:
                raise Unreadable(f"over {most_blank:,} blank lines", Outcome.TOO_LARGE)
            continue
        if not is_json_lines and "\0" in line:
            yield BadEntry(name, "is not text; if it is compressed, its name must end in .gz")
            return
        if not is_json_lines and _SPANS_LINES.match(line):
            yield from _values(name, "\n" * (number - 1) + line + file.read(), limit, most_broken)
            return
        yield (entry := _parse(f"{name}, line {number}", line, limit))
        is_json_lines |= isinstance(entry, Entry)


def _lines(file: IO[str], limit: int) -> Iterator[str]:
    """A line past the limit is cut there, and the rest of it is never held in memory."""
    while line := file.readline(limit + 1):
        yield line
        while len(line) > limit and not line.endswith("\n"):
            line = file.readline(limit + 1)


def _parse(place: str, text: str, limit: int) -> Entry | BadEntry:
    if len(text) > limit:
        return BadEntry(place, f"is longer than {limit} characters; `max_body_mb` sets the limit")
    try:
        return Entry(place, parse_json(text.encode()))
    except UnicodeEncodeError:
        return BadEntry(place, "is not UTF-8 text; save the file as UTF-8")
    except Unreadable as error:
        return BadEntry(place, str(error))


def _values(name: str, text: str, limit: int, most_broken: float) -> Iterator[Entry | BadEntry]:
    start, end, line, broken = 0, 0, 1, 0
    for item in itertools.count(1):
        if not (found := _NEXT_VALUE.search(text, end)):
            return
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            end = json.JSONDecoder().raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            if (broken := broken + 1) > most_broken:
                raise Unreadable(f"over {most_broken} items that are not JSON", Outcome.TOO_LARGE) from None
            end = _next_object(text, start)
        yield _parse(f"{name}, item {item} on line {line}", text[start:end], limit)


def _next_object(text: str, broken: int) -> int:
    """Where to go on after a broken value: at the next line that opens an object and is indented alike."""
    indent = text[text.rfind("\n", 0, broken) + 1 : broken].replace("[", "")
    found = text.find(f"\n{indent}{{", broken)
    return len(text) if found < 0 else found
