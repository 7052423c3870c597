"""Sends replays and readings, on connections that live traffic never uses, and backs off at the first 429."""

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
BUSY = (429, 498, 503, 529)
"""Groq says 498 when it is full, and Anthropic 529."""
_PASSING = (408, 409, 424, 499)
"""Below 500, yet no fault of the request."""


class NotSent(ReplayFailed):
    """The provider cannot have seen it, so it cost nothing."""


class TimedOut(ReplayFailed):
    pass


class Busy(ReplayFailed):
    """The provider is rate-limiting or overloaded."""


class Rejected(Inconclusive):
    """The provider would refuse the same request again."""

    def __init__(self, status: int, body: bytes) -> None:
        super().__init__("replay_rejected", f"The provider answered a replay with {status}.")
        self.status = status
        self.body = body
        """It may quote the request or a key."""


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


class BackOff:
    """Our calls share the provider's rate limit with live traffic, which comes first."""

    def __init__(self) -> None:
        self._pauses: dict[str, _Pause] = {}

    async def wait_turn(self, provider: str) -> None:
        while (pause := self._pauses.get(provider)) and pause.left > 0:
            if pause.left > _LONGEST_WAIT:
                raise Inconclusive("rate_limited")
            await asyncio.sleep(pause.left)

    def last(self, provider: str) -> _Pause | None:
        """The pause that a call sat out. Take it before the call, for `busy` or `answered` after it."""
        return self._pauses.get(provider)

    def busy(self, provider: str, last: _Pause | None, asked: float) -> None:
        """Double the last pause, so that calls in flight together count once."""
        seconds = min(_LONGEST_PAUSE, max(last.seconds * 2 if last else _FIRST_PAUSE, asked))
        if not (current := self._pauses.get(provider)) or current.left < seconds:
            self._pauses[provider] = _Pause(seconds, time.monotonic())

    def answered(self, provider: str, last: _Pause | None) -> None:
        if last and last.left <= 0 and self._pauses.get(provider) is last:
            del self._pauses[provider]


class ReplayClient:
    def __init__(self) -> None:
        self.back_off = BackOff()
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),  # The number of audits in flight is the limit.
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=2**16,
        )

    async def close(self) -> None:
        await self._session.close()

    async def post(
        self, upstream: str, path: str, headers: Headers, body: bytes, settings: Settings
    ) -> tuple[bytes, Headers]:
        """The decoded body of a 2xx reply, and its headers. Errors never quote a URL or a body."""
        last = self.back_off.last(upstream)
        status, returned, reply = await self._send(upstream_url(upstream, path), headers, body, settings)
        if status in BUSY:
            self.back_off.busy(upstream, last, providers.retry_delay(returned, reply))
            raise Busy(f"the provider answered {status}")
        self.back_off.answered(upstream, last)
        if status >= 300:
            raise _failure(status, reply)
        return reply, returned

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
            raise TimedOut("the provider did not answer in time") from None
        except aiohttp.ClientError:
            raise ReplayFailed("the connection failed") from None
        return response.status, tuple(response.headers.items()), reply


def _failure(status: int, body: bytes) -> Exception:
    if status >= 500 or status in _PASSING:
        return ReplayFailed(f"the provider answered {status}")
    if complaint := providers.limit_complaint(body):
        return LimitRefused(complaint)
    return Rejected(status, body)


async def _read(response: aiohttp.ClientResponse, limit: int) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > limit:
            raise ReplayFailed("the reply is past the size limit")
    return bytes(body)
