"""The traffic that every proxy is given."""

import asyncio
import json
import ssl
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import cache

import aiohttp

from benchmarks.overhead.provider import EVENTS
from benchmarks.overhead.servers import AUTHORITY, KEY, Server, cpu_seconds

CALLERS = 16

_QUESTION = "A shop packs eggs six to a box, and a cook buys three boxes. " * 15 + "How many eggs is that?"
_HEADERS = {
    "Authorization": f"Bearer {KEY}",
    "Content-Type": "application/json",
    "Accept": "application/json",
    **{
        f"X-Client-{name}": "1.0" for name in ("Lang", "Version", "OS", "Arch", "Runtime", "Async", "Retries")
    },
}
"""As many as an official client sends."""


@cache
def _body(script: str) -> bytes:
    """`large` is the script `m`, after a conversation of 200 KB."""
    messages = [{"role": "user", "content": _QUESTION}] * (210 if script == "large" else 1)
    script = "m" if script == "large" else script
    return json.dumps({"model": script, "messages": messages, "stream": script != "m"}).encode()


def session() -> aiohttp.ClientSession:
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    AUTHORITY.configure_trust(tls)
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0, ssl=tls), headers=_HEADERS)


async def post(client: aiohttp.ClientSession, server: Server, script: str) -> aiohttp.ClientResponse:
    return await client.post(f"{server.url}/v1/chat/completions", data=_body(script))


async def together(count: int, call: Callable[[], Awaitable[object]]) -> None:
    """Make `count` calls, `CALLERS` at a time."""
    calls = iter(range(count))

    async def caller() -> None:
        for _ in calls:
            await call()

    await asyncio.gather(*(caller() for _ in range(CALLERS)))


async def complete(server: Server, script: str, count: int) -> None:
    """Any reply that is not whole stops the benchmark."""

    async def call() -> None:
        body = await (await post(client, server, script)).read()
        if b"The answer is 18." not in body or (script == "paced" and body.count(b"eggs") != EVENTS):
            raise SystemExit(f"A wrong reply came from {server.process.args[0]}: {body[:300]!r}")

    async with session() as client:
        await together(count, call)


@asynccontextmanager
async def held_open(server: Server, count: int) -> AsyncIterator[None]:
    """`count` streams that have each begun, and get an event a second."""
    streams = []

    async def begin() -> None:
        streams.append(stream := await post(client, server, "held"))
        stream.raise_for_status()
        await stream.content.readany()

    async with session() as client:
        await together(count, begin)
        yield
        for stream in streams:
            stream.close()


async def first_answer(server: Server) -> float:
    """Seconds from the server's launch until it had answered a request."""
    while True:
        server.check_alive()
        with suppress(aiohttp.ClientConnectorError):
            await complete(server, "m", 1)
            return time.monotonic() - server.launched
        await asyncio.sleep(0.02)


async def settle(server: Server, timeout: float = 20) -> None:
    """Wait out the work that a server does after a launch or a turn, so that the next turn has the cores."""
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        family = server.family()
        before = cpu_seconds(family)
        await asyncio.sleep(0.25)
        if cpu_seconds(family) - before < 0.005:
            return
