import asyncio
import time
from dataclasses import replace

import pytest
import redis

from saidwhy.proxy.audit.messages import Rerun
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.ingest.messages import PostedCall
from saidwhy.proxy.service import losses
from saidwhy.proxy.service.opt_outs import SharedOptOuts
from saidwhy.proxy.service.outcomes import OutcomeCounter
from saidwhy.proxy.service.redis_queue import RedisQueue
from saidwhy.proxy.service.upkeep import StoreUpkeep
from saidwhy.proxy.store import StoreError, open_store
from saidwhy.proxy.store.stats import Window
from saidwhy.proxy.telemetry.metrics import Metrics
from support.servers import Redis


def job(id):
    return Rerun(id, time.time(), "default", "source", None)


class Process:
    """Its rounds are run by hand, each at its own time."""

    def __init__(self, settings, clock):
        self.jobs, self.clock, self.redis = [], clock, None
        self.outcomes = OutcomeCounter(Metrics(["default"], [], ""))
        self.upkeep = StoreUpkeep(settings, self.outcomes, set)
        self.losses = losses.Losses(
            self.upkeep,
            self.outcomes,
            lambda: self.jobs,
            lambda: self.redis.horizon if self.redis else time.time(),
        )


@pytest.fixture
def clock(monkeypatch):
    ahead, wall, monotonic = [0.0], time.time, time.monotonic
    monkeypatch.setattr(time, "time", lambda: wall() + ahead[0])
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + ahead[0])
    return ahead


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, tmp_path):
    if request.param == "sqlite":
        return Settings(data_dir=tmp_path)
    return Settings(database_url=request.getfixturevalue("postgres").new_database())


@pytest.fixture
def processes(settings, clock):
    open_store(settings).close()
    yield (both := (Process(settings, clock), Process(settings, clock)))
    for process in both:
        process.upkeep.store.close()


async def rounds(count, *processes):
    for _ in range(count):
        processes[0].clock[0] += 5
        for process in processes:
            if process.redis:
                await process.redis.tend()
            await process.losses._round()


def ends(process, ids):
    return [process.upkeep.store.jobs.outcome(id) for id in ids]


async def test_a_job_is_lost_only_once_its_process_is_silent_while_the_store_works(
    processes, clock, monkeypatch
):
    one, other = processes
    one.jobs = [job("held"), job("saved"), job("done")]
    await rounds(1, other, one)
    del one.jobs[1:]
    one.outcomes.ended("done", "default", "on_demand", Outcome.AUDITED)
    await rounds(8, other, one)

    def broken(*_):
        raise StoreError("it is down")

    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(one.upkeep.store.jobs, "note", broken)
        one.outcomes.ended("late", "default", "on_demand", Outcome.EXPIRED)
        await one.losses.save()
    clock[0] += 600
    await rounds(3, other)
    await rounds(1, one)
    assert ends(one, ["held", "saved", "done", "late"]) == [None, None, "audited", "expired"]

    await rounds(8, other)
    assert ends(one, ["held", "saved", "done"]) == ["lost", None, "audited"]


async def test_the_jobs_of_a_process_that_was_only_paused_are_counted_once(processes, clock):
    paused, other = processes
    store, always = other.upkeep.store, Window(0, 10**7)
    paused.jobs = [replace(job(id), trigger="sampled") for id in ("waits", "ends")]
    await rounds(1, paused)
    await rounds(8, other)
    assert store.stats.outcomes(always) == {"lost": 2}
    assert other.outcomes.metrics.render().count(b'outcome="lost",route="default",sampled="true"} 2') == 1

    clock[0] += 7200
    paused.outcomes.ended(paused.jobs.pop().id, "default", "sampled", Outcome.AUDITED)
    await rounds(2, paused, other)
    await paused.upkeep.save_outcomes()
    assert ends(other, ["waits", "ends"]) == [None, "audited"]
    assert store.stats.outcomes(always) == {"audited": 1}
    assert store.stats.requests(replace(always, step=1), "hour").total() == 1


async def test_ended_jobs_and_old_opt_outs_are_pruned(processes, clock, monkeypatch):
    one, store = processes[0], processes[0].upkeep.store
    monkeypatch.setattr("saidwhy.proxy.store.opt_outs._MOST_ROWS", 2)
    for outcome in (Outcome.KEPT, Outcome.EXPIRED):
        one.outcomes.ended(outcome.value, "default", "kept", outcome)
    await one.losses.save()
    for marks in (b"1", b"2", b"3"):
        store.opt_outs.add(marks, "stopped", None)
    for hours, jobs, opt_outs in ((2, [None, "expired"], [b"2", b"3"]), (25, [None, None], [])):
        clock[0] = hours * 3600
        store.prune()
        with monkeypatch.context() as patch:
            patch.setattr("saidwhy.proxy.store.opt_outs._MOST_ROWS", 10)
            assert [marks for _, marks in store.opt_outs.after(0)] == opt_outs
        assert ends(one, ["kept", "expired"]) == jobs


async def test_opt_outs_are_in_doubt_only_from_a_crash_to_the_next_start(processes, clock):
    async def start():
        await (opt_outs := SharedOptOuts(processes[0].upkeep, forwarding=False)).run()
        return opt_outs

    def call():
        clock[0] += 10
        return PostedCall("own", "default", None, began=time.time() - 2, ended=time.time() - 1)

    replica = SharedOptOuts(processes[1].upkeep, forwarding=True)
    await replica.save(until=time.time())
    while_idle, second = call(), await start()
    assert not await second.catch_up(), "the replica has yet to answer"
    await replica.save(until=time.time())
    assert await second.catch_up() and not second.may_have_missed(while_idle)

    after_its_crash = call()
    await start()
    later, last = call(), await start()
    assert await last.catch_up()
    assert [last.may_have_missed(one) for one in (while_idle, after_its_crash, later)] == [False, True, False]


async def test_a_job_is_lost_once_redis_no_longer_has_it(processes, settings):
    serve, worker = processes
    with Redis() as server, redis.Redis.from_url(server.url) as client:
        for process in processes:
            process.redis = RedisQueue(server.url, settings, process.outcomes.ended)
        for one in (job("done"), job("waits")):
            assert await serve.redis.put(one)
            serve.losses.sent_to_redis(one)
        await worker.redis.finish(await worker.redis.claim())
        worker.outcomes.ended("done", "default", "on_demand", Outcome.AUDITED)
        await rounds(1, worker, serve)

        server.kill()
        await rounds(8, worker, serve)
        assert ends(serve, ["done", "waits"]) == ["audited", None], "Redis may come back with it"
        server.start()
        client.flushall()
        await rounds(8, worker, serve)
        assert ends(serve, ["done", "waits"]) == ["audited", "lost"]


async def test_a_job_that_waits_long_in_redis_is_not_lost_and_one_that_expires_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(losses, "_ROUND_SECONDS", 0.1)
    open_store(settings := Settings(data_dir=tmp_path)).close()
    serve = Process(settings, None)
    with Redis() as server:
        serve.redis = RedisQueue(server.url, settings, serve.outcomes.ended)
        await serve.redis.put(one := job("waits"))
        serve.losses.sent_to_redis(one)
        for _ in range(25):
            await serve.redis.tend()
            await serve.losses._round()
            await asyncio.sleep(0.1)
        assert ends(serve, ["waits"]) == [None]
        serve.redis.configure(Settings(queue_seconds=0.001))
        await serve.redis.tend()
        await serve.losses.save()
        assert ends(serve, ["waits"]) == ["expired"]
