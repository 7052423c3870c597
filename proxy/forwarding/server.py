"""A forwarder's life: take a plan, accept requests, and drain."""

import asyncio
import socket
from contextlib import suppress

from aiohttp import web

from saidwhy.proxy.forwarding import failures
from saidwhy.proxy.forwarding.plan import Plan, Ready
from saidwhy.proxy.forwarding.relay import Relay
from saidwhy.proxy.forwarding.upstream import PARSER_SETTINGS
from saidwhy.proxy.link import Link

_POLL_SECONDS = 0.05
_LAST_WORDS_SECONDS = 5


class _CallerConnection(web.RequestHandler):
    """aiohttp's own answer to a malformed request quotes the offending line, key and all, and logs it."""

    def __init__(self, server: web.Server, relay: Relay) -> None:
        super().__init__(server, loop=asyncio.get_running_loop(), access_log=None, **PARSER_SETTINGS)  # type: ignore[arg-type]
        self._relay = relay

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        # A message in mid-body is a parser error, after which aiohttp would wait for the rest for ever.
        request = self._current_request
        if self._messages and request is not None and not request.content.is_eof():
            self.force_close()

    def handle_error(
        self,
        request: web.BaseRequest,
        status: int = 500,
        exc: BaseException | None = None,
        message: str | None = None,
    ) -> web.StreamResponse:
        if status == failures.MALFORMED.status:
            response = self._relay.refuse(failures.MALFORMED)
            response.force_close()
            return response
        if not isinstance(exc, ConnectionError):
            self.log_exception("A request failed", exc_info=exc)
        raise ConnectionError  # Part of a reply may be out, so all that is left is to hang up.


async def forward(link: Link, listener: socket.socket) -> None:
    """Serve until the supervisor says `Drain`, or dies."""
    messages = aiter(link)
    plan = await anext(messages, None)
    if not isinstance(plan, Plan):
        return
    relay = Relay(link, plan)
    server = web.Server(relay.handle, handler_cancellation=True)
    accepting = await asyncio.get_running_loop().create_server(
        lambda: _CallerConnection(server, relay), sock=listener, backlog=socket.SOMAXCONN
    )
    link.send(Ready())
    while isinstance(plan := await anext(messages, None), Plan):
        relay.plan = plan
    accepting.close()
    await _drain(server, relay)
    await relay.close()
    with suppress(TimeoutError):
        async with asyncio.timeout(_LAST_WORDS_SECONDS):
            while link.backlog:
                await asyncio.sleep(_POLL_SECONDS)


async def _drain(server: web.Server, relay: Relay) -> None:
    """aiohttp's own shutdown stops reading, which would stall uploads and WebSockets."""
    relay.draining = True
    with suppress(TimeoutError):
        async with asyncio.timeout(relay.plan.drain_seconds):
            while server.connections:
                await asyncio.sleep(_POLL_SECONDS)  # A request that is on its way still gets in.
                for connection in set(server.connections) - relay.busy:
                    if connection.transport:
                        connection.transport.close()
    relay.out_of_time = True
    for connection in server.connections:
        if connection.transport:
            connection.transport.abort()
    while relay.busy:
        await asyncio.sleep(_POLL_SECONDS)
