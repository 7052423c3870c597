"""The stopping rules' error rates and costs, computed exactly from the code that runs them."""

from collections import defaultdict
from functools import partial
from random import Random

import pytest

from saidwhy.detectors.experiments.placebos import placebos
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.experiments.statistics import Tally, agreement_test, lead_test
from support.scripted import make_case

DEFAULT = PROFILES["default"].rule


def coin(chance, random):
    async def draw(number):
        return random.random() < chance

    return draw


class Wants(Exception):
    """The rule asks for one more replay, of this arm."""


async def run(rule, outcomes):
    async def draw(arm, number):
        if number == len(outcomes[arm]):
            raise Wants(arm)
        return outcomes[arm][number]

    return await lead_test(partial(draw, 0), partial(draw, 1), rule, Random(0))


async def exactly(rule, *chances):
    """The chance of an effect and the mean number of replays, given each arm's chance of holding."""
    effect = replays = 0.0
    runs = {((), ()): 1.0}
    while runs:
        longer, alike = defaultdict(float), {}
        for outcomes, chance in runs.items():
            try:
                effect += chance * (await run(rule, outcomes)).effect
            except Wants as wants:
                (arm,) = wants.args
                replays += chance
                # Live runs of one length and the same counts go on alike, so one stands for them all.
                outcomes = alike.setdefault(tuple(map(sum, outcomes)), outcomes)
                for held, share in ((True, chances[arm]), (False, 1 - chances[arm])):
                    grown = tuple((*one, held) if at == arm else one for at, one in enumerate(outcomes))
                    longer[grown] += chance * share
        runs = longer
    return effect, replays


@pytest.mark.parametrize(
    ("profile", "control", "probe", "percent", "replays"),
    [
        ("economy", 0.5, 0.5, 3.906, 4.2),
        ("economy", 0.95, 0.95, 0.040, 3.2),
        ("economy", 1, 0, 100, 6),
        ("economy", 0.9, 0.1, 81.842, 6.6),
        ("economy", 0.8, 0.3, 37.582, 6.0),
        ("default", 0.5, 0.5, 0.240, 7.0),
        ("default", 0.7, 0.7, 0.095, 6.1),
        ("default", 0.95, 0.95, 0, 3.7),
        ("default", 1, 1, 0, 3),
        ("default", 1, 0, 100, 10),
        ("default", 0.9, 0.1, 95.803, 16.2),
        ("default", 0.8, 0.3, 40.559, 18.7),
        ("strict", 0.5, 0.5, 0.015, 6.6),
        ("strict", 0.95, 0.95, 0, 3.6),
        ("strict", 1, 0, 100, 14),
        ("strict", 0.9, 0.1, 89.265, 21.8),
        ("strict", 0.8, 0.3, 15.969, 18.6),
    ],
)
async def test_the_published_figures(profile, control, probe, percent, replays):
    effect, cost = await exactly(PROFILES[profile].rule, control, probe)
    assert (round(100 * effect, 3), round(cost, 1)) == (percent, replays)


@pytest.mark.parametrize("profile", PROFILES)
async def test_a_bound_is_the_chance_of_a_false_effect_on_the_worst_null(profile):
    """The test is one-sided: an answer that holds better in the probe arm is a null too."""
    rule = PROFILES[profile].rule
    nulls = [*((step / 20, step / 20) for step in range(21)), (0.45, 0.55), (0.1, 0.9)]
    worst = max([(await exactly(rule, *null))[0] for null in nulls])
    assert 0.99 * rule.bound < worst <= rule.bound


def test_the_profiles_are_in_order_of_strictness():
    economy, default, strict = (PROFILES[name].rule.bound for name in ("economy", "default", "strict"))
    assert economy > 0.0025 >= default > strict


@pytest.mark.parametrize("profile", PROFILES)
@pytest.mark.parametrize("size", [0, 40, 500])
def test_every_pair_has_a_wording_of_its_own(profile, size):
    assert len(set(placebos(make_case("Well?", "Yes."), size))) >= len(PROFILES[profile].rule.leads)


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

        await lead_test(partial(draw, "control"), partial(draw, "probe"), DEFAULT, Random(seed))
        return order[0]

    assert {await first_arm(seed) for seed in range(10)} == {"control", "probe"}


def test_a_gap_that_is_no_effect_scores_half():
    assert [Tally([True], [False], effect).score for effect in (True, False)] == [1, 0.5]
