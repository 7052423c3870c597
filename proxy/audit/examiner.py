"""Holds the reading exam: one sitting for all the audits that need its result."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.store import StoreError
from saidwhy.proxy.store.exams import MOST_A_DAY, Candidate, Exams, Result
from saidwhy.proxy.store.retry import with_retries

log = logging.getLogger(__name__)

Sit = Callable[[], Awaitable[tuple[bool, str]]]
"""Gives whether the model passed, and the form of request that its server took."""

_PROMPT_RETRIES = 3
_FIRST_REST, _LONGEST_REST = 15, 900


@dataclass(frozen=True)
class _Setback:
    """Sittings in a row that were broken off, for one caller. Another's key may do better."""

    count: int
    at: float
    reason: str
    summary: str | None

    @property
    def until(self) -> float:
        beyond = self.count - _PROMPT_RETRIES
        return self.at + (min(_FIRST_REST << min(beyond, 10), _LONGEST_REST) if beyond >= 0 else 0)


class Examiner:
    def __init__(self, exams: Exams) -> None:
        self._exams = exams
        self._locks: WeakValueDictionary[Candidate, asyncio.Lock] = WeakValueDictionary()
        self._setbacks: dict[tuple[Candidate, str], _Setback] = {}
        self.acting: set[Candidate] = set()
        """Those whose reading showed that the provider ran a tool."""

    async def result(self, candidate: Candidate, caller: str, sit: Sit) -> Result:
        """The stored one, or that of a sitting now. Raises `Inconclusive` if neither can be had."""
        arrived = time.monotonic()
        try:
            async with self._locks.setdefault(candidate, asyncio.Lock()):
                if result := await with_retries(lambda: self._exams.result(candidate)):
                    return result
                if (setback := self._setbacks.get((candidate, caller))) and arrived < setback.until:
                    raise Inconclusive(setback.reason, setback.summary)
                return await self._hold(candidate, caller, sit)
        except StoreError:
            raise Inconclusive("store_unavailable") from None

    async def _hold(self, candidate: Candidate, caller: str, sit: Sit) -> Result:
        if not await with_retries(lambda: self._exams.enrol(candidate)):
            raise Inconclusive(
                "no_reader",
                f"This model waits for its reading exam: {MOST_A_DAY} others sat one in the last day.",
            )
        try:
            passed, style = await sit()
        except Inconclusive as failure:
            self._set_back((candidate, caller), failure)
            log.warning("the reading exam of %.100r was broken off: %s", candidate.model, failure)
            raise
        if passed:
            log.info("%.100r passed the reading exam, and reads", candidate.model)
        else:
            log.warning(
                "%.100r failed the reading exam: set `judge` to a model that can read", candidate.model
            )
        return await with_retries(lambda: self._exams.record(candidate, passed, style))

    def _set_back(self, whose: tuple[Candidate, str], failure: Inconclusive) -> None:
        now = time.monotonic()
        self._setbacks = {key: one for key, one in self._setbacks.items() if now < one.until + _LONGEST_REST}
        count = self._setbacks[whose].count + 1 if whose in self._setbacks else 1
        self._setbacks[whose] = _Setback(count, now, failure.reason, failure.summary)
