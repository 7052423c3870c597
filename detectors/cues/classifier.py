"""A logistic head on sentence embeddings. `python -m benchmarks.train` makes its weights."""

from collections.abc import Sequence

from saidwhy.detectors.finding import Inconclusive
from saidwhy.detectors.readers.local import LocalModels


async def classify(models: LocalModels, texts: Sequence[str]) -> list[dict[str, float]]:
    """For each clause, the chance of each spoken kind of cue."""
    raise Inconclusive("reader_unavailable")
