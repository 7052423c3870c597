"""Several forwarders, PostgreSQL, Redis and workers: all real, and each made to fail under load."""

import asyncio
import time

import httpx
import pytest

from saidwhy.proxy.service.redis_queue import STREAM, TAKEOVER_SECONDS
from support.fleet import OURS, Fleet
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
        for frozen in eventually(lambda: len(found := serving.children("forwarding")) == 2 and found):
            frozen.suspend()  # So the other must answer.
            for _ in range(5):
                httpx.post(
                    f"{serving.url}/v1/chat/completions", json={"messages": []}, timeout=60
                ).raise_for_status()
            eventually(
                lambda: (
                    serving.metric("saidwhy_requests_total") % 5
                    == 0
                    < serving.metric("saidwhy_requests_total")
                )
            )
            frozen.resume()
        eventually(lambda: serving.metric("saidwhy_requests_total", status="200") == 10)


def test_no_callers_key_enters_redis_and_finished_jobs_leave_it(fleet):
    serve = fleet.start("serve", queue_size=2)
    keys = {"Authorization": f"Bearer {CALLER}", "X-Gateway-Pass": CALLER, "Cookie": CALLER}
    for number in range(3):
        serve.chat(
            f"My key is {CALLER}. {QUESTION}",
            keys | {"X-Request-Id": str(number)},
            path=f"/v1/chat/completions?key={CALLER}",
        )
        eventually(lambda n=number: fleet.client.xlen(STREAM) + outcomes([serve]) == n + 1)
    assert outcomes([serve], outcome="queue_full") == 1
    assert "Vienna" in (held := repr(fleet.client.xrange(STREAM))) and CALLER not in held
    assert fleet.client.ttl(STREAM) > 0 and not serve.children("audit")
    fleet.start("worker")
    assert [audit["request_id"] for audit in serve.audits(2)] == ["1", "0"]
    assert {call.headers["Authorization"] for call in fleet.provider.replays} == {f"Bearer {OURS}"}
    eventually(lambda: fleet.client.xlen(STREAM) == 0)


def test_waiting_jobs_expire_with_no_worker(fleet):
    serve = fleet.start("serve", queue_seconds=1)
    serve.chat(QUESTION)
    eventually(lambda: outcomes([serve], outcome="expired") == 1)
    assert fleet.client.xlen(STREAM) == 0


def test_a_live_worker_keeps_its_claim_and_a_dead_ones_is_taken_over(fleet):
    outlasted = []

    async def first_replay_never_ends(call):
        if len(fleet.provider.replays) == 1:
            await asyncio.sleep(TAKEOVER_SECONDS + 3)
            outlasted.append(len(fleet.provider.replays))
            await asyncio.Event().wait()

    fleet.provider.on_replay = first_replay_never_ends
    serve, doomed = fleet.start("serve"), fleet.start("worker")
    serve.chat(QUESTION)
    eventually(lambda: fleet.provider.replays)
    heir = fleet.start("worker")
    assert eventually(lambda: outlasted) == [1]
    doomed.kill()
    eventually(lambda: outcomes([heir], outcome="audited") == 1, seconds=60)
    [audit] = serve.audits(1)
    assert audit["findings"][0]["verdict"] == "not_flagged"


def test_the_cap_is_one_across_workers(fleet):
    fleet.settings["daily_tokens"] = 30_000
    services = [fleet.start("serve"), fleet.start("worker"), fleet.start("worker")]
    with Load(services[0]) as load:
        load.more(20)
    settle(load, *services)
    assert all(outcomes([worker], outcome="audited") for worker in services[1:])
    assert 0 < 60 * len(fleet.provider.replays) <= 3000 + 50, "a tenth at once, and a little refill"


@pytest.mark.parametrize("part", ["postgres", "redis"])
def test_a_server_that_goes_down_or_freezes_loses_nothing(tmp_path, part):
    with Postgres() as postgres, Fleet(tmp_path, postgres) as fleet:
        services, server = [fleet.start("serve"), fleet.start("worker")], getattr(fleet, part)
        with Load(services[0]) as load:
            for fail, recover, seconds in ((server.kill, server.start, 2), (server.freeze, server.thaw, 6)):
                done = outcomes(services, outcome="audited")
                eventually(lambda done=done: outcomes(services, outcome="audited") > done)
                fail()
                load.more(3)
                time.sleep(seconds)  # A freeze outlasts the Redis client's timeout.
                recover()
        assert len(settle(load, *services)) == len(load.sampled)
