"""Several forwarders, PostgreSQL, Redis and workers: all real, and each made to fail under load."""

import asyncio
import time

import httpx
import pytest

from saidwhy.proxy.service.redis_queue import GROUP, STREAM, TAKEOVER_SECONDS
from support.fleet import OURS, Fleet, age_claims, claims
from support.load import Load, outcomes, settle
from support.provider import QUESTION, Provider
from support.servers import Postgres
from support.serving import Serving, eventually

CALLER = "sk-the-callers-own-secret-key"


@pytest.fixture
def fleet(tmp_path, postgres):
    with Fleet(tmp_path, postgres) as fleet:
        yield fleet


def test_several_forwarders_share_a_port_and_one_count(tmp_path):
    with Provider() as provider, Serving(tmp_path, provider.url, "--workers", 2, sample_rate=0) as serving:
        forwarders = eventually(lambda: len(found := serving.children("forwarding")) == 2 and found)
        for turn, frozen in enumerate(forwarders, 1):
            frozen.suspend()  # So the other must answer.
            for _ in range(5):
                httpx.post(
                    f"{serving.url}/v1/chat/completions", json={"messages": []}, timeout=60
                ).raise_for_status()
            eventually(lambda turn=turn: serving.metric("saidwhy_requests_total", status="200") == 5 * turn)
            frozen.resume()


def test_jobs_wait_without_the_callers_key_and_workers_share_one_cap(fleet):
    fleet.settings["daily_tokens"] = 3000
    fleet.client.xadd(STREAM, {"route": "default", "trigger": "sampled"}, id="1-1")  # Queued in 1970.
    fleet.client.xgroup_create(STREAM, GROUP, "0")
    serve = fleet.start("serve")
    eventually(lambda: outcomes([serve], outcome="expired") == 1)
    keys = {"Authorization": f"Bearer {CALLER}", "X-Gateway-Pass": CALLER, "Cookie": CALLER}
    serve.chat(f"My key is {CALLER}. {QUESTION}", keys, path=f"/v1/chat/completions?key={CALLER}")
    held = repr(eventually(lambda: fleet.client.xrange(STREAM)))
    assert "Vienna" in held and CALLER not in held and not serve.children("audit")

    workers = [fleet.start("worker"), fleet.start("worker")]
    for _ in range(20):
        serve.chat(QUESTION)
    eventually(lambda: outcomes(workers, outcome="audited") == 21)
    assert all(outcomes([worker], outcome="audited") for worker in workers)
    assert {call.headers["Authorization"] for call in fleet.provider.replays} == {f"Bearer {OURS}"}
    assert 0 < 60 * len(fleet.provider.replays) <= 3000, "with no cap, there would be 63"
    assert fleet.client.xlen(STREAM) == 0


def test_a_live_worker_renews_its_claims_and_a_dead_ones_are_taken_over(fleet):
    def longest_quiet():
        return max(claim["time_since_delivered"] for claim in claims(fleet.client)) / 1000

    fleet.provider.on_replay = lambda call: asyncio.Event().wait()
    serve, doomed = fleet.start("serve"), fleet.start("worker", replay_concurrency=2)
    with Load(serve) as load:
        eventually(lambda: len(fleet.provider.replays) == 2)
        age_claims(fleet.client, 1000)
        eventually(lambda: longest_quiet() < 1000)
        doomed.kill()
        fleet.provider.on_replay = lambda call: asyncio.sleep(0)
        age_claims(fleet.client, TAKEOVER_SECONDS)
        heir = fleet.start("worker")
    audits = settle(load, serve, heir)
    assert [audit["findings"][0]["verdict"] for audit in audits] == ["not_flagged"] * len(load.sampled)


def test_a_server_that_goes_down_or_freezes_loses_nothing(tmp_path):
    with Postgres() as postgres, Fleet(tmp_path, postgres) as fleet:
        services, redis = [fleet.start("serve"), fleet.start("worker")], fleet.redis
        faults = [
            (redis.kill, redis.start, 1),
            (redis.freeze, redis.thaw, 5.5),  # Past the client's timeout.
            (postgres.kill, postgres.start, 1),
            (postgres.freeze, postgres.thaw, 2),
        ]
        with Load(services[0]) as load:
            for fail, recover, seconds in faults:
                done = outcomes(services, outcome="audited")
                eventually(lambda done=done: outcomes(services, outcome="audited") > done)
                fail()
                load.more(3)
                time.sleep(seconds)
                recover()
        assert len(settle(load, *services)) == len(load.sampled)


def test_a_delete_on_one_replica_reaches_redis_and_a_workers_running_audit(fleet):
    async def hang(call):
        await asyncio.Event().wait()

    fleet.provider.on_replay = hang
    front, worker = fleet.start("serve"), fleet.start("worker", replay_concurrency=1)
    for user in "7778":
        front.chat(f"I am user {user}. {QUESTION}", {"X-Saidwhy-Tags": f"user={user}"}, stream=True)
    eventually(lambda: fleet.client.xlen(STREAM) == 4 and fleet.provider.replays)
    fleet.provider.on_replay = None
    front.http.delete(f"{front.admin}/api/audits?tag=user=7").raise_for_status()
    assert "user 7" not in repr(fleet.client.xrange(STREAM))
    assert [audit["tags"] for audit in front.audits(1)] == [{"user": "8"}]
    assert sum(one.metric("saidwhy_outcomes_total", outcome="deleted") for one in (front, worker)) == 3
