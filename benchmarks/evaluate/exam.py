"""Does the reader pass the exam that a served model has to?"""

from contextlib import suppress

from benchmarks.evaluate.corpus import Corpus
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.reader import exam


async def measure(corpus: Corpus) -> list[Figure]:
    marks = []
    for item in exam.items() if corpus.reader else ():
        with suppress(Inconclusive):
            marks.append((item.task.name, item.is_met_by(await corpus.reader.answer(item.sheet))))
    return [mean("Exam items right", marks, at_least=1 - exam.MISSES_ALLOWED / len(marks))] if marks else []
