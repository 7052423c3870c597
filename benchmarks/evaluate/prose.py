"""How well prose decisions are read. The replies are in `prose.yaml`, not recordings."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from benchmarks.evaluate.corpus import Corpus
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply, Turn
from saidwhy.detectors.core.finding import Undecided
from saidwhy.detectors.core.options import Options
from saidwhy.detectors.reading.answers import served_answer

_SOURCE = "model-written"


def requests(corpus: Corpus) -> list[dict[str, Any]]:
    """Alternate requests make the two parts."""
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())[corpus.part == "report" :: 2]


def _labelled(request: dict[str, Any]) -> Iterator[tuple[str | None, str]]:
    for outcome, replies in request["replies"].items():
        yield from ((None if outcome == "neither" else outcome, reply) for reply in replies)


async def measure(corpus: Corpus) -> list[Figure]:
    read = []
    for request in requests(corpus)[: 5 if corpus.reader else None]:
        conversation = (Turn("user", request["ask"]),)
        options = Options(outcomes=tuple(one for one in request["replies"] if one != "neither"))
        for outcome, reply in _labelled(request):
            try:
                answer = await served_answer(Case(conversation, Reply(reply), options, reader=corpus.reader))
                read.append((outcome, answer.short if answer.option else None))
            except Undecided:
                read.append((outcome, None))
    return [
        mean("Declared outcome read right", [(_SOURCE, got == meant) for meant, got in read if meant]),
        mean("Declared outcome misread", [(_SOURCE, got not in (meant, None)) for meant, got in read]),
    ]
