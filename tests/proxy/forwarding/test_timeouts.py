"""A caller who keeps us waiting is closed, and one who waits for the provider is not."""

import asyncio
from contextlib import suppress

import pytest
import pytest_asyncio

from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.forwarding import caller as limits
from saidwhy.proxy.forwarding.plan import Drain
from support import forwarding
from support.forwarding import END, STREAM_HEAD, chunk, flood, plan, request, response

pytestmark = pytest.mark.asyncio(loop_scope="module")

TICK = 0.005
PAST_THE_LIMIT = 150 * TICK


@pytest_asyncio.fixture(loop_scope="module")
async def hasty(forwarder, provider):
    await forwarder.replan(plan(provider.url, tick_seconds=TICK))
    return forwarder


async def test_the_limit_is_within_a_minute():
    assert (limits.STALLED_TICKS + 2) * plan(None).tick_seconds < 60


@pytest.mark.parametrize("sent", [b"", b"PO", request()[:40]], ids=["nothing", "half a word", "half a head"])
async def test_a_head_that_never_ends_is_closed(hasty, sent):
    assert await (await hasty.call(sent)).rest() == b""


async def test_so_is_one_that_trickles_after_a_served_request(hasty, provider):
    caller = await hasty.call(request())
    await provider.answer(response())
    await caller.message()
    caller.send(request()[:40])
    with suppress(ConnectionError):
        for _ in range(200):  # Fewer than the most headers, and for less time than a connection may idle.
            caller.send(b"\r\nX-More: 1")
            await caller.writer.drain()
            await asyncio.sleep(2 * TICK)
        pytest.fail("It was still open")


async def test_a_stalled_body_is_closed_on_both_sides_and_counted(hasty, provider):
    caller = await hasty.call(request(b"whole")[:-2])
    peer, _ = await provider.next_head()
    assert (await caller.rest(), await peer.rest()) == (b"", b"who")
    assert await hasty.endings() == {Outcome.CALLER_LEFT: 1}


async def test_so_is_a_stream_that_is_not_read(hasty, provider):
    await hasty.call(request())
    peer, _ = await provider.next()
    peer.send(STREAM_HEAD)
    with suppress(ConnectionError):
        await flood(peer)
        await peer.rest()
    await hasty.endings()
    assert hasty.open_streams == 0


async def test_a_slow_upload_a_silent_provider_and_a_pause_between_requests_are_waited_for(hasty, provider):
    caller = await hasty.call(request(bytes(30))[:-30])
    for _ in range(30):
        await asyncio.sleep(4 * TICK)
        caller.send(b"x")
    peer, _ = await provider.next()
    for piece in (STREAM_HEAD, chunk(b"late") + END):
        await asyncio.sleep(PAST_THE_LIMIT)
        peer.send(piece)
    assert (await caller.message()).body == b"late"
    await asyncio.sleep(PAST_THE_LIMIT)
    caller.send(request())
    await peer.message()
    peer.send(response(b"again"))
    assert (await caller.message()).body == b"again"
    assert await caller.rest() == b""  # In the end an idle connection is closed too.


async def test_an_upload_that_the_provider_holds_up_is_waited_for_until_its_caller_leaves(hasty, provider):
    caller = await hasty.call(request(None, b"Transfer-Encoding: chunked"))
    await provider.next_head()
    await flood(caller)
    await asyncio.sleep(PAST_THE_LIMIT)
    assert hasty.open_streams == 1
    caller.reset()
    await hasty.endings()
    assert hasty.open_streams == 0


async def test_no_stalled_caller_holds_up_the_drain(provider):
    async with forwarding.forwarder(plan(provider.url, drain_seconds=600)) as sidecar:
        for sent in (b"", request()[:40], request(b"whole")[:-2]):
            await sidecar.call(sent)
        await provider.next_head()
        await sidecar.call(request())
        peer, _ = await provider.next()
        peer.send(STREAM_HEAD)
        await flood(peer)
        sidecar.link.send(Drain())
        assert await sidecar.exit() == (0, "")
        assert sidecar.counted("requests") == {("default", 499): 1, ("default", 200): 1}
