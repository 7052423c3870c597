"""While the supervisor takes nothing, even the smallest messages must not pile up."""

import asyncio
import socket

import pytest

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.forwarding.copies import Copy, Outbox
from saidwhy.proxy.forwarding.plan import RoutePlan
from saidwhy.proxy.forwarding.tally import Tally
from saidwhy.proxy.link import Link


@pytest.fixture
async def stalled():
    ours, theirs = socket.socketpair()
    with theirs:
        link = await Link.over(ours)
        link.send(bytes(65 * 2**20))
        yield link
        link.close()


async def test_an_exchange_without_bodies_is_dropped_too(stalled):
    copy = Copy(Outbox(stalled), 1, RoutePlan("default", None, 1), "sampled", "/", (), {})
    assert copy.hand_over((), caller_left=False) is Outcome.QUEUE_FULL


async def test_counts_wait_in_the_tally(stalled):
    before = stalled.backlog
    Tally(stalled).opened()
    await asyncio.sleep(0.2)
    assert stalled.backlog == before
