"""The live path: bytes in, the same bytes out, and a copy of each exchange that is drawn.

It runs as a process of its own, which waits for nothing on the audit side. A `Caller` and a provider's
`Connection` each read messages off a socket, and a `Call` joins the two for the length of one request.
"""
