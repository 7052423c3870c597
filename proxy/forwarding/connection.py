"""One connection to a provider, and what its ending proves.

A provider may close an idle connection just as we send a request on it. That request deserves another try,
but one that the provider read before it hung up must never get one: it would be billed, or acted on, twice.
Both look alike to HTTP. TCP can tell them apart, because a closing segment acknowledges all that its sender
had received. If it acknowledges nothing of the request, the provider had closed before the request came.
A reset proves nothing, so `IdleLimit` keeps requests away from the moment at which a provider closes.
"""

import asyncio
import os
import socket
import struct
import sys
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import Any

from aiohttp.client_proto import ResponseHandler

IDLE_SECONDS = 4.0
"""Under the 5 s of uvicorn (vLLM), llama.cpp and Node."""
_MARGIN_SECONDS = 0.005
_LESSON_SECONDS = 60.0
_PROBE_SECONDS = 60

_TCP_INFO = struct.Struct("B119xQ")  # Linux's tcpi_state and tcpi_bytes_acked.
_ESTABLISHED = 1


class IdleLimit:
    """How long a provider's connections may idle and still be used, learnt from when it closes them."""

    def __init__(self) -> None:
        self._longest_survived = 0.0
        self._seconds = IDLE_SECONDS
        self._until = 0.0

    def allows(self, idle: float) -> bool:
        return idle < self._seconds or monotonic() > self._until

    def survived(self, idle: float) -> None:
        self._longest_survived = max(idle, self._longest_survived)

    def closed_after(self, idle: float) -> None:
        """A restart closes connections too, so a lesson must fit what was seen before, and it lapses."""
        if idle > self._longest_survived:
            self._seconds = idle / 2 - _MARGIN_SECONDS
            self._until = monotonic() + _LESSON_SECONDS


class ProviderConnection(ResponseHandler):
    """aiohttp's client protocol, with word of each read and of how the connection ended."""

    def __init__(self, loop: asyncio.AbstractEventLoop, idle_limit: IdleLimit) -> None:
        super().__init__(loop)
        self._idle_limit = idle_limit
        self._socket: socket.socket | None = None
        self._tls = False
        self._idle_since: float | None = None
        self._idled: float | None = None
        """How long it had idled before the request that now awaits an answer."""
        self._acknowledged = 0
        self.unseen = False
        """The provider had closed the connection before any of this request reached it."""
        self.lost = False
        self.reset = False
        """Lost by an error in mid-reply. Nothing else shows the cut in a reply without length or chunks."""
        self.listener: Callable[[], None] | None = None
        """Called after each read has been parsed, and when the connection is lost."""

    def claim(self) -> bool:
        """Take the connection for a request, unless the provider has closed it or soon will."""
        if self._idle_since is None:
            if self.transport and self._socket is None:
                self._set_up(self.transport)
            return True
        self._idled, self._idle_since = monotonic() - self._idle_since, None
        established, self._acknowledged = self._tcp_state()
        return established and not self.should_close and self._idle_limit.allows(self._idled)

    def answered(self) -> None:
        self._idle_limit.survived(self._idled or 0)
        self._idled = None

    def rest(self) -> None:
        self._idle_since = monotonic()

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if data and self.listener:
            self.listener()

    def eof_received(self) -> None:
        self._note_close()
        super().eof_received()

    def connection_lost(self, exc: BaseException | None) -> None:
        if exc is None or isinstance(exc, BrokenPipeError):  # A close that a write met before a read did.
            self._note_close()
        if self._socket:
            self._let_go(self._socket, failed=exc is not None)
        self.lost = True
        self.reset = bool(exc and self._payload and not self._payload.is_eof())
        super().connection_lost(exc)
        if self.listener:
            self.listener()

    def _set_up(self, transport: Any) -> None:
        """Not in `connection_made`: a connection to an egress proxy is replaced without being told."""
        descriptor = transport.get_extra_info("socket").fileno()
        self._tls = transport.get_extra_info("sslcontext") is not None
        if self._tls:
            # uvloop's TLS closes the socket before it tells us, and with it drops what it had read ahead.
            descriptor = os.dup(descriptor)
            transport.set_read_buffer_limits(high=1, low=0)
        self._socket = socket.socket(fileno=descriptor)
        # A model may think in silence for longer than a NAT gateway remembers a connection.
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        if sys.platform == "linux":
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, _PROBE_SECONDS)

    def _let_go(self, held: socket.socket, failed: bool) -> None:
        self._socket = None
        if self._tls:
            held.close()
            return
        if failed:  # A provider may refuse an upload and close. Our next write fails, its answer unread.
            with suppress(OSError):
                self.data_received(held.recv(2**16))
        held.detach()  # The descriptor is the transport's.

    def _note_close(self) -> None:
        if self.transport is None:  # We closed first.
            return
        if self._idle_since is not None:
            self._idle_limit.closed_after(monotonic() - self._idle_since)
        elif self._idled is not None and 0 < self._acknowledged == self._tcp_state()[1]:
            self._idle_limit.closed_after(self._idled)
            self.unseen = True

    def _tcp_state(self) -> tuple[bool, int]:
        """Whether the connection is open, and the bytes acknowledged on it: 0 if the system does not say."""
        if sys.platform != "linux" or self._socket is None:
            return True, 0
        info = self._socket.getsockopt(socket.IPPROTO_TCP, socket.TCP_INFO, _TCP_INFO.size)
        state, acknowledged = _TCP_INFO.unpack(info.ljust(_TCP_INFO.size, b"\0"))
        return state == _ESTABLISHED, acknowledged
