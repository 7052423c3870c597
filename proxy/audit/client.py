"""Sends replays, on connections that live traffic never uses, and backs off at the first 429."""

import asyncio
import time
from dataclasses import dataclass

import aiohttp
from yarl import URL

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.proxy import providers
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Headers
from saidwhy.proxy.forwarding.egress import proxy_for
from saidwhy.proxy.forwarding.plan import upstream_url

_FIRST_PAUSE, _LONGEST_PAUSE = 2, 900
_LONGEST_WAIT = 30
"""Seconds of a pause that an audit sits out. Past that it gives up, so that the queue keeps moving."""
_BUSY = (429, 498, 503, 529)
"""Groq says 498 when it is full, and Anthropic 529."""
_PASSING = (408, 409, 424, 499)
"""Below 500, yet no fault of the request."""


class NotSent(ReplayFailed):
    """The provider cannot have seen it, so it cost nothing."""


class LimitRefused(ReplayFailed):
    """The provider would take the request with another output limit."""

    def __init__(self, complaint: str) -> None:
        super().__init__(f"the provider found the output limit {complaint}")
        self.too_low = complaint == "too low"


@dataclass
class _Pause:
    seconds: float
    since: float

    @property
    def left(self) -> float:
        return self.since + self.seconds - time.monotonic()


class ReplayClient:
    def __init__(self) -> None:
        self._pauses: dict[str, _Pause] = {}
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),  # The number of audits in flight is the limit.
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=2**16,
        )

    async def close(self) -> None:
        await self._session.close()

    async def wait_turn(self, upstream: str) -> None:
        """Replays share the provider's rate limit with live traffic, which comes first."""
        while (pause := self._pauses.get(upstream)) and pause.left > 0:
            if pause.left > _LONGEST_WAIT:
                raise Inconclusive("rate_limited")
            await asyncio.sleep(pause.left)

    async def post(
        self, upstream: str, path: str, headers: Headers, body: bytes, settings: Settings
    ) -> tuple[bytes, Headers]:
        """The decoded body of a 2xx reply, and its headers. Errors never quote a URL or a body."""
        pause = self._pauses.get(upstream)
        status, returned, reply = await self._send(upstream_url(upstream, path), headers, body, settings)
        if status in _BUSY:
            self._back_off(upstream, pause, providers.retry_delay(returned, reply))
        elif pause and pause.left <= 0 and self._pauses.get(upstream) is pause:
            del self._pauses[upstream]
        if status >= 300:
            raise _failure(status, reply)
        return reply, returned

    def _back_off(self, upstream: str, last: _Pause | None, asked: float) -> None:
        """Double the pause that this replay sat out, so that replays in flight together count once."""
        seconds = min(_LONGEST_PAUSE, max(last.seconds * 2 if last else _FIRST_PAUSE, asked))
        if not (current := self._pauses.get(upstream)) or current.left < seconds:
            self._pauses[upstream] = _Pause(seconds, time.monotonic())

    async def _send(
        self, url: str, headers: Headers, body: bytes, settings: Settings
    ) -> tuple[int, Headers, bytes]:
        try:
            async with self._session.post(
                URL(url, encoded=True),
                data=aiohttp.BytesPayload(body, content_type="application/json"),
                headers=headers,
                proxy=proxy_for(url),
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=settings.replay_timeout),
            ) as response:
                reply = await _read(response, settings.max_body)
        except (aiohttp.ClientConnectorError, aiohttp.ClientHttpProxyError):
            raise NotSent("the provider could not be reached") from None
        except TimeoutError:
            raise ReplayFailed("the provider did not answer in time") from None
        except aiohttp.ClientError:
            raise ReplayFailed("the connection failed") from None
        return response.status, tuple(response.headers.items()), reply


def _failure(status: int, body: bytes) -> Exception:
    if status >= 500 or status in _BUSY or status in _PASSING:
        return ReplayFailed(f"the provider answered {status}")
    if complaint := providers.limit_complaint(body):
        return LimitRefused(complaint)
    return Inconclusive("replay_rejected", f"The provider answered a replay with {status}.")


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > limit:
            raise ReplayFailed("the reply is past the size limit")
    return bytes(body)
