import asyncio
from contextlib import asynccontextmanager

import pytest
from websockets.asyncio.client import connect
from websockets.asyncio.server import serve
from websockets.exceptions import ConnectionClosed

from saidwhy.proxy.exchange import Outcome
from support.forwarding import flood, pass_through, plan, request, response

pytestmark = pytest.mark.asyncio(loop_scope="module")

UPGRADE = (b"Connection: Upgrade", b"Upgrade: websocket")
HANDSHAKE = request(None, *UPGRADE, method=b"GET")
SWITCH = response(None, *UPGRADE, status=b"101 Switching Protocols")


@asynccontextmanager
async def through(forwarder, handler):
    async with serve(handler, "127.0.0.1", 0, subprotocols=["realtime"], max_size=None) as server:
        await forwarder.replan(plan(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}"))
        url = f"ws://127.0.0.1:{forwarder.port}/v1/realtime"
        async with connect(url, subprotocols=["realtime"], max_size=None, proxy=None) as socket:
            yield socket


async def test_messages_pings_and_the_callers_close_code_pass(forwarder):
    closed = asyncio.Future()

    async def echo(socket):
        try:
            async for message in socket:
                await socket.send(message)
        except ConnectionClosed as error:
            closed.set_result((error.rcvd.code, error.rcvd.reason))

    async with through(forwarder, echo) as socket:
        assert socket.subprotocol == "realtime"
        for message in ("text", b"\xff" * 2**23):
            await socket.send(message)
            assert await socket.recv() == message
        await (await socket.ping())
        await socket.close(4001, "done")
        assert await closed == (4001, "done")
    assert await forwarder.endings() == {Outcome.UNKNOWN_API: 1}
    assert forwarder.counted("requests") == {("default", 101): 1}


async def test_the_providers_close_code_passes(forwarder):
    async with through(forwarder, lambda socket: socket.close(4029, "quota")) as socket:
        await socket.wait_closed()
        assert (socket.close_code, socket.close_reason) == (4029, "quota")


async def test_a_refused_handshake_is_an_ordinary_reply(forwarder, provider):
    _, got = await pass_through(forwarder, provider, HANDSHAKE, response(b"no", status=b"401 Unauthorized"))
    assert (got.status, got.body) == (401, b"no")


@pytest.mark.parametrize("leaver", [0, 1], ids=["caller", "provider"])
async def test_early_and_last_bytes_are_delivered(forwarder, provider, leaver):
    caller = await forwarder.call(HANDSHAKE + b"early")
    peer, _ = await provider.next()
    peer.send(SWITCH + b"early")
    await caller.head()
    assert await caller.exactly(5) == await peer.exactly(5) == b"early"
    ends = [caller, peer]
    leaving = ends.pop(leaver)
    leaving.send(b"last")
    leaving.close()
    assert await ends[0].rest() == b"last"


async def test_a_side_that_does_not_read_slows_the_other(forwarder, provider):
    caller = await forwarder.call(HANDSHAKE)
    peer, _ = await provider.next()
    peer.send(SWITCH)
    await caller.head()
    assert max(await asyncio.gather(flood(caller), flood(peer))) < 64
