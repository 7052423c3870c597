"""One provider: how a request is addressed to it, and how it is reached, directly or by an egress proxy."""

import asyncio
import socket
import ssl
from base64 import b64encode
from functools import cache, lru_cache
from time import monotonic
from typing import Any
from urllib.parse import SplitResult, unquote_to_bytes, urlsplit

from aiohappyeyeballs import start_connection

from saidwhy.proxy.forwarding.connection import Connection, Pool
from saidwhy.proxy.forwarding.egress import proxy_for
from saidwhy.proxy.forwarding.failures import ProxyFailed
from saidwhy.proxy.forwarding.headers import CHUNKED, WEBSOCKET
from saidwhy.proxy.forwarding.message import Message, text
from saidwhy.proxy.forwarding.parsing import Reader
from saidwhy.proxy.forwarding.plan import upstream_url

_CONNECT_SECONDS = 30
_NEXT_ADDRESS_SECONDS = 0.25
_LOOKUP_LASTS_SECONDS = 10

trusted_roots = cache(ssl.create_default_context)


@lru_cache(64)
def _joined(base: str, target: bytes) -> bytes:
    return upstream_url(base, text(target)).encode("utf-8", "surrogateescape")


class _Address:
    def __init__(self, url: SplitResult) -> None:
        self.tls = trusted_roots() if url.scheme == "https" else None
        usual = 443 if self.tls else 80
        self.name, self.port = url.hostname or "", url.port or usual
        self.name = self.name if self.name.isascii() else self.name.encode("idna").decode()
        self.with_port = f"[{self.name}]:{self.port}" if ":" in self.name else f"{self.name}:{self.port}"
        self.host = self.with_port.removesuffix(f":{usual}")
        self._found: list[Any] = []
        self._found_until = 0.0

    async def open(self, protocol: asyncio.Protocol) -> asyncio.Transport:
        loop = asyncio.get_running_loop()
        if monotonic() > self._found_until:
            self._found = await loop.getaddrinfo(self.name, self.port, type=socket.SOCK_STREAM)
            self._found_until = monotonic() + _LOOKUP_LASTS_SECONDS
        end = await start_connection(self._found, happy_eyeballs_delay=_NEXT_ADDRESS_SECONDS)
        name = self.name.rstrip(".") if self.tls else None
        opened = await loop.create_connection(lambda: protocol, sock=end, ssl=self.tls, server_hostname=name)
        return opened[0]


class _Opening(asyncio.Protocol):
    """Holds a connection until it is ready for requests, and hears a proxy's answer to CONNECT."""

    def __init__(self) -> None:
        self.replies, self.heard = Reader(requests=False), asyncio.Event()

    def data_received(self, data: bytes) -> None:
        self.replies.feed(data)
        if self.replies.messages or self.replies.broken:
            self.heard.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.heard.set()


class Upstream:
    def __init__(self, base: str) -> None:
        url, proxy = urlsplit(base), urlsplit(proxy_for(base) or "")
        self.pool, self._address, self._path = Pool(), _Address(url), url.path
        self.host = self._address.host
        """Safe to show: it has no credentials, path or query."""
        self._proxy, self._proxy_login = _Address(proxy) if proxy.netloc else None, b""
        if proxy.username:
            login = b64encode(unquote_to_bytes(f"{proxy.username}:{proxy.password or ''}"))
            self._proxy_login = b"Proxy-Authorization: Basic %b\r\n" % login
        self._origin, self._lines = b"", f"Host: {self.host}\r\n".encode()
        if self._proxy and not self._address.tls:
            self._origin, self._lines = f"http://{self.host}".encode(), self._lines + self._proxy_login

    def head(self, request: Message) -> bytes:
        path = _joined(self._path, request.start) if self._path else request.start
        framing = CHUNKED if request.chunked else WEBSOCKET if request.websocket else b""
        parts = request.method, self._origin, path, self._lines, request.lines, framing
        return b"%b %b%b HTTP/1.1\r\n%b%b%b\r\n" % parts

    async def connect(self) -> Connection:
        opening = _Opening()
        async with asyncio.timeout(_CONNECT_SECONDS):
            try:
                transport = await (self._proxy or self._address).open(opening)
            except ConnectionError as error:
                raise ProxyFailed("is down") if self._proxy else error from None
            try:
                if self._proxy and self._address.tls:
                    transport = await self._tunnel(transport, opening, self._address.tls)
                if transport.is_closing():
                    raise ConnectionResetError
                return Connection(transport, self.pool)
            except BaseException:
                transport.abort()
                raise

    async def _tunnel(self, transport: asyncio.Transport, opening: _Opening, tls: ssl.SSLContext) -> Any:
        to = self._address.with_port.encode()
        transport.write(b"CONNECT %b HTTP/1.1\r\nHost: %b\r\n%b\r\n" % (to, to, self._proxy_login))
        await opening.heard.wait()
        answers = opening.replies.messages
        if not answers or answers[0].status != 200:
            raise ProxyFailed(f"answered {answers[0].status}" if answers else "gave no answer")
        name = self._address.name.rstrip(".")
        return await asyncio.get_running_loop().start_tls(transport, opening, tls, server_hostname=name)
