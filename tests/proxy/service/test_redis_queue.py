"""The queue on a real Redis. A claim is aged by telling Redis so, and not by waiting."""

import asyncio
import json
from dataclasses import replace

import pytest
import redis

from saidwhy.proxy.audit.messages import Rerun
from saidwhy.proxy.config import Settings
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.exchange import Exchange
from saidwhy.proxy.service import redis_queue
from saidwhy.proxy.service.job_fields import to_fields
from saidwhy.proxy.service.redis_queue import GROUP, STREAM, TAKEOVER_SECONDS, RedisQueue
from saidwhy.proxy.service.scrubbing import scrubbed
from support.dialects import CHAT, Said
from support.fleet import age_claims
from support.servers import Redis, free_port

KEY = "sk-the-callers-own-secret-key"
PATH, REQUEST = CHAT.request(("user", f"The key is {KEY}"))
ON_THE_WIRE = Exchange(
    "a",
    0.0,
    "claims",
    "sampled",
    0.5,
    PATH,
    (),
    json.dumps(REQUEST).encode(),
    (),
    json.dumps(CHAT.plain(Said("Hello"))).encode(),
    {"k": "\xe9"},
)
JOB = scrubbed(ON_THE_WIRE, 2**20)


@pytest.fixture(scope="module")
def server():
    with Redis() as server:
        yield server


@pytest.fixture
def client(server):
    with redis.Redis.from_url(server.url) as client:
        yield client
        client.replicaof("NO", "ONE")
        client.config_set("maxmemory", 0)
        client.flushall()


@pytest.fixture
def dropped():
    return []


@pytest.fixture
def queue(server, client, dropped, monkeypatch):
    monkeypatch.setattr(redis_queue, "_POLL_SECONDS", 0.01)
    return lambda options="", **settings: RedisQueue(
        server.url + options, Settings(**settings), lambda *job: dropped.append(job[1:])
    )


async def claimed(queue, seconds=20):
    return await asyncio.wait_for(queue.claim(), seconds)


async def has_nothing(queue):
    with pytest.raises(TimeoutError):
        await claimed(queue, 0.1)


@pytest.mark.parametrize("options", ["", "?protocol=3", "?decode_responses=True"])
async def test_jobs_come_back_whole_and_in_order_and_then_leave(queue, client, options):
    one, jobs = queue(options), [JOB, Rerun("b", 1.5, "claims", "a", ("step_check",))]
    for job in jobs:
        await one.put(job)
    claims = [await claimed(one) for _ in jobs]
    assert [(claim.job, claim.attempt) for claim in claims] == [(job, 1) for job in jobs]
    assert [await one.finish(claim) for claim in claims * 2] == [True, True, False, False]
    assert client.xlen(STREAM) == client.xpending(STREAM, GROUP)["pending"] == 0


async def test_no_key_enters_redis(queue, client):
    headers = (("Authorization", f"Bearer {KEY}"), ("Cookie", "session=1"), ("X-Request-Id", "r7"))
    await queue().put(replace(ON_THE_WIRE, request_headers=headers, response_headers=headers))
    held = repr(client.xrange(STREAM))
    assert "r7" in held and "The key is" in held and KEY not in held and "session" not in held


async def test_a_purge_reaches_waiting_and_claimed_jobs_however_long_the_stream(queue, client, dropped):
    one = queue()
    for number in range(120):
        await one.put(replace(JOB, id=str(number), tags={"user": str(number % 2)}))
    claim = await claimed(one)
    client.xadd(STREAM, {"facts": "garbage"})
    await queue().purge(lambda job: job.tags == {"user": "0"})
    assert dropped == [("claims", "sampled", "deleted")] * 60 and client.xlen(STREAM) == 61
    assert not await one.finish(claim)


async def test_a_put_that_is_repeated_adds_one_job_and_the_stream_expires_by_itself(queue, client):
    for _ in range(2):
        await queue().put(JOB)
    assert client.xlen(STREAM) == 1 and client.ttl(STREAM) > Settings().queue_seconds


async def test_it_is_bounded_and_kept_replies_fill_only_half(queue, client, dropped):
    for number, trigger in enumerate(["kept", "kept", "sampled", "sampled"]):
        await queue(queue_size=2).put(replace(JOB, id=str(number), trigger=trigger))
    assert dropped == [("claims", "kept", "queue_full"), ("claims", "sampled", "queue_full")]


