"""The queue on a real cluster of two nodes."""

import asyncio
import json
from contextlib import ExitStack
from pathlib import Path

import pytest
import redis

from saidwhy.proxy.audit.messages import Rerun
from saidwhy.proxy.config import Settings
from saidwhy.proxy.service.redis_queue import GROUP, STREAM, RedisQueue
from support.servers import Redis, free_port
from support.serving import eventually

SLOT = redis.crc.key_slot(STREAM.encode())
RELEASED = json.loads((Path(__file__).parents[2] / "contract/store-1/jobs.json").read_text())


@pytest.fixture(scope="module")
def nodes():
    """The first holds the stream's slot alone, and the second all the others."""
    buses = free_port(), free_port()
    with ExitStack() as stack:
        servers = [
            stack.enter_context(Redis("--cluster-enabled", "yes", "--cluster-port", str(bus)))
            for bus in buses
        ]
        clients = first, second = [
            stack.enter_context(redis.Redis.from_url(one.url, protocol=2)) for one in servers
        ]
        first.cluster("ADDSLOTS", SLOT)
        second.cluster("ADDSLOTSRANGE", 0, SLOT - 1, SLOT + 1, 16383)
        first.cluster("MEET", "127.0.0.1", servers[1].port, buses[1])
        eventually(lambda: all(one.cluster("INFO")["cluster_state"] == "ok" for one in clients))
        yield list(zip(servers, clients, strict=True))


def queue_on(server, dropped):
    return RedisQueue(server.url, Settings(), lambda *job: dropped.append(job[-1]))


async def drained(queue, count):
    claims = [await asyncio.wait_for(queue.claim(), 20) for _ in range(count)]
    assert all([await queue.finish(claim) for claim in claims])
    return [claim.job.id for claim in claims]


async def test_any_node_will_do_and_the_last_releases_jobs_are_taken(nodes):
    (owner, client), (other, _) = nodes
    for fields in RELEASED:
        client.xadd(STREAM, fields)
    client.xgroup_create(STREAM, GROUP, "0")
    dropped = []
    serve, worker = queue_on(other, dropped), queue_on(owner, dropped)
    for name in "aab":
        await serve.put(Rerun(name, 0, "default", "source", None))
    await serve.purge(lambda job: job.id == "b")
    await worker.tend()
    assert (worker.length, dropped) == (3, ["deleted"])
    assert await drained(worker, 3) == [*(json.loads(one["facts"])["id"] for one in RELEASED), "a"]


async def test_it_follows_the_stream_to_another_node(nodes):
    (owner, old), (_, new) = nodes
    queue = queue_on(owner, [])
    await queue.tend()
    old.flushall()
    for client in (new, old):
        client.cluster("SETSLOT", SLOT, "NODE", new.cluster("MYID"))
    await asyncio.wait_for(queue.put(Rerun("c", 0, "default", "source", None)), 20)
    assert new.xlen(STREAM) == 1 and await drained(queue, 1) == ["c"]
