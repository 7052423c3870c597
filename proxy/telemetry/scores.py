"""Writes findings onto the audited call's span in Langfuse or Phoenix. No audit waits for it."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import aiohttp
from opentelemetry.trace import format_span_id, format_trace_id, get_current_span

from saidwhy.detectors import registry
from saidwhy.detectors.core.finding import Finding
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.forwarding.egress import proxy_for
from saidwhy.proxy.record import Audit
from saidwhy.proxy.telemetry.backends import BACKENDS, Backend, Delivery, Score, Scored
from saidwhy.proxy.telemetry.exporter import captures_content
from saidwhy.proxy.telemetry.labels import tidy
from saidwhy.proxy.telemetry.spans import context_of

log = logging.getLogger(__name__)

PAUSES = (1, 2, 4, 8, 15, 30, 60, 120, 240, 480)
"""Seconds between tries. A span is exported when it ends, which for an agent's run can be minutes later."""
MOST_WAITING = 10_000
"""Audits, for each back end."""
_CONNECTIONS = 4
_TIMEOUT = aiohttp.ClientTimeout(total=10)
_LONGEST_SUMMARY = 1000


class Scores:
    def __init__(self, review_url: str, report: Callable[[Scored], None]) -> None:
        self._review_url, self._report = review_url.rstrip("/"), report
        self._content = captures_content("SPAN")
        self._senders: dict[str, _ScoreSender] = {}

    def emit(self, audit: Audit, traceparent: str | None, backends: Iterable[str]) -> None:
        findings = [one for one in audit.findings if one.scope == "reply" and one.verdict != "not_applicable"]
        span = get_current_span(context_of(traceparent)).get_span_context()
        ids = format_trace_id(span.trace_id), format_span_id(span.span_id)
        for name in backends if findings else ():
            if name not in self._senders:
                self._senders[name] = _ScoreSender(name, self._report)
            if span.is_valid and span.trace_flags.sampled:
                self._senders[name].take([self._score(audit, finding, *ids) for finding in findings])
            else:
                self._senders[name].tell(
                    "no_span", len(findings), "the call carried no sampled `traceparent`"
                )

    async def close(self, seconds: float) -> None:
        """Give all that waits one last try, within this time."""
        await asyncio.gather(*(sender.close(seconds) for sender in self._senders.values()))

    def _score(self, audit: Audit, finding: Finding, trace: str, span: str) -> Score:
        url = f"{self._review_url}/audits/{audit.id}"
        said = tidy(finding.summary, _LONGEST_SUMMARY) if self._content else _meaning(finding)
        about = {"reason": finding.reason, "route": audit.route, "audit": audit.id, "review_url": url}
        name = f"saidwhy.{finding.detector}"
        return Score(trace, span, name, finding.verdict, finding.score, f"{said} {url}", about, audit.created)


def _meaning(finding: Finding) -> str:
    """A summary quotes the conversation. What a reason code means does not."""
    return registry.about(finding.detector).reason(finding.reason).meaning or finding.reason


class _ScoreSender:
    """Delivers to one back end, so that a dead one holds up no other."""

    def __init__(self, name: str, report: Callable[[Scored], None]) -> None:
        self._name, self._report = name, report
        self._backend: Backend | None = None
        self._session = aiohttp.ClientSession(cookie_jar=aiohttp.DummyCookieJar(), timeout=_TIMEOUT)
        self._turns = asyncio.Semaphore(_CONNECTIONS)
        self._waiting: set[asyncio.Task[None]] = set()
        self._closing = asyncio.Event()
        self._logged: set[str] = set()

    def take(self, scores: list[Score]) -> None:
        if len(self._waiting) >= MOST_WAITING:
            return self.tell("failed", len(scores), "too many are waiting")
        self._waiting.add(task := asyncio.create_task(self._deliver(scores)))
        return task.add_done_callback(self._waiting.discard)

    def tell(self, result: Delivery, count: int, cause: str = "") -> None:
        self._report(Scored(self._name, result, count))
        if cause and cause not in self._logged:
            self._logged.add(cause)
            log.warning("findings were not written to %s: %s", self._name, cause)

    async def close(self, seconds: float) -> None:
        self._closing.set()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*self._waiting), seconds)
        await self._session.close()

    async def _deliver(self, scores: list[Score]) -> None:
        cause = "saidwhy stopped first"
        try:
            cause = await self._persist(scores)
        except UserError as error:
            cause = str(error)
        except Exception as error:  # Its message might quote a key.
            cause = type(error).__name__
        finally:
            self.tell("failed" if cause else "sent", len(scores), cause)

    async def _persist(self, scores: list[Score]) -> str:
        """Why the scores were given up, or nothing once they are in."""
        backend = self._backend = self._backend or BACKENDS[self._name]()
        for pause in (*PAUSES, 0):
            last = self._closing.is_set()
            try:
                async with self._turns:
                    status = await backend.send(scores, partial(self._post, backend))
            except (aiohttp.ClientError, TimeoutError):
                cause = "it could not be reached"
            else:
                cause = "" if status in (200, 201, 202) else f"it answered {status}"
                last |= status < 500 and status not in backend.retried
            if last:
                break
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), pause)
        return cause

    async def _post(self, backend: Backend, path: str, body: Any) -> int:
        url = backend.url + path
        headers = {"Authorization": backend.authorization} if backend.authorization else {}
        async with self._session.post(
            url, json=body, headers=headers, proxy=proxy_for(url), allow_redirects=False
        ) as response:
            return response.status
