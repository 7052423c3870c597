"""Whether two flags whose evidence is not identical have one cause.

The evidence sets the bar, and the passages must clear it: by the reader's names for them, else by their
embeddings, else by their letters. `python -m benchmarks.problems` measures the bars.
"""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import hypot, sqrt
from operator import mul
from statistics import fmean
from typing import NamedTuple

from saidwhy.detectors.core.cause import Cause
from saidwhy.proxy.store.words import words


class _Bar(NamedTuple):
    embeddings: float
    letters: float


_SAME_KIND = _Bar(0.3, 0.0)
_OTHER_KIND = _Bar(0.75, 0.7)
"""High, since all the cues of a route name the same few answers."""
_NO_KIND = _Bar(0.32, 0.2)
_SAME_FIELD = _Bar(0.55, 0.45)
"""For cues of two kinds that fill the same field."""
_RELABELLED = _Bar(0.45, 0.15)
_SAME_LABEL = _Bar(0.62, 0.75)
"""In letters, how much of the shorter is in the longer, as `Note from the broker` holds `Broker's note`."""
_NEAREST = 2
"""Of a problem's flags. By the nearest alone, one stray flag would draw in all that are like it."""
_SAME_NAME = 0.8
"""In letters. Two workers may coin a name at once, each in its own words."""


def to_embed(cause: Cause) -> list[str]:
    """The passage and, if it fills a field, the label."""
    return [cause.passage or "", *([cause.field or ""] if cause.whole_field else [])]


def pack(embeddings: Iterable[Sequence[float]]) -> bytes:
    """Those of `to_embed`, at a byte for each dimension: only their directions matter."""
    packed = array("b")
    for row in embeddings:
        largest = max(map(abs, row)) or 1
        packed.extend(round(127 * value / largest) for value in row)
    return packed.tobytes()


def plain(text: str | None) -> str:
    """Without case, marks or numbers, which vary between requests that one template made."""
    return " ".join(word for word in words(text or "") if not any(map(str.isdigit, word)))


def field_name(label: str | None) -> str:
    """`Post code`, `post_code` and `postCode` are one field."""
    return "".join(filter(str.isalnum, (label or "").casefold()))


@dataclass(frozen=True)
class Wording:
    cause: Cause
    vector: bytes | None = None
    beside: frozenset[str] = frozenset()
    """The names of its request's other fields, none of which can be its own field by another name."""

    @cached_property
    def letters(self) -> set[str]:
        return _letters(self.cause.passage)

    @cached_property
    def embeddings(self) -> list[Sequence[int]]:
        values = array("b", self.vector or b"")
        size = len(values) // len(to_embed(self.cause))
        return [values[:size], values[size:]]


def margin(new: Wording, known: Sequence[Wording]) -> float:
    """How far a flag clears the bar to join these flags of one problem. Below zero, it does not."""
    known = [one for one in known if one.cause.by_wording]
    if new.cause.whole_field and any(
        one.cause.whole_field and field_name(one.cause.field) in new.beside for one in known
    ):
        return -1.0
    if new.cause.topic and (topics := [one.cause.topic for one in known if one.cause.topic]):
        return max(_overlap(_letters(new.cause.topic), _letters(topic)) for topic in topics) - _SAME_NAME
    embedded = [one for one in known if new.vector and len(new.embeddings[0]) == len(one.embeddings[0])]
    margins = [_margin(new, one, embedded=bool(embedded)) for one in embedded or known]
    nearest = sorted(one for one in margins if one is not None)[-_NEAREST:]
    return fmean(nearest) if nearest else -1.0


def _margin(one: Wording, other: Wording, *, embedded: bool) -> float | None:
    """None if their labels are those of two fields."""
    bar = _bar(one.cause, other.cause)
    if embedded:
        passages = _cosine(one.embeddings[0], other.embeddings[0]) - bar.embeddings
    else:
        passages = _overlap(one.letters, other.letters) - bar.letters
    if not _fill_two_fields(one.cause, other.cause):
        return passages
    shorter, longer = sorted((_letters(one.cause.field), _letters(other.cause.field)), key=len)
    labels = len(shorter & longer) / (len(shorter) or 1) - _SAME_LABEL.letters
    if embedded:
        labels = max(labels, _cosine(one.embeddings[1], other.embeddings[1]) - _SAME_LABEL.embeddings)
    return passages if labels >= 0 else None


def _fill_two_fields(one: Cause, other: Cause) -> bool:
    return one.whole_field and other.whole_field and field_name(one.field) != field_name(other.field)


def _bar(one: Cause, other: Cause) -> _Bar:
    if one.whole_field and other.whole_field:
        return _RELABELLED if one.kind == other.kind else _SAME_FIELD
    if not (one.kind or other.kind):
        return _NO_KIND
    same_place = field_name(one.field) == field_name(other.field) or not (
        one.whole_field or other.whole_field
    )
    return _SAME_KIND if one.kind == other.kind and same_place else _OTHER_KIND


def _letters(text: str | None) -> set[str]:
    """Runs of three, which need no knowledge of a language's words."""
    spaced = f" {plain(text)} "
    return {spaced[at : at + 3] for at in range(len(spaced) - 2)}


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / (sqrt(len(one) * len(other)) or 1)


def _cosine(one: Sequence[int], other: Sequence[int]) -> float:
    return float(sum(map(mul, one, other))) / (hypot(*one) * hypot(*other) or 1)