async def test_a_claim_is_taken_over_only_once_its_worker_stops_renewing_it(queue, client):
    first, heir = queue(), queue()
    await first.put(JOB)
    await claimed(first)
    age_claims(client, TAKEOVER_SECONDS)
    await first.tend()
    await has_nothing(heir)
    age_claims(client, TAKEOVER_SECONDS)
    assert (await claimed(heir)).attempt == 2
    age_claims(client, TAKEOVER_SECONDS)
    await has_nothing(heir)


async def test_a_claim_that_is_given_back_is_not_renewed(queue, client):
    one = queue()
    await one.put(JOB)
    one.release(await claimed(one))
    age_claims(client, TAKEOVER_SECONDS)
    await one.tend()
    assert (await claimed(one)).attempt == 2


async def test_old_jobs_expire_unless_a_live_worker_has_them(queue, client, dropped):
    one, worker = queue(queue_seconds=0.001), queue()
    for name in "ab":
        await one.put(replace(JOB, id=name, route=name))
    await claimed(worker)
    await asyncio.sleep(1.01)  # Ages are in whole seconds.
    await one.tend()
    assert dropped == [("b", "sampled", "expired")] and one.length == 1 and one.oldest_seconds > 0
    age_claims(client, TAKEOVER_SECONDS + 1)
    await one.tend()
    assert len(dropped) == 2 and one.length == 0


async def test_a_later_releases_job_is_read_and_garbage_is_set_aside(queue, client, dropped):
    one, fields = queue(), to_fields(JOB)
    client.xadd(STREAM, {"facts": "{}"})
    client.xadd(STREAM, fields | {"facts": json.dumps(json.loads(fields["facts"]) | {"new": 1})})
    await one.put(replace(JOB, id="b"))
    assert (await claimed(one)).job == JOB
    assert dropped == [("default", "sampled", "set_aside")] and client.xlen(STREAM) == 2


async def test_a_full_redis_drops_new_jobs_and_lets_the_old_ones_be_worked_off(queue, client, dropped):
    one = queue()
    await one.put(JOB)
    client.config_set("maxmemory", 1)
    await one.put(replace(JOB, id="b"))
    assert dropped == [("claims", "sampled", "queue_full")]
    assert await one.finish(await claimed(one))


async def test_it_hangs_up_on_a_demoted_primary_and_then_takes_over_nothing_at_once(queue, client, caplog):
    one = queue("?client_name=ours")
    await one.put(JOB)
    await claimed(queue())
    client.replicaof("127.0.0.1", free_port())
    await one.tend()
    assert "read only replica" in caplog.text
    client.replicaof("NO", "ONE")
    assert "ours" not in [connection["name"] for connection in client.client_list()]
    age_claims(client, TAKEOVER_SECONDS)
    await has_nothing(one)


async def test_a_job_still_counts_if_the_answer_to_finishing_it_was_lost(queue, server, monkeypatch):
    one = queue()
    await one.put(JOB)
    claim = await claimed(one)
    monkeypatch.setattr(redis_queue, "_CALL_SECONDS", 0.2)
    server.freeze()
    asyncio.get_running_loop().call_later(0.5, server.thaw)
    assert await one.finish(claim)


async def test_any_number_wait_for_jobs_on_one_connection(queue, client):
    one = queue("?client_name=waiting")
    await asyncio.gather(*(has_nothing(one) for _ in range(200)), one.tend())
    assert [connection["name"] for connection in client.client_list()].count("waiting") in (1, 2)


@pytest.mark.parametrize("url", ["redis+sentinel://:sesame@127.0.0.1", "redis://:sesame@127.0.0.1?tls=true"])
def test_a_url_that_cannot_work_is_refused_without_its_password(url):
    with pytest.raises(UserError, match="Redis URL") as refusal:
        RedisQueue(url, Settings(), print)
    assert "sesame" not in str(refusal.value)


async def test_an_awaited_job_goes_first_and_only_once(queue, client):
    one, other = queue(), queue()
    for id, trigger in (("a", "sampled"), ("b", "on_demand"), ("c", "sampled"), ("d", "on_demand")):
        await one.put(replace(JOB, id=id, trigger=trigger))
    claims = [await claimed(worker) for worker in (one, one, other, other)]
    assert [(claim.job.id, claim.attempt) for claim in claims] == [(id, 1) for id in "bdac"]
    await has_nothing(other)
    age_claims(client, TAKEOVER_SECONDS + 1)
    assert {(await claimed(queue())).job.id for _ in claims} == set("abcd")
