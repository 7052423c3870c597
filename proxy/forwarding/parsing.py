"""Turns a connection's bytes into messages. llhttp alone decides where each one ends.

Its callbacks only collect. The connection acts once a whole read is parsed, so one read makes one write.
"""

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser, HttpResponseParser, parse_url

from saidwhy.proxy.forwarding.headers import HOP_BY_HOP, NOT_FOR_PROVIDER, NOTED
from saidwhy.proxy.forwarding.message import Message

_MOST_HEADERS = 256
_LONGEST_LINE = 2**16


class _Reader:
    _parser: HttpRequestParser | HttpResponseParser

    def __init__(self, kept_back: set[bytes]) -> None:
        self.messages: list[Message] = []
        self.in_head = self.broken = False
        """Broken: what came after those messages, or within the last one's body, is not valid."""
        self.steps = 0
        """Grows when a message begins and when its body does, but not as a head trickles in."""
        self._kept_back, self._latest = kept_back, Message(b"", b"", [])
        self._start, self._unchecked, self._dropped, self._headers_seen = b"", 0, 0, 0
        self._parts: list[bytes] = []
        self._noted: list[tuple[bytes, bytes]] = []

    def feed(self, data: bytes) -> None:
        while data and not self.broken:
            if self._latest.websocket:
                self._latest.body.append(data)
                return
            self._unchecked += len(data)
            try:
                self._parser.feed_data(data)
                if self._unchecked > _LONGEST_LINE:  # The parser would gather an endless head, or trailer.
                    self._check_size()
                return
            except HttpParserUpgrade as upgrade:
                data = (b"" if self._latest.websocket else self._decline()) + data[upgrade.args[0] :]
            except HttpParserError:
                self.broken = True

    def on_message_begin(self) -> None:
        self._parts, self._noted = [], []
        self._start, self._dropped, self._headers_seen, self.in_head = b"", 0, -1, True
        self.steps += 1

    def on_url(self, part: bytes) -> None:
        self._start += part

    on_status = on_url

    def on_header(self, name: bytes, value: bytes) -> None:
        if name.lower() in NOTED:
            self._noted.append((key := name.lower(), value))
            if key in self._kept_back:
                self._dropped += 1
                return
        self._parts += name, b": ", value, b"\r\n"

    def on_body(self, body: bytes) -> None:
        self._latest.body.append(body)
        self._unchecked = 0
        self.steps += 1

    def on_message_complete(self) -> None:
        self._latest.ended = not self._latest.websocket

    def _end_head(self) -> Message:
        parser, noted = self._parser, self._noted
        self._latest = message = Message(self._start, b"".join(self._parts), noted[:])  # Not the trailers.
        values, version = message.values, parser.get_http_version()
        if (
            len(message.lines) + len(message.start) > _LONGEST_LINE
            or len(self._parts) + len(noted) > _MOST_HEADERS
        ):
            self._check_size(whole=True)
        if len(values) < len(noted):
            message.values = values = dict(reversed(noted))
            if len(message.all(b"host")) > 1 or len(message.all(b"transfer-encoding")) > 1:
                raise HttpParserError
        message.http_1_0, message.keep_alive = version != "1.1", parser.should_keep_alive()
        if message.http_1_0 and (version != "1.0" or b"transfer-encoding" in values):
            raise HttpParserError
        if b"transfer-encoding" in values:
            message.chunked = True
            if values[b"transfer-encoding"].rstrip(b" ").lower() != b"chunked":
                raise HttpParserError  # The next hop might frame it in another way.
        if b"connection" in values and (values[b"connection"] != b"keep-alive" or len(values) < len(noted)):
            named = {
                name.strip()
                for key, names in noted
                if key == b"connection"
                for name in names.lower().split(b",")
            }
            if named := named - {b"keep-alive", b"close", b"content-length"}:
                message.drop(named)
        self.in_head, self._unchecked = False, 0
        return message

    def _check_size(self, whole: bool = False) -> None:
        headers = len(self._parts) // 4 + self._dropped
        longest = max(map(len, [self._start, *self._parts]))
        if (
            headers > _MOST_HEADERS
            or longest > _LONGEST_LINE
            or (headers == self._headers_seen and not whole)
        ):
            raise HttpParserError
        self._headers_seen, self._unchecked = headers, 0

    def _decline(self) -> bytes:
        """The parser skips the body of a request that offers HTTP/2, so it is parsed again without that."""
        request, self._parser = self.messages.pop(), HttpRequestParser(self)
        first = b"%b %b HTTP/1.%d\r\n" % (request.method, request.start, not request.http_1_0)
        ours = (b"%b: %b\r\n" % pair for pair in request.noted if pair[0] in self._kept_back - {b"upgrade"})
        return b"".join([first, request.lines, *ours, b"\r\n"])


class Requests(_Reader):
    _parser: HttpRequestParser

    def __init__(self) -> None:
        super().__init__(NOT_FOR_PROVIDER)
        self._parser = HttpRequestParser(self)

    def on_headers_complete(self) -> None:
        request = self._end_head()
        request.method, values = self._parser.get_method(), request.values
        if request.method == b"CONNECT" or not (b"host" in values or request.http_1_0):
            raise HttpParserError
        if request.start[:1] != b"/":  # A whole URL, whose host is not the caller's to choose.
            if not (url := parse_url(request.start)).host:
                raise HttpParserError
            request.start = (url.path or b"/") + (b"?" + url.query if url.query else b"")
        if b"upgrade" in values and self._parser.should_upgrade() and request.method == b"GET":
            bodiless = not (request.chunked or values.get(b"content-length", b"").strip(b"0 "))
            request.websocket = bodiless and values[b"upgrade"].lower() == b"websocket"
            request.keep_alive &= not request.websocket
        self.messages.append(request)


class Replies(_Reader):
    _parser: HttpResponseParser

    def __init__(self) -> None:
        super().__init__(HOP_BY_HOP)
        self._parser = HttpResponseParser(self)
        self.may_switch = False
        # Small servers have these habits. They do no harm, since we write every head and chunk anew.
        self._parser.set_dangerous_leniencies(
            lenient_optional_cr_before_lf=True, lenient_spaces_after_chunk_size=True
        )

    def on_headers_complete(self) -> None:
        reply = self._end_head()
        reply.status = status = self._parser.get_status_code()
        if status == 101 and self.may_switch and self._parser.should_upgrade():
            reply.websocket = True
        elif status == 101 or status < 100:
            raise HttpParserError
        elif status < 200:
            return
        self.messages.append(reply)
