"""Which fields a rationale is read as citing, for studies of factors. The cases are in `citations.yaml`."""

from contextlib import suppress
from pathlib import Path

import yaml

from benchmarks.evaluate.corpus import Corpus
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.citation import Explanation, named_in, read_in

_SOURCE = "model-written"


async def _cited(corpus: Corpus, rationale: str, fields: dict[str, str]) -> set[str]:
    explanation = Explanation(rationale, codes={})
    if not corpus.reader:
        return named_in(explanation, fields)
    with suppress(Inconclusive):
        return await read_in(Case((), Reply(rationale), reader=corpus.reader), explanation, fields)
    return set()


async def measure(corpus: Corpus) -> list[Figure]:
    """Nothing was tuned on these, so both parts take them all."""
    found, invented = [], []
    for request in yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text()):
        for rationale, *reasons in request["rationales"]:
            cited = await _cited(corpus, rationale, request["fields"])
            for field in request["fields"]:
                (found if field in reasons else invented).append((_SOURCE, field in cited))
    return [mean("Fields given as reasons, found", found), mean("Other fields, taken as cited", invented)]
