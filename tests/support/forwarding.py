"""A real forwarder process, between a caller and a provider that both speak raw bytes."""

import asyncio
import os
import re
import socket
import sys
from collections import Counter
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from saidwhy.proxy.exchange import Exchange, TrafficReport
from saidwhy.proxy.forwarding.plan import Plan, Ready, RoutePlan
from saidwhy.proxy.link import Link
from saidwhy.proxy.live import LiveReport

CHAT = b"/v1/chat/completions"
STREAM_HEAD = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
END = b"0\r\n\r\n"
TIMEOUT = 20


def chunk(data):
    return b"%x\r\n%b\r\n" % (len(data), data)


def _message(first_line, headers, body):
    length = [] if body is None else [b"Content-Length: %d" % len(body)]
    return b"\r\n".join([first_line, *headers, *length, b"", body or b""])


def request(body=b"{}", *headers, method=b"POST", path=CHAT):
    """A body of None has no Content-Length."""
    return _message(b"%b %b HTTP/1.1" % (method, path), [b"Host: sidecar", *headers], body)


def response(body=b"{}", *headers, status=b"200 OK"):
    return _message(b"HTTP/1.1 " + status, headers, body)


async def until(condition):
    async with asyncio.timeout(TIMEOUT):
        while not condition():
            await asyncio.sleep(0.01)


@dataclass
class Message:
    first_line: bytes
    headers: list[bytes]
    body: bytes = b""

    @property
    def status(self):
        return int(self.first_line.split()[1])

    def header(self, name):
        values = (line.partition(b": ") for line in self.headers)
        return next((value for key, _, value in values if key.lower() == name), None)


class Peer:
    """Either end of a connection."""

    def __init__(self, reader, writer):
        self.reader = reader
        self.writer = writer
        self.send = writer.write

    async def head(self):
        head = await asyncio.wait_for(self.reader.readuntil(b"\r\n\r\n"), TIMEOUT)
        first_line, *headers = head[:-4].split(b"\r\n")
        return Message(first_line, headers)

    async def exactly(self, size):
        return await asyncio.wait_for(self.reader.readexactly(size), TIMEOUT)

    async def chunk(self):
        size = int(await asyncio.wait_for(self.reader.readuntil(b"\r\n"), TIMEOUT), 16)
        return (await self.exactly(size + 2))[:-2]

    async def body(self, head):
        if head.header(b"transfer-encoding"):
            chunks = []
            while data := await self.chunk():
                chunks.append(data)
            return b"".join(chunks)
        return await self.exactly(int(head.header(b"content-length") or 0))

    async def message(self):
        head = await self.head()
        return replace(head, body=await self.body(head))

    async def rest(self):
        """All that comes until the other side closes."""
        return await asyncio.wait_for(self.reader.read(), TIMEOUT)

    def close(self):
        self.writer.close()

    def reset(self):
        linger = (1).to_bytes(4, sys.byteorder) + bytes(4)
        self.writer.get_extra_info("socket").setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, linger)
        self.writer.transport.abort()


class Provider:
    """Hands each request's head, and its connection, to the test."""

    def __init__(self):
        self.arrivals = asyncio.Queue()
        self.peers = []

    async def _accept(self, reader, writer):
        peer = Peer(reader, writer)
        self.peers.append(peer)
        await self.await_request(peer)

    async def await_request(self, peer):
        with suppress(asyncio.IncompleteReadError, OSError):
            self.arrivals.put_nowait((peer, await peer.head()))

    async def next_head(self):
        return await asyncio.wait_for(self.arrivals.get(), TIMEOUT)

    async def next(self):
        peer, head = await self.next_head()
        return peer, replace(head, body=await peer.body(head))

    async def answer(self, reply):
        """Answer the next request, wait for another on its connection, and return the first."""
        peer, seen = await self.next()
        peer.send(reply)
        peer.waiting = asyncio.create_task(self.await_request(peer))
        return seen


