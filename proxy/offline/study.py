"""A study of the factors in a log."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from heapq import nsmallest
from random import Random

from saidwhy.detectors.core.finding import REASONS, WITHHELD, Inconclusive, Undecided
from saidwhy.detectors.experiments.factors.measuring import values_of
from saidwhy.detectors.experiments.factors.rounds import go_round
from saidwhy.detectors.experiments.factors.sample import Sample
from saidwhy.detectors.experiments.factors.study import USUAL_PAIRS, Study
from saidwhy.detectors.reading import syntax
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.audit.study_request import StudyRequest, entry_of, has_fields
from saidwhy.proxy.factor import Entry, LogFactors, RouteStudy, Studies, digest
from saidwhy.proxy.offline.runs import in_order
from saidwhy.proxy.record import Cost
from saidwhy.proxy.store.ledger import Amount
from saidwhy.proxy.store.retry import with_retries
from saidwhy.proxy.store.samples import MOST_UNTESTED

_MOST_IN_PROSE = 100
"""Requests whose decision it takes a reader to find. More would use up the budget before any replay."""
_MOST_FAILURES = 12
"""In a row."""
_FINAL = (*WITHHELD, "no_price", "store_unavailable")


def drawn_from(exchanges: Iterable[ParsedExchange]) -> tuple[list[ParsedExchange], int]:
    """As many as a study takes, and how many there were. The same log gives the same draw."""
    seen: Counter[str] = Counter()

    def with_id(exchange: ParsedExchange) -> ParsedExchange:
        line = digest(json.dumps(exchange.prompt.body), exchange.reply)
        seen[line] += 1
        return exchange.with_fields(id=digest(line, seen[line]), rerun_of=None)

    return nsmallest(MOST_UNTESTED, map(with_id, exchanges), key=lambda one: one.about["id"]), seen.total()


class LogStudy:
    def __init__(
        self, auditor: Auditor, exchanges: Sequence[ParsedExchange], route: str, name: object
    ) -> None:
        """`name` tells this log from others, so that a later run can replace or resume its study."""
        self.auditor, self._factors, self._route = (
            auditor,
            auditor.store.factors,
            auditor.settings.route(route),
        )
        self._log = digest(name, self._route.upstream)
        self._requests: dict[str, tuple[ParsedExchange, StudyRequest]] = {}
        self._left_out: Counter[str] = Counter()
        self._entries: list[Entry] = []
        self._failures = 0
        self.stopped: Inconclusive | None = None
        in_prose = 0
        for exchange in exchanges:
            exchange = exchange.with_fields(id=self._log + exchange.about["id"], route=self._route.name)
            request = auditor.for_study(exchange)
            if not has_fields(request.case):
                self._left_out["The request has fewer than two labelled fields."] += 1
            elif obstacle := exchange.why_not_replayed:
                self._left_out[obstacle.summary or REASONS[obstacle.reason]] += 1
            elif (
                syntax.answer_in(request.case, exchange.reply) or (in_prose := in_prose + 1) <= _MOST_IN_PROSE
            ):
                self._requests[exchange.about["id"]] = exchange, request

    def __len__(self) -> int:
        return len(self._requests)

    def usual_cost(self) -> Amount:
        """Of the replays, before any decision has been read."""
        requests = [request for _, request in self._requests.values()]
        samples = [Sample(values=values_of(request.case), outcome="") for request in requests]
        fields = len(Study(samples, self._route.swap_fields).fields)
        total = sum((request.replay_cost for request in requests), Amount())
        return total * ((fields + 1) * USUAL_PAIRS / len(requests)) if fields else Amount()

    @property
    def cost(self) -> Cost:
        total = Cost()
        for _, request in self._requests.values():
            total.add(request.account.cost.tokens, request.account.cost.dollars, request.account.cost.partial)
        return total

    async def read(self, resume: bool, advance: Callable[[], None]) -> None:
        """Store each request, and take its sample."""
        earlier = (
            await with_retries(lambda: self._factors.entries(self._route.name, self._log)) if resume else []
        )
        if not resume:
            await with_retries(lambda: self._factors.forget(self._route.name, self._log))
        known = {entry.audit_id: entry for entry in earlier}

        async def one(audit_id: str) -> Entry | None:
            return known.get(audit_id) or await self._entry(*self._requests[audit_id])

        async for entry in in_order(one, iter(self._requests), self.auditor.settings.replay_concurrency):
            self._entries += [entry] if entry else []
            advance()

    async def run(self, watch: Callable[[int, int], None]) -> None:
        """The largest study first. `watch` is told how many factors are decided, and of how many."""
        studies = sorted(self._studies().by_id.values(), key=lambda one: -len(one.entries))

        def renew(renewed: RouteStudy, study: Study) -> None:
            renewed.study = study
            factors = [factor for one in studies for factor in one.study.factors]
            watch(sum(factor.verdict != "undecided" for factor in factors), len(factors))

        try:
            for one in studies:
                renew(one, one.study)
                await self._decide(one, partial(renew, one))
        except Inconclusive as stop:
            self.stopped = stop

    def result(self) -> LogFactors:
        """It also opens the problems."""
        found = self._studies().listing()
        notes = [
            f"{count:,} of the requests were left out. {why}" for why, count in self._left_out.most_common()
        ]
        if self.stopped:
            notes.append(f"The study stopped early. {_why(self.stopped)}")
        return LogFactors(items=self._factors.publish(found.items), notes=found.notes + notes, cost=self.cost)

    def _studies(self) -> Studies:
        return Studies(self._entries, self._route.swap_fields)

    async def _entry(self, exchange: ParsedExchange, request: StudyRequest) -> Entry | None:
        stored = await self.auditor.keep(exchange)
        try:
            async with request.working("asked"):
                entry = await entry_of(request.case, exchange, stored, self._log)
        except Undecided as gap:
            self._left_out[_why(gap)] += 1
            return None
        await with_retries(lambda: self._factors.save(entry))
        return entry

    async def _decide(self, one: RouteStudy, watch: Callable[[Study], None]) -> None:
        turn = asyncio.Semaphore(self.auditor.settings.replay_concurrency)

        async def visit(index: int, study: Study) -> None:
            async with turn:
                await self._test(one.entries[index], study)

        await go_round(one.study.samples, visit, Random(), one.listed, watch)

    async def _test(self, entry: Entry, study: Study) -> None:
        before = entry.sample.model_copy(deep=True)
        try:
            await self._requests[entry.audit_id][1].test(entry.sample, study, "asked")
        except Inconclusive as failure:
            self._failures += 1
            if failure.reason in _FINAL or self._failures >= _MOST_FAILURES:
                raise
        finally:
            if entry.sample != before:
                self._failures = self._failures if entry.sample.pairs == before.pairs else 0
                await with_retries(lambda: self._factors.save(entry))


def _why(gap: Undecided) -> str:
    return gap.summary or REASONS[gap.reason]
