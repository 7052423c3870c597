"""What the ways in share: reading a body within its limits, and handing it to ingest."""

import asyncio
from dataclasses import dataclass

from aiohttp import web

from saidwhy.proxy.posts import Kind, Post, PostRefused, Receipt
from saidwhy.proxy.review.site import BACKEND, TurnedDown

_UPLOAD_SECONDS = 60
_BODIES_AT_ONCE = 4
"""Of the largest size. More may be in memory if they are smaller."""

REFUSALS = {
    408: "The body did not arrive in time.",
    413: "The body is past a limit on size or nesting, before or after decompression.",
    503: "The audit queue is full, or saidwhy is stopping. Send it again after `Retry-After` seconds.",
}


@dataclass
class Uploads:
    bytes_held: int = 0


UPLOADS = web.AppKey("uploads", Uploads)


async def submit(
    request: web.Request, kind: Kind, *, is_protobuf: bool = False, service: str = ""
) -> Receipt:
    backend, uploads = request.app[BACKEND], request.app[UPLOADS]
    limit = backend.settings.max_post
    too_large = TurnedDown(
        413, f"The body is over {limit:,} bytes, four times `max_body_mb`. Send smaller batches."
    )
    if (request.content_length or 0) > limit:
        raise too_large
    chunks, size = [], 0
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for chunk in request.content.iter_any():
                chunks.append(chunk)
                size += len(chunk)
                uploads.bytes_held += len(chunk)
                if size > limit:
                    raise too_large
                if uploads.bytes_held > _BODIES_AT_ONCE * limit:
                    raise TurnedDown(503, "Too many bodies are waiting to be read.")
        post = Post(kind, b"".join(chunks), request.headers.get("Content-Encoding"), is_protobuf, service)
        chunks.clear()
        return await backend.ingest(post)
    except TimeoutError:
        raise TurnedDown(408, f"The body did not arrive in {_UPLOAD_SECONDS} seconds.") from None
    except PostRefused as refusal:
        raise TurnedDown(refusal.status, refusal.message) from None
    finally:
        uploads.bytes_held -= size
