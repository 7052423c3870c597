"""Stored text, cut into runs for a page: marked, compared or folded away. No HTML is made here."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

_SHOWN = 320
"""Characters kept in view on each side of a mark, and at each end of a long text."""
_SHOWN_LINES = 6
_CONTEXT = 90
"""Characters on each side of a change in a diff."""

# Controls, surrogates, overrides of direction and tag characters: a model reads them, a person would not.
_UNSEEN = re.compile(
    r"[\0-\x08\x0b-\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)

Span = tuple[int, int]


@dataclass(frozen=True)
class Run:
    kind: Literal["plain", "folded", "mark", "del", "ins"]
    text: str


def visible(text: str) -> str:
    return _UNSEEN.sub(lambda match: f"⟨U+{ord(match[0]):04X}⟩", text)


def locate(text: str, passage: str, start: int = 0) -> Span | None:
    """Where `passage` is. `start` is only a hint, since redaction shifts offsets."""
    if not text.startswith(passage, start) and (start := text.find(passage)) < 0:
        return None
    return start, start + len(passage)


def marked(text: str, spans: Iterable[Span] = ()) -> list[Run]:
    """All of the text, with the spans marked and the middle of each long stretch folded."""
    runs: list[Run] = []
    position = 0
    for start, end in sorted(spans):
        start = max(start, position)
        if end > start:
            runs += [*_folded(text[position:start], "plain"), *_folded(text[start:end], "mark")]
            position = end
    return [run for run in (*runs, *_folded(text[position:], "plain")) if run.text]


def compared(text: str, changes: Iterable[tuple[Span, str]]) -> list[Run]:
    """What each change removes from the text and puts in its place, with a little context."""
    runs: list[Run] = []
    position = 0
    for (start, end), new in sorted(changes):
        old = text[start:end]
        lead = _common_words(old, new)
        tail = _common_words(old[lead:][::-1], new[lead:][::-1])
        before = text[position : start + lead]
        runs += [
            Run("plain", _between(before) if runs else _last(before)),
            Run("del", old[lead : len(old) - tail]),
            Run("ins", new[lead : len(new) - tail]),
        ]
        position = end - tail
    return [run for run in (*runs, Run("plain", _first(text[position:]))) if run.text]


def _folded(text: str, kind: Literal["plain", "mark"]) -> Iterator[Run]:
    head = "".join(text[:_SHOWN].splitlines(keepends=True)[:_SHOWN_LINES])
    tail = "".join(text[-_SHOWN:].splitlines(keepends=True)[-_SHOWN_LINES:])
    if " " in head[-30:] and not head.endswith("\n"):  # Fold between words, where there are any.
        head = head[: head.rindex(" ") + 1]
    if " " in tail[:30] and not text.removesuffix(tail).endswith("\n"):
        tail = tail[tail.index(" ") + 1 :]
    middle = text[len(head) : len(text) - len(tail)]
    if len(middle) < _SHOWN and middle.count("\n") < _SHOWN_LINES:
        yield Run(kind, text)
    else:
        yield from (Run(kind, head), Run("folded", middle), Run(kind, tail))


def _common_words(old: str, new: str) -> int:
    """The length of the whole words that both texts start with."""
    differences = (n for n, (one, other) in enumerate(zip(old, new, strict=False)) if one != other)
    return old.rfind(" ", 0, next(differences, min(len(old), len(new)))) + 1


def _first(text: str) -> str:
    return text if len(text) <= _CONTEXT else text[:_CONTEXT].rsplit(" ", 1)[0] + " …"


def _last(text: str) -> str:
    return text if len(text) <= _CONTEXT else "… " + text[-_CONTEXT:].split(" ", 1)[-1]


def _between(text: str) -> str:
    return text if len(text) <= 3 * _CONTEXT else _first(text) + _last(text).removeprefix("…")
