"""Sends replays and readings, on connections that live traffic never uses."""

from functools import cache

import aiohttp
from yarl import URL

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.proxy import providers
from saidwhy.proxy.audit.courtesy.gate import Gate
from saidwhy.proxy.audit.courtesy.turn import Turn
from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Headers
from saidwhy.proxy.forwarding.egress import proxy_for
from saidwhy.proxy.forwarding.plan import upstream_url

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


class ReplayClient:
    def __init__(self, gate: Gate | None = None) -> None:
        self.gate = gate or Gate()
        self._proxy_for = cache(proxy_for)  # It reads the whole environment.
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),  # The number of audits in flight is the limit.
            cookie_jar=aiohttp.DummyCookieJar(),
            max_field_size=2**16,
        )

    async def close(self) -> None:
        await self._session.close()

    async def post(
        self, upstream: str, path: str, headers: Headers, body: bytes, settings: Settings, turn: Turn
    ) -> tuple[bytes, Headers]:
        """The decoded body of a 2xx reply, and its headers. Errors never quote a URL or a body."""
        status, returned, reply = await self._send(upstream, path, headers, body, settings)
        if status in BUSY:
            turn.refused(returned, reply)
            raise Busy(f"the provider answered {status}")
        turn.answered(returned)
        if status >= 300:
            raise _failure(status, reply)
        return reply, returned

    async def _send(
        self, upstream: str, path: str, headers: Headers, body: bytes, settings: Settings
    ) -> tuple[int, Headers, bytes]:
        try:
            async with self._session.post(
                URL(upstream_url(upstream, path), encoded=True),
                data=aiohttp.BytesPayload(body, content_type="application/json"),
                headers=headers,
                proxy=self._proxy_for(upstream),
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
