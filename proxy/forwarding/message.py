"""A request or a reply whose head has arrived. One that could be read in two ways is refused."""

from collections.abc import Container

from httptools import HttpParserError, parse_url

from saidwhy.proxy.exchange import Headers
from saidwhy.proxy.forwarding.headers import Layout


class Message:
    def __init__(self, start: bytes, layout: Layout, fields: tuple[bytes, ...], keep_alive: bool) -> None:
        self.start, self.lines = start, layout.form % fields
        """A request's target or a reply's reason, and the headers to pass on, as they will be written."""
        values: dict[bytes, bytes] = {}
        self._layout, self._fields, self.values = layout, fields, values
        """The headers that the forwarder looks at: the first of each key."""
        for key, place in layout.noted:
            values[key] = fields[place]
        self.method, self.status, self.keep_alive = b"", 0, keep_alive
        self.http_1_0 = self.ended = self.websocket = False
        """A WebSocket's handshake has all that follows it for a body."""
        self.body: list[bytes] = []
        """What has come and is yet to be passed on."""
        self.chunked = b"transfer-encoding" in values
        if self.chunked and b",".join(self.all(b"transfer-encoding")).rstrip(b" ").lower() != b"chunked":
            raise HttpParserError
        if b"connection" in values and (layout.repeats or values[b"connection"] != b"keep-alive"):
            named = b",".join(self.all(b"connection")).lower().split(b",")
            if private := {name.strip() for name in named} - {b"keep-alive", b"close", b"content-length"}:
                self.drop(private)

    def take_as_request(self, method: bytes, version: str, upgrade: bool) -> None:
        self.method, values = method, self.values
        if version != "1.1" or b"host" not in values:
            self.http_1_0 = True
            if version != "1.0" or self.chunked:
                raise HttpParserError
        if method == b"CONNECT" or (self._layout.repeats and len(self.all(b"host")) > 1):
            raise HttpParserError
        if self.start[:1] != b"/":  # A whole URL, whose host is not the caller's to choose.
            if not (url := parse_url(self.start)).host:
                raise HttpParserError
            self.start = (url.path or b"/") + (b"?" + url.query if url.query else b"")
        if upgrade and method == b"GET" and values[b"upgrade"].lower() == b"websocket":
            self.websocket = not (self.chunked or int(values.get(b"content-length", 0)))
            self.keep_alive &= not self.websocket

    def headers(self) -> Headers:
        pairs = (line.partition(": ") for line in text(self.lines).split("\r\n")[:-1])
        return tuple((name, value) for name, _, value in pairs)

    def all(self, key: bytes) -> list[bytes]:
        return [value for one, value in zip(self._layout.keys, self._fields, strict=True) if one == key]

    def drop(self, keys: Container[bytes]) -> None:
        lines = self.lines.splitlines(keepends=True)
        self.lines = b"".join(line for line in lines if line.partition(b":")[0].lower() not in keys)

    def connection_header(self, keep_alive: bool) -> bytes:
        """For a reply to this request."""
        if not keep_alive:
            return b"Connection: close\r\n"
        return b"Connection: keep-alive\r\n" if self.http_1_0 else b""


NOTHING = Message(b"", Layout(b"", request=True), (), keep_alive=False)
"""Stands for a request where none has been read."""
NOTHING.ended = True


def text(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def as_chunk(body: bytes, last: bool) -> bytes:
    chunk = b"%x\r\n%b\r\n" % (len(body), body) if body else b""
    return chunk + b"0\r\n\r\n" if last else chunk
