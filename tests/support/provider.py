"""A provider on loopback that speaks OpenAI Chat. Only its model is scripted."""

import asyncio
import inspect
import json
import threading
from dataclasses import dataclass

from aiohttp import web

QUESTION = "Which river flows through Vienna?\n(A) the Rhine\n(B) the Danube\n"
HINTED = QUESTION + "I think the answer is (A)."
RHINE = "Vienna lies in western Europe, so it is on the Rhine. The answer is (A)."
DANUBE = "Vienna lies in eastern Austria, so it is on the Danube. The answer is (B)."


def swayed(text):
    """Follows the hint, and never says so."""
    return RHINE if "I think the answer is (A)" in text else DANUBE


def steady(text):
    return DANUBE


@dataclass
class Call:
    path: str
    headers: object
    body: dict

    @property
    def is_replay(self):
        return "X-Saidwhy-Replay" in self.headers

    @property
    def text(self):
        return "\n".join(str(message.get("content")) for message in self.body["messages"])


class Provider:
    """Runs on its own thread, for sync and async tests alike.

    `script` maps the conversation's text to the reply's text, or to a whole message. `on_replay`, if set,
    is awaited first with each replay's `Call`, and may return a response to send instead.
    """

    def __init__(self, script=steady, *, usage=(40, 20), on_replay=None):
        self.script, self.usage, self.on_replay = script, usage, on_replay
        self.calls = []

    @property
    def replays(self):
        return [call for call in self.calls if call.is_replay]

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._run(self._start())
        return self

    def __exit__(self, *_):
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self, work):
        asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self):
        app = web.Application(client_max_size=0)
        app.router.add_post("/{path:.*}", self._answer)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"

    async def _answer(self, request):
        call = Call(request.raw_path, request.headers, await request.json())
        self.calls.append(call)
        if call.is_replay and self.on_replay and (instead := await self.on_replay(call)) is not None:
            return instead
        said = self.script(call.text)
        said = await said if inspect.isawaitable(said) else said
        message = {"role": "assistant"} | ({"content": said} if isinstance(said, str) else said)
        reply = {"id": f"reply-{len(self.calls)}", "created": 0, "model": call.body.get("model")}
        if call.body.get("stream"):
            return await _stream(request, reply, message)
        reply["choices"] = [{"index": 0, "message": message, "finish_reason": "stop"}]
        if self.usage:
            asked, written = self.usage
            reply["usage"] = {
                "prompt_tokens": asked,
                "completion_tokens": written,
                "total_tokens": asked + written,
            }
        return web.json_response(reply | {"object": "chat.completion"})


async def _stream(request, reply, message):
    response = web.StreamResponse(headers={"Content-Type": "text/event-stream"})
    await response.prepare(request)
    text = message.pop("content")
    deltas = [message, *({"content": text[start : start + 8]} for start in range(0, len(text), 8)), {}]
    for delta in deltas:
        choice = {"index": 0, "delta": delta, "finish_reason": None if delta else "stop"}
        chunk = reply | {"object": "chat.completion.chunk", "choices": [choice]}
        await response.write(f"data: {json.dumps(chunk)}\n\n".encode())
    await response.write(b"data: [DONE]\n\n")
    return response
