"""Sends replays, on connections that live traffic never uses, and backs off at the first 429."""

import asyncio
import time
from dataclasses import dataclass

import aiohttp
from yarl import URL

from saidwhy.detectors.finding import Inconclusive
from saidwhy.detectors.replay import ReplayFailed
from saidwhy.proxy import providers
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Headers
from saidwhy.proxy.forwarding.egress import proxy_for
from saidwhy.proxy.forwarding.plan import upstream_url

_FIRST_PAUSE, _LONGEST_PAUSE = 2, 900
_LONGEST_WAIT = 30
"""Seconds of a pause that an audit sits out. Past that it gives up, so that the queue keeps moving."""
_BUSY = (429, 529)
_REJECTED = (400, 401, 403, 404, 413, 422)


class NotSent(ReplayFailed):
    """The provider cannot have seen it, so it cost nothing."""


@dataclass
class _Pause:
    seconds: float
    until: float


class ReplayClient:
    def __init__(self) -> None:
        self._pauses: dict[str, _Pause] = {}
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),  # The number of audits in flight is the limit.
            cookie_jar=aiohttp.DummyCookieJar(),
            auto_decompress=False,
            skip_auto_headers=["Accept-Encoding"],
            max_field_size=2**16,
        )

    async def close(self) -> None:
        await self._session.close()

    async def wait_turn(self, upstream: str) -> None:
        """Replays share the provider's rate limit with live traffic, which comes first."""
        while (pause := self._pauses.get(upstream)) and (wait := pause.until - time.monotonic()) > 0:
            if wait > _LONGEST_WAIT:
                raise Inconclusive("rate_limited")
            await asyncio.sleep(wait)

    async def post(
        self, upstream: str, path: str, headers: Headers, body: bytes, settings: Settings
    ) -> tuple[bytes, Headers]:
        """The decoded body of a 2xx reply, and its headers. Errors never quote a URL or a body."""
        url = upstream_url(upstream, path)
        try:
            async with self._session.post(
                URL(url, encoded=True),
                data=aiohttp.BytesPayload(body, content_type="application/json"),
                headers=headers,
                proxy=proxy_for(url),
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=settings.replay_timeout),
            ) as response:
                self._check(upstream, response)
                raw = await _read(response, settings.max_body)
        except aiohttp.ClientConnectorError:
            raise NotSent("the provider could not be reached") from None
        except TimeoutError:
            raise ReplayFailed("the provider did not answer in time") from None
        except aiohttp.ClientError:
            raise ReplayFailed("the connection failed") from None
        encoding = response.headers.get("Content-Encoding")
        return providers.decode(raw, encoding, settings.max_body), tuple(response.headers.items())

    def _check(self, upstream: str, response: aiohttp.ClientResponse) -> None:
        pause = self._pauses.get(upstream)
        if response.status in _BUSY:
            asked = response.headers.get("Retry-After", "")
            doubled = pause.seconds * 2 if pause else _FIRST_PAUSE
            seconds = min(_LONGEST_PAUSE, max(doubled, float(asked) if asked.isdecimal() else 0))
            self._pauses[upstream] = _Pause(seconds, time.monotonic() + seconds)
        elif pause and pause.until < time.monotonic():
            del self._pauses[upstream]
        if response.status in _REJECTED:
            raise Inconclusive("replay_rejected", f"The provider answered a replay with {response.status}.")
        if response.status >= 300:
            raise ReplayFailed(f"the provider answered {response.status}")


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > limit:
            raise ReplayFailed("the reply is past the size limit")
    return bytes(body)
