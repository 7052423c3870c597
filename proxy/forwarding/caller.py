"""One connection from a caller: its requests in turn, no faster than they can be passed on."""

import asyncio
import struct
from socket import SO_LINGER, SOL_SOCKET
from typing import Any

from saidwhy.proxy.forwarding.call import Call
from saidwhy.proxy.forwarding.connection import tcp_state
from saidwhy.proxy.forwarding.failures import MALFORMED, Failure
from saidwhy.proxy.forwarding.message import NOTHING, Message
from saidwhy.proxy.forwarding.parsing import Reader
from saidwhy.proxy.forwarding.relay import Relay

STALLED_TICKS = 50
_IDLE_TICKS = 620
"""Clients and load balancers give up an idle connection sooner, so our close never meets a request."""
_HELD_BYTES = 2**16


class Caller(asyncio.Protocol):
    def __init__(self, relay: Relay) -> None:
        self._relay, self._requests = relay, Reader(requests=True)
        self._request = NOTHING
        """The latest to have had its turn."""
        self.call: Call | None = None
        self.full = self._parting = False
        """Full: it reads more slowly than we write. Parting: nothing more that it sends is a request."""
        self._held = self._stalled = 0
        """Bytes read with nowhere to go yet, and ticks without progress."""
        self._progress: object = None

    def connection_made(self, transport: Any) -> None:
        self.transport: asyncio.Transport = transport
        self._relay.callers.add(self)
        self._relay.check_descriptors()

    def data_received(self, data: bytes) -> None:
        if self._parting:
            return
        self._requests.feed(data)
        if not self.call:
            self._request.body.clear()  # It was answered early.
        elif self._requests.broken and not self._request.ended:
            self.call.fail(MALFORMED)
        else:
            self.call.upload()
        self.advance(len(data))

    def advance(self, read: int = 0) -> None:
        """Start the next request if its turn has come, and read on only while there is somewhere to write."""
        waiting, broken = self._requests.messages, self._requests.broken
        while (waiting or broken) and not (self.call or self.full or self._parting):
            if not self._request.ended:
                self._part()
            elif waiting and (waiting[0].ended or not broken):
                self._begin(waiting.pop(0))
            else:
                self._refuse(MALFORMED, NOTHING)
        call = self.call
        blocked = call and (not call.provider or call.provider.full or self._request.body)
        if blocked or (waiting and not self._parting):
            self._held += read
            if self._held > _HELD_BYTES:
                self.transport.pause_reading()
        elif self._held:
            self._held = 0
            self.transport.resume_reading()

    def answered(self, keep_alive: bool, reset: bool = False) -> None:
        """A reset shows the cut in a reply that a close would have ended."""
        self.call = None
        if reset:
            self.transport.get_extra_info("socket").setsockopt(SOL_SOCKET, SO_LINGER, struct.pack("ii", 1, 0))
        if not keep_alive:
            self._part(reset)
        if self._held or self._requests.messages or self._requests.broken:
            self.advance()

    def tick(self) -> None:
        """Hang up on a caller who has long kept us waiting: for a head, for a body, or to be read."""
        requests, request, unsent = self._requests, self._request, self.transport.get_write_buffer_size()
        there, taken = True, b""
        if unsent or self._held:
            there, taken = tcp_state(self.transport.get_extra_info("socket"))
        before, self._progress = self._progress, (requests.steps, taken or unsent)
        sent_all = request.ended or request.websocket or self._held or (self.call and self.call.reply)
        providers_turn = self.call and sent_all and not unsent
        self._stalled = 0 if providers_turn or before != self._progress else self._stalled + 1
        idle = requests.steps and request.ended and not (requests.in_head or unsent or self._parting)
        most_ticks = STALLED_TICKS if not idle else 1 if self._relay.short else _IDLE_TICKS
        if self._stalled >= most_ticks or (self._held and not there):  # Unread, it could leave unnoticed.
            self.transport.abort()

    def pause_writing(self) -> None:
        self.full = True

    def resume_writing(self) -> None:
        self.full = False
        if self.call and self.call.provider:
            self.call.provider.transport.resume_reading()
        asyncio.get_running_loop().call_soon(self.advance)  # Not from within the transport's own write.

    def eof_received(self) -> None:
        self._parting, call, self.call = True, self.call, None
        if call:
            call.end()

    def connection_lost(self, exc: Exception | None) -> None:
        self._relay.callers.discard(self)
        self.eof_received()

    def _begin(self, request: Message) -> None:
        self._request, values = request, request.values
        if b"expect" in values and values[b"expect"].lower() == b"100-continue" and not request.http_1_0:
            self.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        route = self._relay.route(request)
        if isinstance(route, Failure):
            self._refuse(route, request)
        else:
            self.call = Call(self._relay, self, request, route)

    def _refuse(self, failure: Failure, request: Message) -> None:
        self._relay.count_refusal(failure)
        keep_alive = request.keep_alive and not self._relay.draining
        self.transport.write(failure.response(request, keep_alive))
        if not keep_alive:
            self._part()

    def _part(self, at_once: bool = False) -> None:
        """To close while a caller still sends would reset the connection, and might lose it our answer."""
        self._parting, requests = True, self._requests
        sending = requests.broken or requests.messages or requests.in_head or not self._request.ended
        self.transport.write_eof() if sending and not at_once else self.transport.close()
