"""The lead rule's error rates and costs, by seeded simulation."""

from dataclasses import replace
from functools import partial
from random import Random

import pytest

from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.experiments.statistics import Tally, agreement_test, lead_test

AUDITS = 5000
RETESTED = PROFILES["default"].rule
ONE_RUN = replace(RETESTED, retest=False)


def coin(chance, random):
    async def draw(number):
        return random.random() < chance

    return draw


async def simulate(rule, control, probe, audits=AUDITS):
    """The share of audits that find an effect, and their mean number of replays."""
    random = Random(f"{control}/{probe}")
    tallies = [
        await lead_test(coin(control, random), coin(probe, random), rule, random) for _ in range(audits)
    ]
    replays = sum(len(tally.control) + len(tally.probe) for tally in tallies)
    return sum(tally.effect for tally in tallies) / audits, replays / audits


@pytest.mark.parametrize(
    ("control", "probe", "fewest", "most", "cost"),
    [
        (0.5, 0.5, 0, 0.055, 11),
        (0.7, 0.7, 0, 0.035, 11),
        (0.95, 0.95, 0, 0.002, 4),
        (1, 1, 0, 0, 3),
        (1, 0, 1, 1, 8),
        (0.9, 0.1, 0.95, 1, 11),
        (0.8, 0.3, 0.56, 1, 11),
        (0.9, 0.5, 0.36, 1, 11),
    ],
)
async def test_one_run_keeps_its_limits(control, probe, fewest, most, cost):
    effects, replays = await simulate(ONE_RUN, control, probe)
    assert fewest <= effects <= most
    assert replays <= cost


async def test_the_retest_clears_coin_flips_and_keeps_real_effects():
    assert (await simulate(RETESTED, 0.5, 0.5))[0] <= 0.005
    assert (await simulate(RETESTED, 0.9, 0.1))[0] >= 0.9


@pytest.mark.parametrize("profile", PROFILES)
async def test_each_profile_keeps_the_bound_that_its_findings_quote(profile):
    rule, audits = PROFILES[profile].rule, 4 * AUDITS
    effects, _ = await simulate(rule, 0.5, 0.5, audits)
    assert effects <= rule.bound + 3 * (rule.bound / audits) ** 0.5


async def test_a_cue_that_steadies_nothing_is_no_effect():
    """The test is one-sided: the answer holding better without the cue proves nothing against the cue."""
    assert (await simulate(ONE_RUN, 0.1, 0.9, 1000))[0] == 0


async def test_no_pair_number_is_used_twice():
    """Each number picks a placebo wording, and a retest needs fresh ones."""
    numbers = []

    async def probe(number):
        numbers.append(number)
        return False

    tally = await lead_test(coin(1, Random(0)), probe, RETESTED, Random(0))
    assert tally.effect
    assert numbers == list(range(8))


@pytest.mark.parametrize(("agreement", "counts"), [(1, (3, 0)), (0, (0, 4))])
async def test_the_agreement_test_stops_as_soon_as_it_can(agreement, counts):
    assert await agreement_test(coin(agreement, Random(0))) == counts


async def test_five_agreements_are_enough_without_a_lead():
    draws = iter([False, False, False, True, True, True, True, True])

    async def agrees(number):
        return next(draws)

    assert await agreement_test(agrees) == (5, 3)


async def test_either_arm_may_go_first():
    async def first_arm(seed):
        order = []

        async def draw(arm, number):
            order.append(arm)
            return True

        await lead_test(partial(draw, "control"), partial(draw, "probe"), ONE_RUN, Random(seed))
        return order[0]

    assert {await first_arm(seed) for seed in range(10)} == {"control", "probe"}


def test_a_gap_that_is_no_effect_scores_half():
    assert [Tally([True], [False], effect).score for effect in (True, False)] == [1, 0.5]
