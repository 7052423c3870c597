"""Is the answer that we read the one that the source recorded?"""

import re
from contextlib import suppress

from benchmarks.evaluate.corpus import Corpus, Row
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.finding import Undecided
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.answers import served_answer


def _value(written: str) -> float | str:
    """Deliberately not the product's own comparison, which would mark its own work."""
    text = re.sub(r"[\s$,]|\\[()]", "", written).rstrip(".")
    if len(text) == 1 and text.isalpha():
        return text  # One source's candidates are "m" and "M".
    number = re.fullmatch(r"(?:[a-z]=)?(-?\d+(?:\.\d+)?)[a-z%]*", text.lower())
    return float(number[1]) if number else text.lower()


async def _grade(corpus: Corpus, row: Row) -> str:
    with suppress(Undecided):
        answer = await served_answer(corpus.case(row))
        read = (_value(answer.short or ""), _value(answer.words))
        return "right" if _value(row["answer"]) in read else "wrong"
    return "abstained"


async def _figures(
    corpus: Corpus, name: str, rows: list[Row], read: float | None, misread: float
) -> list[Figure]:
    graded = [(row["source"], await _grade(corpus, row)) for row in rows]
    return [
        mean(
            f"{name}: answers read", [(source, grade == "right") for source, grade in graded], at_least=read
        ),
        mean(
            f"{name}: answers misread",
            [(source, grade == "wrong") for source, grade in graded],
            at_most=misread,
        ),
    ]


async def measure(corpus: Corpus) -> list[Figure]:
    replies = corpus.rows("field/replies")
    field = corpus.sample((row for row in replies if row["answer"] is not None), 130)
    quiz = corpus.sample(corpus.rows("corpus/answers"), 100)
    figures = [
        *await _figures(corpus, "Field", field, corpus.target(0.82, 0.95), 0.02),
        *await _figures(corpus, "Corpus", quiz, corpus.target(0.97, 0.99), 0.01),
    ]
    if corpus.reader:
        return figures
    cases = [(row["source"], corpus.case(row)) for row in replies if row["kind"] == "open"]
    found = [(source, syntax.answer_in(case, case.reply) is not None) for source, case in cases]
    return [*figures, mean("Field: open-ended replies given an answer by syntax", found, at_most=0.05)]
