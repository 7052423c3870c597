"""A forwarder's life: take a plan, accept requests, and drain."""

import asyncio
import socket
from contextlib import suppress

from saidwhy.proxy.forwarding.caller import Caller
from saidwhy.proxy.forwarding.plan import Plan, Ready
from saidwhy.proxy.forwarding.relay import Relay
from saidwhy.proxy.link import Link

_POLL_SECONDS = 0.1
_LAST_WORDS_SECONDS = 5


async def forward(link: Link, listener: socket.socket) -> None:
    """Serve until the supervisor says `Drain`, or dies."""
    messages = aiter(link)
    plan = await anext(messages, None)
    if not isinstance(plan, Plan):
        return
    relay, loop = Relay(link, plan), asyncio.get_running_loop()
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)  # Callers' sockets inherit it.
    accepting = await loop.create_server(lambda: Caller(relay), sock=listener, backlog=socket.SOMAXCONN)
    patrol = loop.create_task(_patrol(relay))
    link.send(Ready())
    while isinstance(plan := await anext(messages, None), Plan):
        relay.follow(plan)
    accepting.close()
    patrol.cancel()
    await _drain(relay)
    relay.tally.send(last=True)
    with suppress(TimeoutError):
        async with asyncio.timeout(_LAST_WORDS_SECONDS):
            while link.backlog:
                await asyncio.sleep(_POLL_SECONDS)


async def _patrol(relay: Relay) -> None:
    """One timer for all connections, so that a request sets none."""
    while True:
        await asyncio.sleep(relay.plan.tick_seconds)
        relay.check_descriptors()
        for caller in relay.callers:
            caller.tick()
        for upstream in relay.upstreams.values():
            upstream.pool.sweep()


async def _drain(relay: Relay) -> None:
    """Ticks come ten times as fast now, so a caller who has stalled does not hold up the end."""
    relay.draining = True
    with suppress(TimeoutError):
        async with asyncio.timeout(relay.plan.drain_seconds):
            while relay.callers:
                await asyncio.sleep(_POLL_SECONDS)  # A request that is on its way still gets in.
                for caller in relay.callers:
                    caller.tick()
                    if not caller.call:
                        caller.transport.close()
    relay.out_of_time = True
    for caller in relay.callers:
        caller.transport.abort()
    while relay.callers:
        await asyncio.sleep(0)
