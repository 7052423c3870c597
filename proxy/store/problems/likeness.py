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

    def margin(self, other: "Wording") -> float:
        """How far the two clear their bar. Below zero, they are different causes."""
        if self.cause.topic and other.cause.topic:
            return _overlap(_letters(self.cause.topic), _letters(other.cause.topic)) - _SAME_NAME
        bar = _BARS[_relation(self.cause, other.cause)]
        if self.vector and other.vector and len(self.vector) == len(other.vector):
            return _cosine(array("b", self.vector), array("b", other.vector)) - bar.embeddings
        return _overlap(self._letters, other._letters) - bar.letters

    @cached_property
    def _letters(self) -> set[str]:
        return _letters(self.cause.passage)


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
