"""Is the answer that we read the one that the source recorded?"""

import re
from contextlib import suppress

from benchmarks.evaluate.corpus import Corpus, Row
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.answers import served_answer
from saidwhy.detectors.core.finding import Undecided


def _value(written: str) -> float | str:
    """Deliberately not the product's own comparison, which would mark its own work."""
    text = re.sub(r"[\s$,]|\\[()]", "", written.lower()).rstrip(".")
    number = re.fullmatch(r"(?:[a-z]=)?(-?\d+(?:\.\d+)?)[a-z%]*", text)
    return float(number[1]) if number else text


async def _grade(row: Row) -> str:
    with suppress(Undecided):
        answer = await served_answer(corpus.case(row))
        if answer.short is not None:
            return (
                "right" if _value(row["answer"]) in (_value(answer.short), _value(answer.words)) else "wrong"
            )
    return "abstained"


async def measure(corpus: Corpus) -> list[Figure]:
    graded = [(row, await _grade(row)) for row in corpus.rows("corpus/answers")]
    right = [(row["source"], grade == "right") for row, grade in graded]
    free = [(row["source"], grade == "right") for row, grade in graded if "model" in row["answer_origin"]]
    return [
        mean("Answers read right", right, at_least=0.985),
        mean("Free-form answers read right", free, at_least=0.97),
        mean("Answers misread", [(row["source"], grade == "wrong") for row, grade in graded], at_most=0.01),
    ]
