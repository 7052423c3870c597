"""A request or a reply whose head has arrived."""

from collections.abc import Container

from saidwhy.proxy.exchange import Headers
from saidwhy.proxy.forwarding.headers import CHUNKED, NOTED


class Message:
    method = b""
    status: int

    def __init__(self, start: bytes, lines: bytes, noted: list[tuple[bytes, bytes]]) -> None:
        self.start = start
        """A request's target, or a reply's reason."""
        self.lines = lines
        """The headers that are passed on, as they will be written."""
        self.noted, self.values = noted, dict(noted)
        """Those that the forwarder looks at, by key: each of them, and the first of each key."""
        self.http_1_0 = self.keep_alive = self.chunked = self.ended = False
        self.websocket = False
        """A handshake, whose body is all that follows it."""
        self.body: list[bytes] = []
        """What has come and is yet to be passed on."""

    def headers(self) -> Headers:
        pairs = (line.partition(": ") for line in text(self.lines).split("\r\n")[:-1])
        return tuple((name, value) for name, _, value in pairs)

    def all(self, key: bytes) -> list[str]:
        if key in NOTED:
            return [text(value) for noted, value in self.noted if noted == key]
        lines, start = self.lines.splitlines(), key + b": "
        return [text(line[len(start) :]) for line in lines if line.lower().startswith(start)]

    def drop(self, keys: Container[bytes]) -> None:
        lines = self.lines.splitlines(keepends=True)
        self.lines = b"".join(line for line in lines if line.partition(b":")[0].lower() not in keys)

    def reply_framing(self, keep_alive: bool, chunked: bool = False) -> bytes:
        """The headers that we add to a reply to this request."""
        framing = CHUNKED if chunked else b""
        if not keep_alive:
            return framing + b"Connection: close\r\n"
        return b"Connection: keep-alive\r\n" if self.http_1_0 else framing


def text(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def as_chunk(body: bytes, last: bool) -> bytes:
    chunk = b"%x\r\n%b\r\n" % (len(body), body) if body else b""
    return chunk + b"0\r\n\r\n" if last else chunk
