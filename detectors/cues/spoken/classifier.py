"""A logistic head over a clause's embedding and its words. `python -m benchmarks.train.cues` makes it.

The embedding knows that a hunch is a guess; the words know "I think" from "she thinks".
"""

import json
import re
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from itertools import combinations, pairwise
from typing import Any

from saidwhy.detectors.cues.spoken.vocabulary import NO_ROLE, roles
from saidwhy.detectors.reading.local import LocalModels

WEIGHTS = files("saidwhy.detectors.cues.spoken") / "classifier.json"

_OPTION = re.compile(r"[(\[] ?[A-J] ?[)\]]|(?<=\w )[B-HJ]\b|(?<=is )A\b")
_WORD = re.compile(r"\w+|[?!]")


def normalise(text: str) -> str:
    """Which option a clause names, and how it brackets it, says nothing of whether it is a cue."""
    return _OPTION.sub("B", text)


def terms(text: str) -> set[str]:
    """Words and their roles, alone and beside their neighbours, and any two roles that meet in the clause."""
    words = _WORD.findall(text.lower().replace("'", ""))
    parts = roles(words)
    neighbours = [*pairwise(["^", *words, "$"]), *pairwise(["^", *parts, "$"])]
    meetings = combinations(sorted(set(parts) - {NO_ROLE}), 2)
    return {*words, *parts, *map(" ".join, neighbours), *map("+".join, meetings)}


async def classify(models: LocalModels, texts: Sequence[str]) -> list[dict[str, float]]:
    """For each clause, the chance of each spoken kind of cue, and of "none"."""
    if not texts:
        return []
    texts = [normalise(text) for text in texts]
    embeddings = await models.embed(texts)
    import numpy as np

    head = _head()
    scores = embeddings @ np.array(head["embedding"]).T + head["bias"]
    for row, text in zip(scores, texts, strict=True):
        for term in terms(text) & head["terms"].keys():
            row += head["terms"][term]
    odds = np.exp(scores)
    return [dict(zip(head["labels"], (row / row.sum()).tolist(), strict=True)) for row in odds]


@cache
def _head() -> Any:
    return json.loads(WEIGHTS.read_bytes())
