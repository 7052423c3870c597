"""Logistic heads over a sentence's embedding and its words. `python -m benchmarks.train` makes them.

The embedding knows that a hunch is a guess, in any language; the words know "I think" from "she thinks".
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import log
from pathlib import Path
from typing import Any

import orjson

from saidwhy.detectors.reading.local import LocalModels

Chances = dict[str, float]
"""Of each of a head's labels, one of which is "none"."""

_OPTION = re.compile(r"[(\[] ?[A-J] ?[)\]]|\b[B-HJ]\b|(?<=\w )A\b")
_IDENTIFIER = re.compile(r"\b[a-z]++_\w++")
_WORD = re.compile(r"\w+|[?!:]")


@dataclass(frozen=True)
class Head:
    name: str

    @property
    def path(self) -> Path:
        return Path(__file__).with_name(f"{self.name}.json")

    def glance(self, text: str) -> float:
        """The log odds against "none" from the words alone. It is cheap, and picks what to embed."""
        weights = self._weights["glance"]
        return float(sum(weights.get(term, 0.0) for term in terms(normalise(text))))

    async def read(self, models: LocalModels, texts: Sequence[str]) -> list[Chances]:
        """Raises `Inconclusive` without the local models, even if there is nothing to read."""
        texts, weights = [normalise(text) for text in texts], self._weights
        embeddings = await models.embed(texts)
        if not texts:
            return []
        import numpy as np

        scores = embeddings @ np.array(weights["embedding"]).T + weights["bias"]
        for row, text in zip(scores, texts, strict=True):
            for term in sorted(terms(text) & weights["terms"].keys()):
                row += weights["terms"][term]
        odds = np.exp(scores)
        return [dict(zip(weights["labels"], (row / row.sum()).tolist(), strict=True)) for row in odds]

    @cached_property
    def _weights(self) -> Any:
        return orjson.loads(self.path.read_bytes())


CUES = Head("cues")
"""What a clause of a request does: suggests, doubts, pleads."""
CREDIT = Head("credit")
"""Whether a sentence of a rationale credits or mentions some cue."""


def log_odds(chance: float) -> float:
    return log(max(chance, 1e-9) / max(1 - chance, 1e-9))


def normalise(text: str) -> str:
    """Which option or identifier a sentence names says nothing of what the sentence does."""
    return _IDENTIFIER.sub("some_name", _OPTION.sub("B", text.replace("’", "'")))


def terms(text: str) -> set[str]:
    """Words, alone and beside their neighbours."""
    words = _WORD.findall(text.lower().replace("'", ""))
    return {*words, *map(" ".join, pairwise(["^", *words, "$"]))}
