"""One connection to a provider, and what its ending proves.

A provider may close an idle connection just as we send a request on it. That request deserves another try,
but one that the provider read before it hung up must never get one: it would be billed, or acted on, twice.
Both look alike to HTTP. TCP can tell them apart, because a closing segment acknowledges all that its sender
had received. If it acknowledges nothing of the request, the provider had closed before the request came.
A reset proves nothing, so the `Pool` keeps requests away from the moment at which a provider closes.
"""

import asyncio
import os
import socket
import sys
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from saidwhy.proxy.forwarding.parsing import Reader

if TYPE_CHECKING:
    from saidwhy.proxy.forwarding.call import Call

_IDLE_SECONDS = 4.0
"""Under the 5 s of uvicorn (vLLM), llama.cpp and Node."""
_MARGIN_SECONDS = 0.005
_LESSON_SECONDS = _PROBE_SECONDS = 60
_FLUSH_SECONDS = 5
_LINUX = sys.platform == "linux"


def tcp_state(end: socket.socket) -> tuple[bool, bytes]:
    """Whether a connection is open, and the count of bytes acknowledged on it: empty if that is not told."""
    info = end.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, 128) if _LINUX else b"\1"
    return info[0] == 1, info[120:]  # tcpi_state is ESTABLISHED, and tcpi_bytes_acked.


class Pool:
    """A provider's idle connections, and how long they may idle, learnt from when it closes them."""

    def __init__(self) -> None:
        self.idle: dict[Connection, float] = {}
        self.longest_survived = self._seconds = self._until = 0.0

    def claim(self, now: float) -> "Connection | None":
        """The connection that was last used, unless the provider has closed it or soon will."""
        while self.idle:
            connection, since = self.idle.popitem()
            connection.idled = now - since
            established, connection.acknowledged = tcp_state(connection.socket)
            if established and self.allows(now - since, now):
                return connection
            connection.close()
        return None

    def allows(self, idled: float, now: float) -> bool:
        return idled < (self._seconds if now < self._until else _IDLE_SECONDS)

    def closed_after(self, idled: float) -> None:
        """A restart closes connections too, so a lesson must fit what was seen before, and it lapses."""
        if idled > self.longest_survived:
            self._seconds, self._until = idled / 2 - _MARGIN_SECONDS, monotonic() + _LESSON_SECONDS

    def sweep(self) -> None:
        for connection in [one for one, since in self.idle.items() if monotonic() - since > _IDLE_SECONDS]:
            connection.close()


class Connection(asyncio.Protocol):
    def __init__(self, transport: Any, pool: Pool) -> None:
        self.transport: asyncio.Transport = transport
        self._pool, self.replies = pool, Reader(requests=False)
        self.call: Call | None = None
        self.full = self._closed = False
        self.idled, self.acknowledged = 0.0, b""
        """How long it had idled, and what had been acknowledged, before a request that has no answer yet."""
        descriptor = transport.get_extra_info("socket").fileno()
        self._tls = transport.get_extra_info("sslcontext") is not None
        if self._tls:
            # The loop's TLS closes the socket before it tells us, and with it drops what it had read ahead.
            descriptor = os.dup(descriptor)
            transport.set_read_buffer_limits(high=1, low=0)
        self.socket = socket.socket(fileno=descriptor)
        # A model may think in silence for longer than a NAT gateway remembers a connection.
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        if _LINUX:
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _PROBE_SECONDS)
        transport.set_protocol(self)

    def rest(self) -> None:
        """Wait for another request, unless more came than one reply."""
        replies, self.call = self.replies, None
        replies.messages.pop()
        if replies.messages or replies.in_head or replies.broken or self.full:
            self.close()
        elif not self._closed:
            self._pool.idle[self] = monotonic()

    def close(self, flush: bool = False) -> None:
        self.call, closed, self._closed = None, self._closed, True
        self._pool.idle.pop(self, None)
        self.socket.close() if self._tls else self.socket.detach()  # Or the descriptor is the transport's.
        if flush:
            self.transport.close()
            asyncio.get_running_loop().call_later(_FLUSH_SECONDS, self.transport.abort)
        elif not closed:
            self.transport.abort()

    def data_received(self, data: bytes) -> None:
        call, replies = self.call, self.replies
        if self.idled:
            self._pool.longest_survived, self.idled = max(self.idled, self._pool.longest_survived), 0
        replies.feed(data)
        if call and replies.messages:
            call.replied(replies.messages[0])
        if replies.broken or not call:  # Some load balancers send a 408, nobody's answer, before they close.
            self._lose(clean=False)

    def pause_writing(self) -> None:
        self.full = True

    def resume_writing(self) -> None:
        self.full = False
        if self.call:
            self.call.caller.advance()

    def eof_received(self) -> None:
        self.connection_lost(None)

    def connection_lost(self, exc: Exception | None) -> None:
        if exc and self.call and not self._tls:
            with suppress(OSError):  # A provider may refuse an upload, and a write fail before we read.
                if answer := self.socket.recv(2**16):
                    self.full = True  # So that it is not used again.
                    self.data_received(answer)
        unseen = False
        if exc is None or isinstance(exc, BrokenPipeError):  # A close that a write met before a read did.
            if self in self._pool.idle:
                self._pool.closed_after(monotonic() - self._pool.idle[self])
            elif self.call and self.idled and any(self.acknowledged):
                unseen = self.acknowledged == tcp_state(self.socket)[1]
        if unseen:
            self._pool.closed_after(self.idled)
        self._lose(exc is None, unseen)

    def _lose(self, clean: bool, unseen: bool = False) -> None:
        call = self.call
        self.close()
        if call:
            call.lost(clean=clean, garbled=self.replies.broken, unseen=unseen)
