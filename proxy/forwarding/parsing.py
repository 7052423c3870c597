"""Turns a connection's bytes into messages. llhttp alone decides where each one ends.

Its callbacks only collect. The connection acts once a whole read is parsed, so one read makes one write.
"""

from typing import Any

from httptools import HttpParserError, HttpParserUpgrade, HttpRequestParser, HttpResponseParser

from saidwhy.proxy.forwarding.headers import NOT_FOR_PROVIDER, Layout, known_layout
from saidwhy.proxy.forwarding.message import NOTHING, Message

_MOST_HEADERS = 256
_LONGEST_LINE = 2**16
_MOST_REMEMBERED = 2**10
"""Bytes of names in a head whose layout is kept."""


class Reader:
    """One class for both directions, since Python runs a method much faster when it sees only one type."""

    def __init__(self, requests: bool) -> None:
        self._requests = requests
        self.messages: list[Message] = []
        self.may_switch = self.in_head = self.broken = False
        """Broken: what came after those messages, or within the last one's body, is not valid."""
        self.steps = self._unchecked = self._headers_seen = 0
        """Steps: a message began or its body grew. A head that trickles in takes none."""
        self._latest, self._start = NOTHING, b""
        self._names: list[bytes] = []
        self._values: list[bytes] = []
        self._parser: Any = HttpRequestParser(self) if requests else HttpResponseParser(self)
        if not requests:  # Habits of small servers. They do no harm, since we write each line anew.
            habits = {"lenient_optional_cr_before_lf": True, "lenient_spaces_after_chunk_size": True}
            self._parser.set_dangerous_leniencies(**habits)

    def feed(self, data: bytes) -> None:
        while data and not self.broken:
            if self._latest.websocket:
                self._latest.body.append(data)
                return
            self._unchecked += len(data)
            try:
                self._parser.feed_data(data)
                if self._unchecked > _LONGEST_LINE:  # The parser would gather an endless head, or trailer.
                    self._check_size(stuck_at=self._headers_seen)
                return
            except HttpParserUpgrade as upgrade:
                data = (b"" if self._latest.websocket else self._decline()) + data[upgrade.args[0] :]
            except HttpParserError:
                self.broken = True

    def on_message_begin(self) -> None:
        self._start, self._names, self._values = b"", [], []
        self._headers_seen, self.in_head = -1, True
        self.steps += 1

    def on_url(self, part: bytes) -> None:
        self._start += part

    on_status = on_url

    def on_header(self, name: bytes, value: bytes) -> None:
        self._names.append(name)
        self._values.append(value)

    def on_headers_complete(self) -> None:
        parser, names, values = self._parser, b" ".join(self._names), tuple(self._values)
        layout = (known_layout if len(names) < _MOST_REMEMBERED else Layout)(names, self._requests)
        message = Message(self._start, layout, values, parser.should_keep_alive())
        if len(values) > _MOST_HEADERS or len(message.lines) + len(self._start) > _LONGEST_LINE:
            self._check_size()
        self._latest, self.in_head, self._unchecked = message, False, 0
        if self._requests:
            message.take_as_request(parser.get_method(), parser.get_http_version(), parser.should_upgrade())
            self.messages.append(message)
        else:
            message.status = status = parser.get_status_code()
            message.websocket = status == 101 and self.may_switch and parser.should_upgrade()
            if status >= 200 or message.websocket:
                self.messages.append(message)
            elif status == 101 or status < 100:
                raise HttpParserError

    def on_body(self, body: bytes) -> None:
        self._latest.body.append(body)
        self._unchecked = 0
        self.steps += 1

    def on_message_complete(self) -> None:
        self._latest.ended = not self._latest.websocket

    def _check_size(self, stuck_at: int = -1) -> None:
        headers, longest = len(self._names), max(map(len, [self._start, *self._names, *self._values]))
        if headers > _MOST_HEADERS or longest > _LONGEST_LINE or headers == stuck_at:
            raise HttpParserError
        self._headers_seen, self._unchecked = headers, 0

    def _decline(self) -> bytes:
        """The parser skips the body of a request that offers HTTP/2, so it is parsed again without that."""
        request, self._parser = self.messages.pop(), HttpRequestParser(self)
        first = b"%b %b HTTP/1.%d\r\n" % (request.method, request.start, not request.http_1_0)
        keys = NOT_FOR_PROVIDER - {b"upgrade"}
        ours = (b"%b: %b\r\n" % (key, value) for key in keys for value in request.all(key))
        return b"".join([first, request.lines, *ours, b"\r\n"])
