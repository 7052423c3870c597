"""The headers that the forwarder looks at. A key is a name in lower case."""

from functools import lru_cache

_OURS = "X-Saidwhy-Audit", "X-Saidwhy-Route", "X-Saidwhy-Tags", "X-Saidwhy-Replay"
AUDIT, ROUTE, TAGS, REPLAY = _OURS
AUDIT_KEY, ROUTE_KEY, TAGS_KEY, REPLAY_KEY = (name.lower().encode() for name in _OURS)
_WATCHED = {b"authorization", b"x-api-key", b"api-key", b"x-goog-api-key"}
_WATCHED |= {b"x-ratelimit-limit-tokens", b"anthropic-ratelimit-input-tokens-limit"}

HOP_BY_HOP = {b"connection", b"keep-alive", b"te", b"trailer", b"transfer-encoding", b"upgrade"}
HOP_BY_HOP |= {b"proxy-authenticate", b"proxy-authorization", b"proxy-connection"}  # RFC 9110, 7.6.1
NOT_FOR_PROVIDER = HOP_BY_HOP | {b"host", AUDIT_KEY, ROUTE_KEY, TAGS_KEY}
NOTED = NOT_FOR_PROVIDER | _WATCHED | {b"content-length", b"expect", REPLAY_KEY}
NOTED |= {b"traceparent", b"content-encoding"}  # For the marks by which a call's trace is known.

CHUNKED = b"Transfer-Encoding: chunked\r\n"
WEBSOCKET = b"Connection: Upgrade\r\nUpgrade: websocket\r\n"


class Layout:
    """What follows from a head's names alone. A client or a provider sends the same ones every time."""

    def __init__(self, names: bytes, request: bool) -> None:
        self.keys, kept_back = names.lower().split(), NOT_FOR_PROVIDER if request else HOP_BY_HOP
        self.noted = [(key, self.keys.index(key)) for key in NOTED.intersection(self.keys)]
        self.repeats = any(self.keys.count(key) > 1 for key, _ in self.noted)
        spelt = names.replace(b"%", b"%%").split()
        self.form = b"".join(b"%.0b" if name.lower() in kept_back else name + b": %b\r\n" for name in spelt)
        """Given the values, it makes the lines to pass on. `%.0b` takes a value and writes none of it."""


known_layout = lru_cache(256)(Layout)
