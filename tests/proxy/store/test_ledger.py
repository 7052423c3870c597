from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from saidwhy.proxy.store.ledger import Amount, Cap, Ledger, Page, Wanted
from support.budgets import HOUR, Clock, want

ALL = Cap("all", 1000)
DAY = date(2030, 1, 1)


@pytest.fixture
def ledger(store):
    return Ledger(store.database, Clock())


def test_a_lease_that_is_never_given_back_costs_it_all_and_survives_a_restart(opened):
    first = opened().ledger
    leased = first.lease(Page((ALL,), first.today()), Amount(600))
    assert opened().ledger.spent()["all"] == leased


@pytest.mark.parametrize(("cap", "leased"), [(10, 10), (10_010, 110), (10**9, 2010)])
def test_a_block_is_a_hundredth_of_what_is_left_at_the_most(ledger, cap, leased):
    assert ledger.lease(Page((Cap("all", cap),), DAY), Amount(10)).tokens == leased


def test_a_block_is_as_small_in_dollars(ledger):
    leased = ledger.lease(Page((Cap("all", 10**9, 101.0),), DAY), Amount(10, 1.0))
    assert leased == Amount(20, 2.0)


def test_a_lease_is_booked_against_every_cap_or_none(ledger):
    assert ledger.lease(Page((ALL, Cap("route:a", dollars=1.0)), DAY), Amount(10, 1.5)) is None
    assert ledger.spent() == {}


def test_racing_stores_never_pass_the_cap(opened):
    ledgers = [opened().ledger for _ in range(4)]
    with ThreadPoolExecutor(8) as pool:
        leases = list(pool.map(lambda n: ledgers[n % 4].lease(Page((ALL,), DAY), Amount(70)), range(40)))
    assert 930 < sum(leased.tokens for leased in leases if leased) <= 1000


def test_what_is_given_back_after_midnight_goes_to_its_own_day(ledger):
    leased = ledger.lease(page := Page((ALL,), DAY), Amount(900))
    ledger.clock.now += 13 * HOUR
    ledger.book({page: Amount(50) - leased})
    assert ledger.left(Page((ALL,), ledger.today())).tokens == 1000
    assert [(day.day, day.tokens) for day in ledger.history(DAY)] == [(DAY, 50)]


def test_demand_adds_up_by_the_hour_and_that_of_a_clock_set_ahead_is_left_out(ledger):
    noon = int(ledger.clock.now // HOUR)
    for hour in (noon - 3, noon, noon, noon + 5):
        ledger.clock.now = hour * HOUR
        want(ledger, "lead", 10)
    ledger.clock.now = noon * HOUR
    assert ledger.demand(hours=2) == {Wanted("all", noon, "lead"): Amount(20)}


def test_the_pause_switch_is_shared(opened):
    one, other = opened().ledger, opened().ledger
    for paused in (True, True, False):
        one.set_paused(paused)
        assert other.paused() is paused
