import asyncio
from random import Random

import pytest
from sqlalchemy import event

from saidwhy.proxy.budget.purse import Purse
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from saidwhy.proxy.store.ledger import Amount, Cap, Ledger
from support.budgets import HOUR, Clock
from support.serving import with_store

CAPS = (Cap("all", 1000),)


@pytest.fixture
def database(tmp_path):
    return open_store(Settings(data_dir=with_store(tmp_path))).database


@pytest.fixture
def ledger(database):
    return Ledger(database, Clock())


def use(purse, hold, tokens):
    hold.amount -= Amount(tokens)
    purse.release(hold)


async def test_many_calls_share_one_lease_and_the_rest_goes_back(ledger, database):
    purse, commits = Purse(ledger), []
    event.listen(database.engine, "commit", commits.append)
    for _ in range(200):
        use(purse, await purse.take((Cap("all", 10**9),), Amount(500)), 100)
    await purse.give_back()
    assert (len(commits), ledger.spent()["all"].tokens) == (2, 20_000)


async def test_work_waits_for_what_other_work_gives_back(ledger):
    purse = Purse(ledger)
    first = await purse.take(CAPS, Amount(700))
    second = asyncio.create_task(purse.take(CAPS, Amount(700)))
    assert await purse.take(CAPS, Amount(1001)) is None, "what can never fit does not wait"
    assert not second.done()
    use(purse, first, 300)
    assert (await second).amount.tokens == 700


async def test_work_does_not_wait_for_what_could_not_go_to_its_own_cap(ledger):
    purse = Purse(ledger)
    await purse.take(CAPS, Amount(700))
    async with asyncio.timeout(60):
        assert await purse.take((*CAPS, Cap("route:small", 50)), Amount(100)) is None


async def test_work_that_waited_in_vain_is_refused(ledger):
    purse = Purse(ledger)
    first = await purse.take(CAPS, Amount(700))
    second = asyncio.create_task(purse.take(CAPS, Amount(700)))
    await asyncio.sleep(0)
    use(purse, first, 301)
    assert await second is None


async def test_what_is_billed_past_the_worst_case_is_booked_and_stops_later_calls(ledger):
    purse = Purse(ledger)
    use(purse, await purse.take(CAPS, Amount(10)), 5000)
    assert await purse.take(CAPS, Amount(10)) is None
    assert ledger.spent()["all"].tokens == 5000


async def test_yesterdays_hold_pays_for_no_call_today(ledger):
    purse = Purse(ledger)
    hold = await purse.take(CAPS, Amount(900))
    assert purse.split(hold, Amount(100))
    ledger.clock.now += 13 * HOUR
    assert purse.split(hold, Amount(100)) is None


@pytest.mark.parametrize("seed", range(3))
async def test_no_day_passes_its_cap_whoever_dies_and_however_the_clock_jumps(ledger, seed):
    random, used, start = Random(seed), {}, ledger.clock.now

    async def worker():
        purse = Purse(ledger)
        for _ in range(40):
            ledger.clock.now = start + random.uniform(-20, 20) * HOUR
            if hold := await purse.take(CAPS, Amount(random.randint(20, 100))):
                tokens = random.randint(10, hold.amount.tokens)
                used[hold.page.day] = used.get(hold.page.day, 0) + tokens
                use(purse, hold, tokens)
            if random.random() < 0.1:
                purse = Purse(ledger)  # Killed, with its lease.

    await asyncio.gather(*(worker() for _ in range(4)))
    booked = {day.day: day.tokens for day in ledger.history(min(used))}
    assert all(used[day] <= booked[day] <= 1000 for day in used) and max(booked.values()) > 900