@asynccontextmanager
async def provider(tls=None):
    made = Provider()
    server = await asyncio.start_server(made._accept, "127.0.0.1", 0, ssl=tls, limit=2**18, backlog=1024)
    made.port = server.sockets[0].getsockname()[1]
    made.url = f"{'https' if tls else 'http'}://127.0.0.1:{made.port}"
    try:
        yield made
    finally:
        server.close()
        for peer in made.peers:
            peer.writer.transport.abort()


def plan(upstream, *routes, sample_rate=1.0, **changes):
    routes = (*routes, RoutePlan("default", upstream, sample_rate))
    return replace(Plan(routes, re.compile("/chat/completions$"), True, False, 8 * 2**20, 30), **changes)


class Forwarder:
    """The supervisor's side of one forwarder."""

    def __init__(self, process, link, port):
        self.process = process
        self.link = link
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.listening = asyncio.Event()
        """Clear it to play a supervisor that has stalled."""
        self.listening.set()
        self.callers = []
        self.ready = False
        self.open_streams = 0
        self.forget()

    def forget(self):
        self.exchanges = []
        self.reports = []
        self.live = []

    async def _listen(self):
        async for message in self.link:
            match message:
                case Ready():
                    self.ready = True
                case Exchange():
                    self.exchanges.append(message)
                case LiveReport():
                    self.live.append(message)
                case TrafficReport():
                    self.reports.append(message)
                    self.open_streams = message.open_streams
            await self.listening.wait()

    def counted(self, field):
        return sum((Counter(getattr(report, field)) for report in self.reports), Counter())

    async def endings(self, requests=1):
        """How many requests ended in each outcome, or in `exchange`. None may end in both, or neither."""
        await until(lambda: self.counted("requests").total() >= requests)
        endings = Counter(outcome for _, outcome in self.counted("outcomes").elements())
        endings += Counter(exchange=len(self.exchanges))
        assert endings.total() == self.counted("requests").total() == requests
        return endings

    async def call(self, data=b""):
        caller = Peer(*await asyncio.open_connection("127.0.0.1", self.port, limit=2**18))
        self.callers.append(caller)
        caller.send(data)
        return caller

    def hang_up(self):
        while self.callers:
            self.callers.pop().writer.transport.abort()

    async def replan(self, new):
        """A plan has no receipt, but it is in force once the forwarder has answered a later request."""
        self.forget()
        self.link.send(new)
        await (await self.call(b"not HTTP\r\n\r\n")).message()
        await until(lambda: not self.open_streams and self.counted("requests")["default", 400])
        self.forget()

    async def exit(self):
        """Its exit code and its log."""
        _, log = await asyncio.wait_for(self.process.communicate(), TIMEOUT)
        await self._listener
        return self.process.returncode, log.decode()


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}


@asynccontextmanager
async def forwarder(first_plan, listener=None, **environment):
    ours, theirs = socket.socketpair()
    with theirs, listener.dup() if listener else socket.create_server(("127.0.0.1", 0)) as traffic:
        port = traffic.getsockname()[1]
        fds = theirs.fileno(), traffic.fileno()
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", "saidwhy.proxy.forwarding", *map(str, fds)),
            pass_fds=fds,
            env=clean_environment() | environment,
            stderr=asyncio.subprocess.PIPE,
        )
    made = Forwarder(process, await Link.over(ours), port)
    made._listener = asyncio.create_task(made._listen())
    made.link.send(first_plan)
    try:
        await until(lambda: made.ready)
        yield made
    finally:
        made.hang_up()
        made.listening.set()
        made.link.close()
        _, log = await made.exit()
    assert log == ""


async def pass_through(forwarder, provider, sent, reply):
    """What the provider saw, and what the caller got."""
    caller = await forwarder.call(sent)
    seen = await provider.answer(reply)
    return seen, await caller.message()


async def flood(peer):
    """Send until the other side stops taking it, and say how many mebibytes went."""
    sent = 0
    with suppress(TimeoutError):
        while sent < 256:
            peer.send(chunk(bytes(2**20)))
            sent += 1
            await asyncio.wait_for(peer.writer.drain(), 0.3)
    return sent
