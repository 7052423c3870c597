"""WebSockets. After the handshake, frames are only bytes, so pings, extensions and close codes all pass."""

import asyncio
from typing import Any

from aiohttp import hdrs, web
from multidict import CIMultiDict

from saidwhy.proxy.forwarding.connection import ProviderConnection
from saidwhy.proxy.forwarding.pipe import Pipe


def wants_websocket(request: web.BaseRequest) -> bool:
    return (
        request.method == "GET"
        and request.headers.get(hdrs.UPGRADE, "").lower() == "websocket"
        and "upgrade" in ",".join(request.headers.getall(hdrs.CONNECTION, ())).lower()
    )


def add_upgrade(headers: CIMultiDict[str]) -> None:
    headers[hdrs.CONNECTION] = "Upgrade"
    headers[hdrs.UPGRADE] = "websocket"


class _Frames(Pipe):
    """Stands where aiohttp would put its WebSocket parser."""

    def feed_data(self, data: bytes) -> tuple[bool, bytes]:
        self.write(data)
        return False, b""

    def feed_eof(self) -> None:
        self.end()


async def tunnel(caller: web.RequestHandler, provider: ProviderConnection) -> None:
    """Until either side hangs up."""
    up: Any = _Frames(caller, provider)
    down = _Frames(provider, caller)
    caller.set_parser(up)
    provider.set_parser(down, None)
    if provider.lost:
        return
    sending = asyncio.create_task(up.run())
    try:
        await down.run()
    finally:
        sending.cancel()
        provider.close()  # Unlike an abort, this delivers the caller's last frame.
