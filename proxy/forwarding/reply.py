"""A provider's answer on its way to the caller."""

import socket
import struct
from time import monotonic

from aiohttp import ClientResponse, HttpVersion11, hdrs, web

from saidwhy.proxy.forwarding.connection import ProviderConnection
from saidwhy.proxy.forwarding.copies import Copy
from saidwhy.proxy.forwarding.headers import end_to_end, serialize
from saidwhy.proxy.forwarding.pipe import Pipe
from saidwhy.proxy.forwarding.tap import Tap
from saidwhy.proxy.forwarding.tunnel import add_upgrade, tunnel

_LAST_CHUNK = b"0\r\n\r\n"
_RESET_ON_CLOSE = struct.pack("ii", 1, 0)


class Reply:
    def __init__(
        self,
        request: web.BaseRequest,
        response: ClientResponse,
        provider: ProviderConnection,
        copy: Copy | None,
        keep_alive: bool,
    ) -> None:
        self._request = request
        self._response = response
        self._provider = provider
        self._copy = copy
        self._pipe = Pipe(provider, request.protocol)
        self.status = response.status
        self.headers = end_to_end(response.raw_headers)
        bodiless = request.method == "HEAD" or self.status in (101, 204, 304)
        unframed = not bodiless and hdrs.CONTENT_LENGTH not in self.headers
        self._chunked = unframed and request.version >= HttpVersion11
        self._ends_by_closing = unframed and not self._chunked
        self.keep_alive = keep_alive and not self._ends_by_closing and self.status != 101
        self.first_byte: float | None = None
        """When the body began."""
        self.whole = False
        self.cut = False

    async def relay(self) -> None:
        """Until the reply ends, whole or cut. If the caller leaves, this is cancelled."""
        try:
            if self.status == 101:
                self._pipe.write(self._head())
                await tunnel(self._request.protocol, self._provider)
                return
            self._pass_on(self._with_the_head(), self._head())
            if not (self.whole or self.cut):
                tap = Tap.into(self._response.content)
                self._provider.listener = lambda: self._pass_on(tap.take())
                await self._pipe.run()
        finally:
            if not self.whole:  # Otherwise the connection is back in the pool, and no longer ours.
                self._provider.listener = None
                self._provider.abort()
                self._response.close()

    def _head(self) -> bytes:
        headers = self.headers.copy()
        if self._chunked:
            headers[hdrs.TRANSFER_ENCODING] = "chunked"
        if self.status == 101:
            add_upgrade(headers)
        elif not self.keep_alive:
            headers[hdrs.CONNECTION] = "close"
        elif self._request.version < HttpVersion11:
            headers[hdrs.CONNECTION] = "keep-alive"
        return serialize(f"HTTP/1.1 {self.status} {self._response.reason}", headers)

    def _with_the_head(self) -> bytes:
        """As much of the body as has come. Each read lets the parser go on, if it had paused."""
        content = self._response.content
        return b"" if content.exception() else b"".join(iter(content.read_nowait, b""))

    def _pass_on(self, body: bytes, head: bytes = b"") -> None:
        """In one write. It runs for each event of a stream, so it does little."""
        content, provider = self._response.content, self._provider
        if content.is_eof() or provider.lost:
            self.whole = content.is_eof() and not provider.reset
            self.cut = not self.whole
            provider.listener = None
            self._pipe.end()
        if body:
            self.first_byte = self.first_byte or monotonic()
            if self._copy:
                self._copy.add_response(body)
            if self._chunked:
                body = b"%x\r\n%b\r\n" % (len(body), body)
        if self.whole and self._chunked:
            body += _LAST_CHUNK
        self._pipe.write(head + body)
        if self.cut:
            self._hang_up()

    def _hang_up(self) -> None:
        """Have the connection closed without the reply's ending, once what did arrive is delivered."""
        self.keep_alive = False
        if self._ends_by_closing and (transport := self._request.transport):
            transport.get_extra_info("socket").setsockopt(
                socket.SOL_SOCKET, socket.SO_LINGER, _RESET_ON_CLOSE
            )


class Sent(web.StreamResponse):
    """Tells aiohttp that the reply is written. Its own writer adds `Server`, `Date` and `Content-Type`."""

    def __init__(self, keep_alive: bool) -> None:
        super().__init__()
        self._keep_alive = keep_alive

    async def prepare(self, request: web.BaseRequest) -> None:
        await request.writer.drain()

    async def write_eof(self, data: bytes = b"") -> None:
        pass
