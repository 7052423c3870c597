"""A scripted OpenAI Chat server that costs little, so that it never sets the pace.

    python -m benchmarks.overhead.provider PORT [KEY_AND_CERTIFICATE]

A request's `model` is its script: see `SCRIPTS`.
"""

import asyncio
import json
import ssl
import sys
from collections.abc import Awaitable, Callable
from functools import partial

import uvloop
from aiohttp import web

EVENTS = 200
PACE = 0.005

_TEXT = "Each of the 3 boxes holds 6 eggs, so there are 3 x 6 = 18 eggs. " * 8 + "The answer is 18."
_COMMON = {"id": "chatcmpl-1", "created": 1, "model": "m"}
PLAIN = json.dumps(
    _COMMON
    | {
        "object": "chat.completion",
        "choices": [
            {"index": 0, "message": {"role": "assistant", "content": _TEXT}, "finish_reason": "stop"}
        ],
        "usage": {"prompt_tokens": 200, "completion_tokens": 150, "total_tokens": 350},
    }
).encode()


def _event(content: str, finish_reason: str | None = None) -> bytes:
    choice = {"index": 0, "delta": {"content": content}, "finish_reason": finish_reason}
    event = _COMMON | {"object": "chat.completion.chunk", "choices": [choice]}
    return f"data: {json.dumps(event)}\n\n".encode()


_TOKENS = (_event("eggs "), _event("eggs, "))  # LiteLLM stops a stream that repeats one event.
ENDING = _event("The answer is 18.", "stop") + b"data: [DONE]\n\n"
_HEADERS = {
    "x-request-id": "req_1",
    **{
        f"x-ratelimit-{what}-{unit}": value
        for what, value in (("limit", "30000000"), ("remaining", "29999000"), ("reset", "2ms"))
        for unit in ("requests", "tokens")
    },
}
"""As OpenAI sends them, so that every reply is noted for the audits' courtesy."""


async def _plain(request: web.BaseRequest, status: int = 200) -> web.StreamResponse:
    return web.Response(status=status, body=PLAIN, headers=_HEADERS, content_type="application/json")


async def _stream(
    request: web.BaseRequest, events: int, pace: float, cut: bool = False
) -> web.StreamResponse:
    response = web.StreamResponse(headers=_HEADERS | {"Content-Type": "text/event-stream"})
    await response.prepare(request)
    for number in range(events):
        await response.write(_TOKENS[number % 2])
        await asyncio.sleep(pace)
    if cut:
        request.protocol.force_close()
    else:
        await response.write_eof(ENDING)
    return response


SCRIPTS: dict[str, Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]] = {
    "m": _plain,
    "error": partial(_plain, status=500),
    "paced": partial(_stream, events=EVENTS, pace=PACE),
    "quick": partial(_stream, events=10, pace=0),
    "cut": partial(_stream, events=3, pace=0, cut=True),
    "held": partial(_stream, events=600, pace=1),
}


async def _answer(request: web.BaseRequest) -> web.StreamResponse:
    body = json.loads(await request.content.read())
    return await SCRIPTS[body["model"] if body.get("stream") else "m"](request)


async def _serve(port: int, certificate: str | None = None) -> None:
    tls = None
    if certificate:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate)
    server = web.Server(_answer, handler_cancellation=True, access_log=None)
    await asyncio.get_running_loop().create_server(server, "127.0.0.1", port, backlog=4096, ssl=tls)
    await asyncio.Future()


if __name__ == "__main__":
    uvloop.run(_serve(int(sys.argv[1]), *sys.argv[2:]))
