"""Races with a provider's close. Loopback has no delay, so they are staged in process."""

import asyncio
import os
import socket
import ssl
import struct
import sys
from unittest.mock import patch

import psutil
import pytest
import uvloop

from saidwhy.proxy.forwarding import upstream
from saidwhy.proxy.forwarding.caller import Caller
from saidwhy.proxy.forwarding.relay import Relay
from saidwhy.proxy.link import Link
from support.forwarding import TIMEOUT, Peer, plan, request, response, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what TCP has acknowledged")


def read(connection, body):
    seen = b""
    while not seen.endswith(b"\r\n\r\n" + body):
        seen += connection.recv(2**20) or pytest.fail("The request was incomplete")


@pytest.fixture(params=["http", "https"])
def stage(request, trusted, monkeypatch):
    """A provider's URL, and a blocking call that answers one request on a new connection and returns it."""
    certify, trust = trusted
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(
        upstream, "trusted_roots", lambda: ssl.create_default_context(cafile=trust["SSL_CERT_FILE"])
    )
    listener = socket.create_server(("127.0.0.1", 0))
    if request.param == "https":
        listener = certify().wrap_socket(listener, server_side=True)
    listener.settimeout(TIMEOUT)

    def answer(body, reply=None):
        connection, _ = listener.accept()
        read(connection, body)
        connection.sendall(reply or response())
        return connection

    with listener:
        yield f"{request.param}://127.0.0.1:{listener.getsockname()[1]}", answer


class Idle:
    """A caller, and both ends of a connection that has served its request and waits in the pool."""

    async def set_up(self, url, answer):
        (self.link, self._supervisor), (accepted, far) = socket.socketpair(), socket.socketpair()
        self.link = await Link.over(self.link)
        relay = Relay(self.link, plan(url, sample_rate=0))
        _, self.near = await asyncio.get_running_loop().connect_accepted_socket(
            lambda: Caller(relay), accepted
        )
        self.caller = Peer(*await asyncio.open_connection(sock=far))
        self._pool = relay.upstreams[url].pool
        _, self.theirs = await asyncio.gather(self.post(b""), asyncio.to_thread(answer, b""))
        [self.ours] = self._pool.idle

    async def post(self, body, just_before=lambda: None):
        """Runs `just_before` after the connection was found to be open, and before anything is sent on it."""
        claim = self._pool.claim
        with patch.object(self._pool, "claim", lambda now: (claim(now), just_before())[0]):
            self.near.data_received(request(body))
        return await self.caller.message()

    def reset(self):
        self.theirs.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.theirs.close()

    def close(self):
        for end in (
            self.caller,
            self.near.transport,
            self.theirs,
            self.link,
            self._supervisor,
            *self._pool.idle,
        ):
            end.close()


def play(stage, steps):
    async def run():
        idle = Idle()
        await idle.set_up(*stage)
        async with asyncio.timeout(TIMEOUT):
            await steps(idle)
        idle.close()

    uvloop.run(run())


async def arrives_anew(stage, posting, body):
    got, connection = await asyncio.gather(posting, asyncio.to_thread(stage[1], body))
    connection.close()
    return got.body == b"{}"


@pytest.mark.parametrize("body", [b"small", b"large" * 100_000], ids=["small", "large"])
def test_a_request_that_came_after_the_close_is_sent_again(stage, body):
    async def steps(idle):
        assert await arrives_anew(stage, idle.post(body, idle.theirs.close), body)

    play(stage, steps)


def test_so_is_one_whose_writes_met_the_close_before_any_read_did(stage):
    async def steps(idle):
        def close_unnoticed():
            idle.theirs.close()
            os.write(idle.ours.transport.get_extra_info("socket").fileno(), b"its first segment")

        assert await arrives_anew(stage, idle.post(b"rest", close_unnoticed), b"rest")

    play(stage, steps)


def test_a_connection_is_not_used_after_a_reset_that_is_yet_to_be_read(stage):
    async def steps(idle):
        answering = asyncio.get_running_loop().run_in_executor(None, stage[1], b"again")
        idle.reset()
        assert (await idle.post(b"again")).body == b"{}"
        (await answering).close()

    play(stage, steps)


def test_a_request_whose_start_is_no_longer_held_is_not_sent_again(stage):
    async def steps(idle):
        assert (await idle.post(bytes(2**20 + 1), idle.theirs.close)).status == 502

    play(stage, steps)


def test_a_request_that_came_before_the_close_is_not_sent_again(stage):
    async def steps(idle):
        posting = asyncio.create_task(idle.post(b"second"))
        await asyncio.to_thread(read, idle.theirs, b"second")
        idle.theirs.close()
        assert (await posting).status == 502

    play(stage, steps)


@pytest.mark.parametrize("stage", ["http"], indirect=True)
def test_a_refusal_is_heard_though_the_upload_can_no_longer_be_written(stage):
    async def steps(idle):
        def refuse():
            idle.theirs.sendall(response(b"no", status=b"413 Too Large"))
            idle.reset()
            idle.ours.transport.write(b"its first segment")

        assert (await idle.post(b"rest", refuse)).body == b"no"

    play(stage, steps)


def test_a_request_that_is_given_up_leaves_no_task_or_descriptor_however_deaf_the_provider(stage):
    async def steps(idle):
        address = idle.ours.transport.get_extra_info("sockname")
        tasks = asyncio.all_tasks()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(idle.post(bytes(2**24)), 0.1)
        idle.near.transport.abort()
        await until(lambda: address not in [one.laddr for one in psutil.Process().net_connections()])
        assert asyncio.all_tasks() == tasks

    play(stage, steps)


def test_a_silent_connection_is_probed_before_a_gateway_forgets_it(stage):
    async def steps(idle):
        ours = idle.ours.transport.get_extra_info("socket")
        assert ours.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
        assert ours.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) == 60

    play(stage, steps)


def test_what_came_before_a_close_waits_for_a_slow_reader(stage):
    async def steps(idle):
        idle.caller.send(request(b"asked"))
        await asyncio.to_thread(read, idle.theirs, b"asked")
        idle.theirs.sendall(response(b"tail")[:-4])
        await idle.caller.head()
        idle.ours.transport.pause_reading()
        idle.theirs.sendall(b"tail")
        idle.theirs.close()
        await asyncio.sleep(0.1)
        assert idle.ours.call
        idle.ours.transport.resume_reading()
        assert await idle.caller.exactly(4) == b"tail"

    play(stage, steps)
