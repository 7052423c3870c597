"""Reads the JSON values of a log file, each with its place. A bad one does not hide those after it."""

import gzip
import itertools
import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from saidwhy.proxy.providers import Unreadable, parse_json

_NEXT_VALUE = re.compile(r"\S")
_HALF_EMOJI = re.compile("[\ud800-\udc7f\udd00-\udfff]")
_NEXT_OBJECT = re.compile(r"^\{", re.MULTILINE)


@dataclass(frozen=True)
class Entry:
    place: str
    value: Any


@dataclass(frozen=True)
class Problem:
    place: str
    cause: str

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def entries(path: Path, limit: int) -> Iterator[Entry | Problem]:
    """From JSON Lines, an array or indented objects; `-` is standard input. `limit` bounds one line."""
    name = "standard input" if path == Path("-") else str(path)
    try:
        with _open(path) as file:
            lines = ((number, line) for number, line in enumerate(_lines(file, limit), 1) if line.strip())
            if (first := next(lines, None)) is None:
                return
            number, line = first
            if "\0" in line:
                yield Problem(name, "is not UTF-8 text; save it as UTF-8, or name it .gz if it is compressed")
            elif line.lstrip().startswith("[") or line.strip() == "{":
                yield from _documents(name, "\n" * (number - 1) + line + file.read(), limit)
            else:
                for number, line in itertools.chain([first], lines):
                    yield _parse(f"{name}, line {number}", line, limit)
    except (OSError, EOFError, zlib.error) as error:
        yield Problem(name, f"cannot be read: {getattr(error, 'strerror', None) or error}")


def _open(path: Path) -> IO[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    source = sys.stdin.fileno() if path == Path("-") else path
    return opener(source, "rt", encoding="utf-8-sig", errors="surrogateescape")  # type: ignore[no-any-return]


def _lines(file: IO[str], limit: int) -> Iterable[str]:
    """A line past the limit is cut there, and the rest of it is never held in memory."""
    while line := file.readline(limit + 1):
        yield line
        while len(line) > limit and not line.endswith("\n"):
            line = file.readline(limit + 1)


def _parse(place: str, text: str, limit: int) -> Entry | Problem:
    if len(text) > limit:
        return Problem(place, f"is longer than {limit} characters; `max_body_mb` sets the limit")
    try:
        # Joined files keep their byte-order marks.
        return Entry(place, parse_json(text.removeprefix("\ufeff").encode()))
    except UnicodeEncodeError:
        return Problem(place, "is not UTF-8 text; save the file as UTF-8")
    except Unreadable as error:
        return Problem(place, str(error))


def _documents(name: str, text: str, limit: int) -> Iterator[Entry | Problem]:
    position = counted = 0
    line = 1
    while start := _NEXT_VALUE.search(text, position):
        line += text.count("\n", counted, counted := start.start())
        try:
            value, position = json.JSONDecoder().raw_decode(text, counted)
        except (ValueError, RecursionError) as error:
            yield Problem(
                f"{name}, line {getattr(error, 'lineno', line)}",
                f"is not valid JSON: {getattr(error, 'msg', 'too deep')}",
            )
            following = _NEXT_OBJECT.search(text, counted + 1)
            position = following.start() if following else len(text)
            continue
        if isinstance(value, list) and all(isinstance(item, dict) for item in value[:1]):
            for number, item in enumerate(value, 1):
                written = json.dumps(item, ensure_ascii=False)
                # Half an emoji stays an escape, and a byte that is not UTF-8 stays a fault.
                yield _parse(
                    f"{name}, item {number}", _HALF_EMOJI.sub(lambda m: ascii(m[0])[1:-1], written), limit
                )
        else:
            yield _parse(f"{name}, line {line}", text[counted:position], limit)
