"""The live path: bytes in, the same bytes out, and a copy of each exchange that is drawn.

It runs as a process of its own, which waits for nothing on the audit side. `relay` tells the way of one
request. This file imports nothing, so that others can use `plan` and `egress` without loading aiohttp.
"""
