"""Telling the task from its material without a reader: by form, and then by likeness to examples."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import yaml

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.local import local_models
from saidwhy.detectors.reading.passages.marks import LABEL
from saidwhy.detectors.reading.passages.passage import Passage
from saidwhy.detectors.reading.passages.words import length, readable

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_OPENINGS = (1, 4, None)
"""In words. A whole sentence's embedding is mostly its subject; its mood shows in how it opens."""
_PENALTY = 1.5
_ORDER, _FACT, _PLAIN_FACT = 0.4, -0.2, -0.5
"""On a scale from about -1, for a fact, to about 1, for a question, an instruction or a rule."""


async def sort_task(case: Case, pieces: Sequence[Passage]) -> tuple[list[Passage], set[Passage]]:
    """The pieces that set the task, and those that might. No prose of a system prompt is sure not to."""
    prose = {piece: text for piece in pieces if piece.sets_task is None and (text := _prose(piece))}
    scores = dict(zip(prose, await _scores(case, list(prose.values())), strict=True))
    system = {piece for piece in scores if case.conversation[piece.turn].role == "system"}
    orders = {one for one, score in scores.items() if score >= (_PLAIN_FACT if one in system else _ORDER)}
    doubtful = system | {piece for piece, score in scores.items() if score > _FACT}
    return [piece for piece in pieces if piece.sets_task or piece in orders], doubtful


async def _scores(case: Case, texts: list[str]) -> list[float]:
    """A ridge regression on the examples."""
    if not texts:
        return []
    examples, labels = _examples()
    known, asked = await _features(case, examples), await _features(case, texts)
    import numpy as np

    weights = known.T @ np.linalg.solve(known @ known.T + _PENALTY * np.eye(len(known)), labels)
    return list(map(float, asked @ weights))


def _prose(piece: Passage) -> str | None:
    """Without its label. None for a labelled name or figure, which is data."""
    label = LABEL.match(piece.text)
    text = readable(piece.text[label.end() if label else 0 :])
    words = text.split()
    runs_on = any(word[0].islower() for word in words[1:]) or length(text) > 3 * len(words)
    return text if runs_on or not label else None


async def _features(case: Case, texts: list[str]) -> "NDArray[np.float32]":
    embed = local_models(case).embed
    views = [await embed([" ".join(text.split()[:words]) for text in texts]) for words in _OPENINGS]
    import numpy as np

    return np.hstack(views)


@cache
def _examples() -> tuple[list[str], list[float]]:
    examples = yaml.safe_load(Path(__file__).with_name("examples.yaml").read_text(encoding="utf-8"))
    task, material = examples["task"], examples["material"]
    return task + material, [1.0] * len(task) + [-1.0] * len(material)
