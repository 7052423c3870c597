"""How many audits a second a fleet's one cap can serve, with leases and without.

    PYTHONPATH=tests python -m benchmarks.leases

Real PostgreSQL, and worker processes that do only what an audit does to the budget: draw its lots, hold ten
replays, and book two readings and eight replays. Then a worker is killed while the others spend a small cap.
"""

import asyncio
import multiprocessing
import time

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.budget.scheduler import Scheduler
from saidwhy.proxy.config import Settings
from saidwhy.proxy.providers import Usage
from saidwhy.proxy.store import ledger, open_store
from support.servers import Postgres

WORKERS, AT_ONCE, SECONDS = 4, 25, 8
USUAL, WORST = Usage(1000, 100), Usage(4000, 500)
CALL_SECONDS = 0.005


async def audit(scheduler, settings, billed, leasing):
    account = Account(scheduler, settings, settings.route("default"), lambda _: None)
    async with scheduler.audit(), account.working("lead"):
        for number in range(10):
            if number == 2 and leasing:
                await account.admit(None, USUAL, WORST, 10)
            async with account.call("replay", "m", None, WORST) as bill:
                billed.value += USUAL.tokens
                await asyncio.sleep(CALL_SECONDS)
                bill.count(USUAL)
            if not leasing:
                await scheduler.purse.give_back()


def work(settings, leasing, paced, start, done, billed):
    async def one_after_another(scheduler, end):
        while time.monotonic() < end:
            try:
                await audit(scheduler, settings, billed, leasing)
            except Inconclusive:
                return
            done.value += 1

    async def run():
        scheduler = Scheduler(open_store(settings).ledger, paced=paced)
        start.wait()
        end = time.monotonic() + SECONDS
        await asyncio.gather(*(one_after_another(scheduler, end) for _ in range(AT_ONCE)))

    if not leasing:  # Each call is then booked before it is made, and corrected after.
        ledger._BLOCK_CALLS = 0
    asyncio.run(run())


def fleet(postgres, cap, *, leasing=True, kill=False):
    """Audits a second, the tokens that were used, and those that were booked."""
    settings = Settings(database_url=postgres.new_database(), daily_tokens=cap)
    store, context = open_store(settings), multiprocessing.get_context("spawn")
    start = context.Barrier(WORKERS + 1)
    counts = [(context.RawValue("q"), context.RawValue("q")) for _ in range(WORKERS)]
    workers = [
        context.Process(target=work, args=(settings, leasing, not kill, start, *own)) for own in counts
    ]
    for worker in workers:
        worker.start()
    start.wait()
    began = time.monotonic()
    if kill:
        while counts[0][0].value < AT_ONCE:
            time.sleep(0.001)
        workers[0].kill()
    for worker in workers:
        worker.join()
    done, billed = (sum(count.value for count in column) for column in zip(*counts, strict=True))
    return done / (time.monotonic() - began), billed, store.ledger.spent()["all"].tokens


if __name__ == "__main__":
    with Postgres() as postgres:
        (alone, *_), (leased, used, booked) = (fleet(postgres, 10**13, leasing=on) for on in (False, True))
        print(f"Audits a second: {alone:.0f} with each call booked, {leased:.0f} with leases.")
        print(f"That is {leased / alone:.1f} times as many. Used {used:,} tokens, and booked {booked:,}.")
        _, used, booked = fleet(postgres, cap := 20_000_000, kill=True)
        print(f"With a worker killed, under a cap of {cap:,}: used {used:,}, and booked {booked:,}.")
