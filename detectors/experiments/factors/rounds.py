"""Going round a fixed set of requests until every factor is decided."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from random import Random

from saidwhy.detectors.experiments.factors.sample import Sample
from saidwhy.detectors.experiments.factors.study import Study

Visit = Callable[[int, Study], Awaitable[None]]
"""Does for the request at this index what the study wants of it. To raise is to end the study."""

_BATCH = 8
_MOST_IDLE_ROUNDS = 3


async def go_round(
    samples: Sequence[Sample],
    visit: Visit,
    random: Random,
    listed: Mapping[str, Sequence[str]] | None = None,
    watch: Callable[[Study], None] = lambda _: None,
) -> None:
    """Each round visits every request once, in a new order. It ends too if rounds stop adding anything."""
    study, idle_rounds, gained = Study(samples, listed), 0, _gained(samples)
    while idle_rounds < _MOST_IDLE_ROUNDS:
        idle_rounds += 1
        for batch in _batches(len(samples), random):
            if not (study.wants_pairs or study.wants_reading):
                return
            # All of a batch run to their end, so that what was paid for is kept.
            ends = await asyncio.gather(*(visit(index, study) for index in batch), return_exceptions=True)
            if gained != (gained := _gained(samples)):
                idle_rounds = 0
                watch(study := study.renewed())
            if failure := next((end for end in ends if end), None):
                raise failure


def _batches(count: int, random: Random) -> Iterator[list[int]]:
    order = random.sample(range(count), count)
    return (order[start : start + _BATCH] for start in range(0, count, _BATCH))


def _gained(samples: Sequence[Sample]) -> int:
    return sum(len(one.pairs) + len(one.lost) + one.misread + (one.read is not None) for one in samples)
