import time

import pytest

from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Exchange
from saidwhy.proxy.service.queue import MOST_BYTES, MemoryQueue


def job(trigger="sampled", age=0, size=0):
    return Exchange("id", time.time() - age, "default", trigger, None, "/", (), bytes(size), (), b"")


@pytest.fixture
def dropped():
    return []


@pytest.fixture
def queue(dropped):
    return MemoryQueue(Settings(queue_size=4, queue_seconds=60), lambda *told: dropped.append(told[-1]))


def test_kept_replies_leave_half_the_room_to_audits(queue, dropped):
    assert [queue.put(job("kept")) for _ in range(3)] == [True, True, False]
    assert [queue.put(job()) for _ in range(3)] == [True, True, False]
    assert dropped == ["queue_full"] * 2


async def test_a_jobs_bytes_count_until_it_is_finished(queue):
    large = job(size=MOST_BYTES // 2 + 1)
    queue.put(large)
    claim = await queue.claim()
    assert not queue.put(large)
    await queue.finish(claim)
    assert queue.put(large)


def test_only_old_jobs_expire(queue, dropped):
    for age in (90, 30):
        queue.put(job(age=age))
    queue.expire()
    assert (dropped, len(queue)) == (["expired"], 1)


async def test_jobs_from_before_a_restart_go_first_unless_they_have_expired(queue, dropped):
    queue.put(job())
    for old in (survivor := job(age=30), job(age=90)):
        queue.restore(old)
    assert (dropped, queue.room) == (["expired"], 2) and (await queue.claim()).job is survivor
