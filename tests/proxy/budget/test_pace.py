from collections import defaultdict
from random import Random

import pytest

from saidwhy.proxy.budget.pace import Pace, UsualCost
from saidwhy.proxy.store.ledger import Amount, Cap, Wanted

CAP = 2_000_000


def pace(hour=0, spent=0, cap=CAP, **wanted):
    demand = {Wanted("all", int(hour), kind): Amount(tokens) for kind, tokens in wanted.items()}
    return Pace(Cap("all", cap), Amount(spent), demand, hour)


def simulate(jobs, cap=CAP, seed=0):
    """`jobs` are an hour, a priority and a cost each. Gives those that ran, and the pace after the last."""
    random, spent, demand, ran = Random(seed), defaultdict(Amount), defaultdict(Amount), []
    usual = defaultdict(UsualCost)
    for hour, priority, tokens in sorted(jobs):
        now = Pace(Cap("all", cap), spent[hour // 24], demand, hour)
        chance = now.chance(priority, Amount(tokens * (priority == "routine")))
        if random.random() < chance and now.spent.tokens + tokens <= cap:
            spent[hour // 24] += Amount(tokens)
            usual[priority].start_one()
            usual[priority].add(Amount(tokens))
            ran.append((hour, priority, tokens))
        if chance:
            demand[Wanted("all", int(hour), priority)] += usual[priority].amount
    return ran, now


def steady(count, priority, tokens, hours=24):
    return [(hours * (number + 0.5) / count, priority, tokens) for number in range(count)]


def by_quarter(ran, priority, day=0):
    hours = [hour - 24 * day for hour, kind, _ in ran if kind == priority]
    return [sum(hour // 6 == quarter for hour in hours) for quarter in range(4)]


@pytest.mark.parametrize("hour", [0, 11.5, 23.9])
def test_a_new_budget_takes_a_tenth_of_routine_work_at_once_and_a_third_of_leads(hour):
    assert pace(hour).chance("routine", Amount(CAP / 10)) == pytest.approx(1)
    assert pace(hour).chance("routine", Amount(CAP / 2)) == pytest.approx(0.2)
    assert pace(hour, spent=CAP / 3, lead=CAP / 3).chance("lead", Amount()) == pytest.approx(1)


def test_each_priority_gets_what_those_above_leave_and_never_nothing():
    busy = pace(asked=10 * CAP, lead=CAP, routine=CAP / 10)
    chances = [busy.chance(priority, Amount()) for priority in ("asked", "lead", "routine")]
    assert chances == pytest.approx([0.05, 0.015, 0.03])
    assert pace(routine=50 * CAP).chance("lead", Amount()) == 1


def test_a_spent_cap_gives_no_chance_and_a_missing_one_every_chance():
    assert pace(spent=CAP).chance("asked", Amount()) == 0
    assert pace(cap=None, lead=10**12).chance("lead", Amount()) == 1


def test_dollars_are_paced_as_tokens_are():
    short = Pace(Cap("all", CAP, 10.0), Amount(), {Wanted("all", 0, "lead"): Amount(1, 20.0)}, 0)
    assert short.chance("lead", Amount()) == pytest.approx(0.25)
    assert (short.enough("tokens"), short.enough("dollars")) == (None, 400)


def test_leads_that_fit_are_served_all_day_however_much_routine_work_there_is():
    ran, _ = simulate(steady(80, "lead", 21_000) + steady(2000, "routine", 6000))
    assert min(by_quarter(ran, "lead")) >= 17 and all(by_quarter(ran, "routine"))


def test_under_lasting_overload_the_cap_is_used_and_spread_over_the_day():
    runs = [simulate(steady(1000, "lead", 20_000, hours=48), seed=seed) for seed in range(8)]
    quarters = by_quarter([job for ran, _ in runs for job in ran], "lead", day=1)
    assert [count / sum(quarters) for count in quarters] == pytest.approx([0.25] * 4, abs=0.07)
    assert all(last.spent.tokens > 0.95 * CAP for _, last in runs)


def test_one_flood_does_not_blind_the_next_day():
    ran, _ = simulate([(20, "lead", 20_000)] * 2000 + [(24 + hour, "lead", 20_000) for hour in range(24)])
    assert by_quarter(ran, "lead", day=1) == [6] * 4


@pytest.mark.parametrize("hours", [0.01, 8, 24])
def test_the_cap_that_is_said_to_be_enough_withholds_nothing(hours):
    jobs = steady(100, "lead", 21_000, hours) + steady(400, "routine", 6000, hours)
    ran, last = simulate(jobs)
    assert len(ran) < len(jobs)
    ran, last = simulate(jobs, cap=last.enough("tokens"))
    assert len(ran) >= 0.98 * len(jobs)


def test_work_too_large_to_start_counts_towards_enough_and_holds_nothing_else_back():
    refused = pace(refused=3 * CAP)
    assert refused.enough("tokens") >= 3 * CAP and refused.chance("routine", Amount(1000)) == 1
