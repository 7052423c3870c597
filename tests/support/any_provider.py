"""Providers on loopback for the tests that cross every API."""

from aiohttp import web

from support.dialects import DIALECTS, Said
from support.provider import Call, Provider


class AnyProvider(Provider):
    """Answers in the format that the path asks for. `script` sees the request's JSON as text."""

    @property
    def origin(self):
        return self.url.removesuffix("/v1")

    async def _answer(self, request):
        call = Call(request.raw_path, request.headers, await request.json())
        self.calls.append(call)
        return await self.respond(request, call)

    async def respond(self, request, call):
        dialect = next(dialect for dialect in DIALECTS if dialect.suffix in call.path)
        said = Said(self.reads(call.sheet) if call.is_reading else self.script(await request.text()))
        if not dialect.streams(request.path, call.body):
            return web.json_response(dialect.plain(said))
        return await trickle(request, dialect.stream(said), 200, {"Content-Type": dialect.stream_type})


async def trickle(request, body, status, headers):
    """Send a body in chunks that ignore its lines and characters."""
    response = web.StreamResponse(status=status, headers=headers)
    await response.prepare(request)
    size = max(3, len(body) // 200)
    for start in range(0, len(body), size):
        await response.write(body[start : start + size])
    return response
