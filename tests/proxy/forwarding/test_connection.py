"""A connection that the provider had closed costs no request, and no request is seen twice."""

import asyncio
import signal
import sys
import time

import psutil
import pytest

from saidwhy.proxy.forwarding import connection
from support.forwarding import END, STREAM_HEAD, pass_through, request, response, until

pytestmark = pytest.mark.asyncio(loop_scope="module")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what TCP has acknowledged")


async def warm(forwarder, provider):
    """A caller, and the provider's end of a connection that now idles in the pool."""
    caller = await forwarder.call(request())
    peer, _ = await provider.next()
    peer.send(response())
    await caller.message()
    return caller, peer


async def test_a_connection_is_used_again(forwarder, provider):
    for reply in (response(), STREAM_HEAD + END, response(b""), response()):
        await pass_through(forwarder, provider, request(), reply)
    assert len(provider.peers) == 1


@on_linux
@pytest.mark.parametrize("how", ["close", "reset"])
async def test_a_close_that_the_forwarder_has_yet_to_read_causes_no_502(forwarder, provider, how):
    caller, peer = await warm(forwarder, provider)
    forwarder.process.send_signal(signal.SIGSTOP)
    await until(lambda: psutil.Process(forwarder.process.pid).status() == psutil.STATUS_STOPPED)
    caller.send(request(b"again"))
    getattr(peer, how)()
    await peer.writer.wait_closed()
    forwarder.process.send_signal(signal.SIGCONT)
    assert (await provider.answer(response())).body == b"again"
    assert (await caller.message()).status == 200


@pytest.mark.parametrize("how", ["close", "reset"])
@pytest.mark.parametrize(
    "sent", [request(), request(None, method=b"GET"), request(b"part")[:-2]], ids=["POST", "GET", "part"]
)
async def test_a_request_that_the_provider_read_is_never_sent_again(forwarder, provider, how, sent):
    caller, peer = await warm(forwarder, provider)
    caller.send(sent)
    await peer.head()
    getattr(peer, how)()
    assert (await caller.message()).status == 502
    assert len(provider.peers) == 1


async def test_a_provider_that_closes_early_is_not_raced_again(forwarder, provider):
    caller, peer = await warm(forwarder, provider)
    peer.writer.write_eof()
    await peer.rest()
    caller, peer = await warm(forwarder, provider)
    await asyncio.sleep(0.3)
    caller.send(request())
    assert await peer.rest() == b""
    await provider.answer(response())
    assert (await caller.message()).status == 200


async def test_one_early_close_does_not_end_reuse_that_has_worked(forwarder, provider):
    caller, peer = await warm(forwarder, provider)
    await asyncio.sleep(0.5)
    caller.send(request())
    await peer.message()
    peer.send(response())
    peer.writer.write_eof()
    await peer.rest()
    for _ in range(3):
        await pass_through(forwarder, provider, request(), response())
    assert len(provider.peers) == 2


async def test_what_a_provider_says_on_an_idle_connection_is_nobodys_answer(forwarder, provider):
    """Some load balancers send a 408 before they close."""
    caller, peer = await warm(forwarder, provider)
    peer.send(response(b"", status=b"408 Request Timeout"))
    await asyncio.sleep(0.1)
    caller.send(request())
    await provider.answer(response())
    assert (await caller.message()).status == 200


async def test_a_lesson_about_idleness_lapses():
    limit = connection.Pool()
    limit.closed_after(1)
    assert (limit.allows(0.4, time.monotonic()), limit.allows(0.6, time.monotonic())) == (True, False)
    assert limit.allows(0.6, time.monotonic() + 61)
