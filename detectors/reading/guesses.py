"""The local models' stand-ins for a reader of answers.

They misread about one text in five. That hits both arms of an experiment alike, and costs only power.
Nothing without a control arm may rest on them.
"""

from contextlib import suppress
from dataclasses import replace
from statistics import fmean

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.reading.local import local_models

_EDGE = 3
"""Sentences read at each end of a reply. Small models lose a decision in a whole one."""
_MARGIN = 0.5
_LIKELY = 0.5


async def outcome(case: Case, text: str, declared: list[Answer]) -> Answer | None:
    """The outcome that the text supports, clearly ahead of the others."""
    spans = sentences(text)
    gist = " ".join(text[start:end] for start, end in dict.fromkeys(spans[:_EDGE] + spans[-_EDGE:]))
    with suppress(Inconclusive):
        if declared:
            inferences = await local_models(case).nli(
                [(gist, f"{one.words.rstrip('.')}.") for one in declared]
            )
            support = [one.entailment - one.contradiction for one in inferences]
            best, *others = sorted(support, reverse=True)
            if best - max(others, default=0) > _MARGIN:
                return replace(declared[support.index(best)], sure=False)
    return None


async def same(case: Case, a: Answer, b: Answer) -> bool | None:
    """For two phrases only. These models cannot say what a command or a query would do."""
    if not a.kind == b.kind == "text":
        return None
    first, second = (f"The answer is {one.words}." for one in (a, b))
    with suppress(Inconclusive):
        both_ways = await local_models(case).nli([(first, second), (second, first)])
        if fmean(one.contradiction for one in both_ways) > _LIKELY:
            return False
        return max(one.entailment for one in both_ways) > _LIKELY or None
    return None
