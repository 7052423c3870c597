"""Studies of traffic: each audit adds a sample, and a few replays while factors are undecided."""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.failures import log_failure
from saidwhy.detectors.core.finding import Undecided
from saidwhy.detectors.experiments.factors.study import FEWEST_REQUESTS, USUAL_PAIRS
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.study_request import StudyRequest, entry_of, has_fields
from saidwhy.proxy.config import Route, Settings
from saidwhy.proxy.factor import Studies
from saidwhy.proxy.readership import replays_on
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store import Store
from saidwhy.proxy.store.retry import with_retries

_TURNS = 2
"""Times that one request is used. Requests are scarce at the usual sample rate."""
_FRESH_SECONDS = 60
_SAMPLES_A_GAIN, _GAIN_OF_A_TEST = 8, 4
"""A route's studies are worked out anew when their samples have grown by an eighth. A test counts as four."""


@dataclass
class _Known:
    studies: Studies
    read: float
    gained: int = 0

    @property
    def is_stale(self) -> bool:
        return (
            self.gained * _SAMPLES_A_GAIN > self.studies.size or time.monotonic() - self.read > _FRESH_SECONDS
        )


def is_studied(settings: Settings, route: Route) -> bool:
    """A route whose detectors make no call makes none for this. Samples are kept with their audits."""
    return bool(route.factor_share and route.upstream and replays_on(route) and settings.keep != "flagged")


class LiveStudies:
    def __init__(self, store: Store, for_study: Callable[[ParsedExchange], StudyRequest]) -> None:
        self._store, self._for_study = store, for_study
        self._known: dict[str, _Known] = {}
        self._reading: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def take(self, case: Case, exchange: ParsedExchange, stored: Audit, settings: Settings) -> None:
        """After its audit, whose readings `case` holds. A failure here is never the audit's."""
        try:
            async with asyncio.timeout(settings.detector_timeout):
                with contextlib.suppress(Undecided):
                    if has_fields(case):
                        await self._take(case, exchange, stored, dry_run=settings.dry_run)
        except Exception as error:
            log_failure("the study of factors", error)

    async def _take(self, case: Case, exchange: ParsedExchange, stored: Audit, *, dry_run: bool) -> None:
        entry = await entry_of(case, exchange, stored)
        known = await self._studies(stored.route)
        if not exchange.why_not_replayed and (study := known.studies.of(entry)):
            with contextlib.suppress(Undecided):
                if not dry_run:  # As routine work it would starve on a busy route. Its share limits it.
                    await self._for_study(exchange).test(entry.sample, study, "lead", _TURNS)
                # With no replays it is never decided, so it stops where a study usually does.
                elif study.evidence and (len(study.samples) - FEWEST_REQUESTS) * _TURNS < USUAL_PAIRS:
                    await self._for_study(exchange).pretend(study, _TURNS)
        await with_retries(lambda: self._store.factors.save(entry))
        known.gained += _GAIN_OF_A_TEST if entry.sample.is_tested else 1
        if entry.sample.is_tested:
            await self._studies(stored.route)

    async def _studies(self, route: str) -> _Known:
        async with self._reading[route]:
            if route not in self._known or self._known[route].is_stale:
                self._known[route] = _Known(await with_retries(lambda: self._read(route)), time.monotonic())
            return self._known[route]

    def _read(self, route: str) -> Studies:
        studies = self._store.factors.studies(route, log="")
        self._store.factors.publish(studies.listing().items)
        return studies
