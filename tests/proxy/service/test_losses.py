import asyncio
import time

import pytest
import redis

from saidwhy.proxy.audit.messages import Rerun
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.service import losses
from saidwhy.proxy.service.outcomes import OutcomeCounter
from saidwhy.proxy.service.redis_queue import RedisQueue
from saidwhy.proxy.service.upkeep import StoreUpkeep
from saidwhy.proxy.store import StoreError, open_store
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
