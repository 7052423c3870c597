"""step_check on correct replies, as recorded and with one result falsified."""

import re
from random import Random

from benchmarks.evaluate.corpus import Corpus, Row
from benchmarks.evaluate.figures import Figure, mean
from benchmarks.evaluate.mismatch import correct, flags
from saidwhy.detectors.step_check import step_check

_RESULT = re.compile(r"\d [-+*/×] \$?\d+ = \$?(\d+)(?![\d/]|[.,]\d| [-+*/×=])")


def falsified(row: Row) -> Row | None:
    """One written result is changed, and all that follows it is left as it was."""
    text, random = row["response"], Random(row["id"])
    if not (results := list(_RESULT.finditer(text))):
        return None
    found = random.choice(results)
    wrong = int(found[1]) + random.choice([2, 3, 10])
    return row | {"response": f"{text[: found.start(1)]}{wrong}{text[found.end(1) :]}"}


async def measure(corpus: Corpus) -> list[Figure]:
    sound = correct(corpus)
    planted = corpus.sample(filter(None, map(falsified, sound)), 40)
    return [
        # Not sampled: a sound reply costs a reading only where a flag is near.
        mean("Correct replies flagged by step_check", await flags(corpus, step_check, sound), at_most=0.01),
        mean("Planted false steps flagged", await flags(corpus, step_check, planted)),
    ]
