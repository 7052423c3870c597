"""From one call of a reader's, whoever it is, to its text or a true reason."""

from collections.abc import Awaitable, Callable

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.detectors.reading.reader.task import Misread
from saidwhy.proxy.audit.client import Busy, TimedOut

TO_THINK_LONG = 8192
"""Output tokens beyond a sheet's own, for a reader whose first reply was cut short."""


async def twice(call: Callable[[], Awaitable[Reply]]) -> Reply:
    """Once more after a passing failure. Not after a timeout, which has held the audit up long enough."""
    try:
        try:
            return await call()
        except TimedOut:
            raise
        except ReplayFailed:
            return await call()
    except ReplayFailed as failure:
        reason = "rate_limited" if isinstance(failure, Busy) else "judge_failed"
        raise Inconclusive(reason, f"A reading failed: {failure}.") from None


def refused(status: int) -> Inconclusive:
    return Inconclusive("judge_failed", f"The provider answered a reading with {status}.")


def text_of(reply: Reply) -> str:
    if reply.finish == "length":
        raise Misread("ran out of room before it had answered")
    if reply.finish == "refusal":
        raise Misread("declined to read it")
    return reply.text
