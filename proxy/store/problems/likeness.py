"""Whether two flags whose evidence is not identical have one cause.

The evidence sets the bar, and the passages must clear it: by the reader's names for them, else by their
embeddings, else by their letters. `python -m benchmarks.problems` measures the bars.
"""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import hypot, sqrt
from operator import mul
from statistics import fmean
from typing import Literal, NamedTuple

from saidwhy.detectors.core.cause import Cause
from saidwhy.proxy.store.words import words

Relation = Literal["same_kind", "same_field", "unrelated", "other_field"]


class _Bar(NamedTuple):
    embeddings: float
    letters: float


_BARS: dict[Relation, _Bar] = {
    "same_kind": _Bar(0.25, 0.0),
    "same_field": _Bar(0.45, 0.35),
    "unrelated": _Bar(0.45, 0.35),
    "other_field": _Bar(0.7, 0.6),
}
_NEAREST = 3
"""Of a problem's flags. By the nearest alone, one stray flag would draw in all that are like it."""
_SAME_NAME = 0.8
"""In letters. Two workers may coin a name at once, each in its own words."""


def pack(embedding: Sequence[float]) -> bytes:
    """A byte for each dimension: only its direction matters."""
    largest = max(map(abs, embedding)) or 1
    return array("b", (round(127 * value / largest) for value in embedding)).tobytes()


def plain(text: str | None) -> str:
    """Without case, marks or numbers, which vary between requests that one template made."""
    return " ".join(word for word in words(text or "") if not any(map(str.isdigit, word)))


@dataclass(frozen=True)
class Wording:
    cause: Cause
    vector: bytes | None = None

    @cached_property
    def letters(self) -> set[str]:
        return _letters(self.cause.passage)


def margin(new: Wording, known: Sequence[Wording]) -> float:
    """How far a flag clears the bar to join these flags of one problem. Below zero, it does not."""
    known = [one for one in known if one.cause.by_wording]
    if new.cause.topic and (topics := [one.cause.topic for one in known if one.cause.topic]):
        return max(_overlap(_letters(new.cause.topic), _letters(topic)) for topic in topics) - _SAME_NAME
    bars = [(one, _BARS[_relation(new.cause, one.cause)]) for one in known]
    margins = [
        _cosine(array("b", new.vector), array("b", one.vector)) - bar.embeddings
        for one, bar in bars
        if new.vector and one.vector and len(new.vector) == len(one.vector)
    ] or [_overlap(new.letters, one.letters) - bar.letters for one, bar in bars]
    return fmean(sorted(margins)[-_NEAREST:]) if margins else -1.0


def _relation(one: Cause, other: Cause) -> Relation:
    same_place = plain(one.field) == plain(other.field)
    if one.whole_field and other.whole_field and not same_place:
        return "other_field"
    if one.kind and one.kind == other.kind and (same_place or not (one.whole_field or other.whole_field)):
        return "same_kind"
    return "same_field" if same_place and (one.whole_field or other.whole_field) else "unrelated"


def _letters(text: str | None) -> set[str]:
    """Runs of three, which need no knowledge of a language's words."""
    spaced = f" {plain(text)} "
    return {spaced[at : at + 3] for at in range(len(spaced) - 2)}


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / (sqrt(len(one) * len(other)) or 1)


def _cosine(one: Sequence[int], other: Sequence[int]) -> float:
    return float(sum(map(mul, one, other))) / (hypot(*one) * hypot(*other) or 1)
