"""The headers that the forwarder looks at. A key is a name in lower case."""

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
