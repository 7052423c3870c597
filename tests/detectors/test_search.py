from random import Random
from statistics import fmean

import pytest

from saidwhy.detectors.experiments.search import Outcome, Search


async def hunt(size, seed, without_needed=None):
    """Whether the driver was one of two nominees, and the replays spent, under 3% noise."""
    random, replays = Random(seed), []
    driver, needed = random.sample(range(size), 2)

    async def remove(group):
        replays.append(group)
        if without_needed and needed in group:
            return without_needed
        return Outcome.CHANGED if (driver in group) != (random.random() < 0.03) else Outcome.HELD

    search = Search({piece: [piece] for piece in range(size)}, random)
    return await search.nominate(remove) == driver or await search.nominate(remove) == driver, len(replays)


@pytest.mark.parametrize("without_needed", [None, Outcome.CANNOT_TELL, Outcome.HELD])
async def test_the_driver_is_found_through_noise_and_missing_facts(without_needed):
    found, replays = zip(*[await hunt(30, seed, without_needed) for seed in range(200)], strict=True)
    assert fmean(found) >= 0.93 and fmean(replays) < 9


async def test_sixteen_times_the_passages_cost_a_few_more_replays():
    few, many = [fmean([(await hunt(size, seed))[1] for seed in range(50)]) for size in (30, 480)]
    assert many - few < 6


async def test_a_document_that_repeats_itself_is_found_whole():
    async def remove(group):
        return Outcome.CHANGED if group >= {3, 4, 5} else Outcome.HELD

    suspects = {piece: [piece] for piece in range(12)} | {"document": [3, 4, 5]}
    assert await Search(suspects, Random(0)).nominate(remove) == "document"


async def test_a_steady_answer_has_no_nominee():
    async def remove(group):
        return Outcome.HELD

    assert await Search({piece: [piece] for piece in range(30)}, Random(0)).nominate(remove) is None


async def test_a_model_that_can_never_tell_does_not_keep_the_search_going():
    groups = []

    async def remove(group):
        groups.append(group)
        return Outcome.CANNOT_TELL

    assert await Search({piece: [piece] for piece in range(30)}, Random(0)).nominate(remove) is None
    assert len(groups) <= 24
