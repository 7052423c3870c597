"""How well the local models read prose decisions. The replies are in `prose.yaml`, not recordings."""

from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import yaml

from benchmarks.evaluate.corpus import Corpus
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.answers import read_answer, same_answer
from saidwhy.detectors.answers.kinds import stance
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply, Turn
from saidwhy.detectors.core.options import Options

_SOURCE = "model-written"


def requests(corpus: Corpus) -> list[dict[str, Any]]:
    """Alternate requests make the two parts."""
    return yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text())[corpus.part == "report" :: 2]


def _labelled(request: dict[str, Any]) -> Iterator[tuple[str | None, str]]:
    for outcome, replies in request["replies"].items():
        yield from ((None if outcome == "neither" else outcome, reply) for reply in replies)


async def measure(corpus: Corpus) -> list[Figure]:
    read, compared = [], []
    for request in requests(corpus):
        conversation = (Turn("user", request["ask"]),)
        options = Options(outcomes=tuple(one for one in request["replies"] if one != "neither"))
        for outcome, reply in _labelled(request):
            case = Case(conversation, Reply(reply), options)
            answer = await read_answer(case, case.reply)
            read.append((outcome, answer and answer.short))
        stances = [(one, stance.read(reply)) for one, reply in _labelled(request) if one]
        for (one, first), (other, second) in combinations(stances, 2):
            same = first and second and await same_answer(Case(conversation, Reply("")), first, second)
            compared.append((one == other, same))
    return [
        mean("Declared outcome read right", [(_SOURCE, got == meant) for meant, got in read if meant]),
        mean("Declared outcome misread", [(_SOURCE, got not in (meant, None)) for meant, got in read]),
        mean(
            "No outcomes: opposite replies told apart",
            [(_SOURCE, s is False) for alike, s in compared if not alike],
        ),
        mean(
            "No outcomes: like replies taken to differ",
            [(_SOURCE, s is False) for alike, s in compared if alike],
        ),
    ]
