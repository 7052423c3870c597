"""The least that relays a stream with aiohttp on uvloop: no router, log, count or check.

python -m benchmarks.overhead.bare PORT UPSTREAM
"""

import asyncio
import sys

import aiohttp
import uvloop
from aiohttp import web

_DROPPED = {"host", "connection", "transfer-encoding"}


async def _serve(port: int, upstream: str) -> None:
    session = aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        timeout=aiohttp.ClientTimeout(total=None),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
    )

    async def relay(request: web.BaseRequest) -> web.StreamResponse:
        headers = {name: value for name, value in request.headers.items() if name.lower() not in _DROPPED}
        url, body = upstream + request.raw_path, await request.read()
        async with session.request(request.method, url, headers=headers, data=body) as reply:
            headers = {name: value for name, value in reply.headers.items() if name.lower() not in _DROPPED}
            response = web.StreamResponse(status=reply.status, headers=headers)
            await response.prepare(request)
            async for chunk in reply.content.iter_any():
                await response.write(chunk)
        return response

    server = web.Server(relay, handler_cancellation=True, access_log=None)
    await asyncio.get_running_loop().create_server(server, "127.0.0.1", port, backlog=4096)
    await asyncio.Future()


if __name__ == "__main__":
    uvloop.run(_serve(int(sys.argv[1]), sys.argv[2]))
