"""One audit, from a parsed exchange to a stored record."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import replace
from typing import Self

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.reader import Reader
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.proxy import providers
from saidwhy.proxy.audit import progress, sizes
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.checks import Checks
from saidwhy.proxy.audit.client import ReplayClient
from saidwhy.proxy.audit.courtesy.gate import Gate
from saidwhy.proxy.audit.dry_run import DryRun
from saidwhy.proxy.audit.examiner import Examiner
from saidwhy.proxy.audit.judge import NamedJudge
from saidwhy.proxy.audit.messages import Spent
from saidwhy.proxy.audit.model import ServedModel
from saidwhy.proxy.audit.model_access import ModelAccess
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.plan import choose_detectors, priority_of, stages_of
from saidwhy.proxy.audit.reader import AuditReader, Nobody, Skimmer
from saidwhy.proxy.audit.reading_cache import ReadingCache
from saidwhy.proxy.audit.served_reader import ServedReader
from saidwhy.proxy.audit.study_request import StudyRequest
from saidwhy.proxy.audit.studying import LiveStudies, is_studied
from saidwhy.proxy.audit.topics import Topics
from saidwhy.proxy.budget.bill import amount_of
from saidwhy.proxy.budget.caps import share_of
from saidwhy.proxy.budget.prices import tariff
from saidwhy.proxy.budget.scheduler import Scheduler
from saidwhy.proxy.config import Route, Settings
from saidwhy.proxy.exchange import header
from saidwhy.proxy.readership import why_unread
from saidwhy.proxy.record import Audit, Cost, Draw
from saidwhy.proxy.store import Store, StoreError
from saidwhy.proxy.store.ledger import Amount, Priority
from saidwhy.proxy.store.problems.grouping import Vectors
from saidwhy.proxy.store.redaction import exactly, redact
from saidwhy.proxy.store.retry import with_retries
from saidwhy.proxy.telemetry.backends import Scored
from saidwhy.proxy.telemetry.scores import Scores
from saidwhy.proxy.telemetry.spans import Spans


class Auditor:
    """A `live` one serves traffic, and paces its spending over the day. Any other serves a command."""

    def __init__(
        self,
        settings: Settings,
        store: Store,
        *,
        live: bool,
        report: Callable[[Spent | Scored], None] = lambda _: None,
        gate: Gate | None = None,
    ) -> None:
        self.settings = settings
        self.store = store
        self._live, self._report = live, report
        self._client = ReplayClient(gate)
        self._scheduler = Scheduler(store.ledger, paced=live)
        self._examiner, self._cache = Examiner(store.exams), ReadingCache()
        self.dry_run = DryRun(store.exams)
        self._studies = LiveStudies(store, self.for_study)
        self._topics = Topics(store)
        self._spans = Spans(settings.admin_url)
        self._scores = Scores(settings.admin_url, report)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._client.close()
        await asyncio.gather(
            self._scores.close(2 if self._live else 60), asyncio.to_thread(self._spans.close)
        )

    async def keep(self, exchange: ParsedExchange) -> Audit:
        """Store a reply without auditing it."""
        return await self._save(exchange, exchange.record())

    async def audit(
        self,
        exchange: ParsedExchange,
        detectors: Sequence[str | Detector] | None = None,
        earlier: Audit | None = None,
    ) -> Audit:
        """Run the detectors, saving as it goes, and return the record as it was stored.

        `earlier` is an interrupted audit of the same exchange, whose findings are not bought twice.
        """
        started, audit = time.time(), exchange.record()
        route = self._route(audit.route)
        chosen = choose_detectors(route, detectors or route.detectors or progress.detectors_of(earlier))
        progress.begin(audit, chosen, earlier)
        async with self._account(route, priority_of(audit.trigger)) as account:
            account.cost = audit.cost
            audit.draw = Draw(chance=account.draw.chance, won=account.draw.won)
            if audit.sampling_probability and account.draw.chance:
                audit.sampling_probability *= account.draw.chance
            await self._save(exchange, audit)
            async with self._in_progress(exchange, audit):
                case, vectors = await self._examine(exchange, audit, route, chosen, account)
        audit.status = "done"
        stored = await self._save(exchange, audit, again=True, vectors=vectors)
        traceparent = header(exchange.headers, "traceparent")
        self._spans.emit(stored, traceparent=traceparent, upstream=route.upstream, started=started)
        if stored.trigger != "compared":
            self._scores.emit(stored, traceparent, self.settings.scores_to)
        if self._live and audit.trigger in ("sampled", "forced") and is_studied(self.settings, route):
            await self._studies.take(case, exchange, stored, self.settings)
        return stored

    def for_study(self, exchange: ParsedExchange) -> StudyRequest:
        """For a study of factors, which replays whatever the route's detectors are."""
        route = self._route(exchange.about["route"]).model_copy(update={"detectors": None})
        share = share_of(self.settings, route) if self._live else ()
        account = Account(self._scheduler, self.settings, route, self._report, share)
        case = self._case(exchange, route, self._reader(exchange, route, [], account))
        model = self._model(exchange, route, account)
        return StudyRequest(case, model, account, self._scheduler, self._replay_cost(exchange, route))

    async def ask_again(self, exchange: ParsedExchange, cost: Cost) -> ParsedExchange:
        """The exchange with a fresh reply in place of the served one, which is added to `cost`.

        Raises as a replay does.
        """
        route = self._route(exchange.about["route"])
        async with self._account(route, "asked") as account:
            account.cost = cost
            if (model := self._model(exchange, route, account)) is None:
                raise Inconclusive("no_model")
            await model.admit(1)
            completion = await model.complete(())
            if completion.reply.finish == "length":  # Another model may need more room, and now has it.
                completion = await model.complete(())
        return ParsedExchange.of(exchange.prompt, completion, exchange.headers, **exchange.about)

    async def _examine(
        self,
        exchange: ParsedExchange,
        audit: Audit,
        route: Route,
        detectors: list[Detector],
        account: Account,
    ) -> tuple[Case, Vectors]:
        """Gives the case as it was read, for which nothing more can be bought, and its flags' embeddings."""
        reader = self._reader(exchange, route, detectors, account)
        model, replay_cost = self._model(exchange, route, account), self._replay_cost(exchange, route)
        checks = Checks(exchange, audit, account, model, replay_cost, self.settings.detector_timeout)
        for stage in stages_of(detectors, exchange, audit.trigger):
            case = self._case(exchange, route, Skimmer(reader) if stage.skims else reader)
            async with account.working(stage.priority):
                for detector in stage.detectors:
                    if await checks.run(detector, case) and audit.interrupted:
                        await self._save(exchange, audit, again=True)
        vectors = await self._topics.add(audit, case)
        await reader.sign_off(audit, case)
        if self.settings.dry_run:
            await self.dry_run.add_unseen(checks, reader, case, detectors)
        is_unread = not audit.reading or audit.reading.status in ("not_needed", "interrupted")
        return (replace(case, reader=None, local_models=False) if is_unread else case), vectors

    def _route(self, name: str) -> Route:
        """A live job can outlive its route. Its text must not then go to the default route's provider."""
        route = self.settings.route(name)
        return route if route.name == name or not self._live else route.model_copy(update={"upstream": None})

    @contextlib.asynccontextmanager
    async def _in_progress(self, exchange: ParsedExchange, audit: Audit) -> AsyncIterator[None]:
        """Keep a pending record from being taken for abandoned, and save it if we are broken off."""

        async def touch() -> None:
            while True:
                await asyncio.sleep(progress.TOUCH_SECONDS)
                with contextlib.suppress(StoreError):
                    await asyncio.to_thread(self.store.audits.touch, audit.id)

        touching = asyncio.create_task(touch())
        try:
            yield
        except asyncio.CancelledError:
            audit.status = "pending" if self._live else "done"  # A live job is taken up again.
            await self._save(exchange, audit, again=True)
            raise
        finally:
            touching.cancel()

    @contextlib.asynccontextmanager
    async def _account(self, route: Route, priority: Priority) -> AsyncIterator[Account]:
        account = Account(self._scheduler, self.settings, route, self._report)
        async with self._scheduler.audit(), account.working(priority):
            yield account

    def _case(self, exchange: ParsedExchange, route: Route, reader: Reader) -> Case:
        conversation, local_models = exchange.prompt.conversation, self.settings.local_models
        return Case(conversation, exchange.reply, route, exchange.form, reader, local_models)

    def _reader(
        self, exchange: ParsedExchange, route: Route, detectors: list[Detector], account: Account
    ) -> AuditReader:
        settings = self.settings
        if named := settings.named_judge:
            judge = NamedJudge(
                named,
                route.name,
                settings.replay_timeout,
                account,
                self._client.gate,
                self._cache,
                tariff(settings, named.model, named.api_base),
            )
            return AuditReader(judge, "judge", exchange, account)
        if (why := why_unread(settings, route, detectors)) or route.upstream is None:
            return AuditReader(Nobody(str(why)), "nobody", exchange, account)
        access = ModelAccess(exchange, route.upstream, route.replay_key, settings, account, self._client)
        return AuditReader(
            ServedReader(access, route.name, self._examiner, self._cache), "served", exchange, account
        )

    def _replay_cost(self, exchange: ParsedExchange, route: Route) -> Amount:
        prices = tariff(self.settings, exchange.model, route.upstream, exchange.served_by)
        return amount_of(sizes.one_replay(exchange), prices)

    def _model(self, exchange: ParsedExchange, route: Route, account: Account) -> ServedModel | None:
        if route.upstream is None:
            return None
        return ServedModel(exchange, route.upstream, route, self.settings, account, self._client)

    async def _save(
        self, exchange: ParsedExchange, audit: Audit, *, again: bool = False, vectors: Vectors | None = None
    ) -> Audit:
        judge = self.settings.named_judge
        ours = [
            ("api-key", key)
            for key in (self._route(audit.route).replay_key, judge.key if judge else None)
            if key
        ]
        keys = providers.secrets_in(exchange.prompt.path, (*exchange.headers, *ours))
        patterns = exactly(keys)
        return await with_retries(
            lambda: self.store.audits.save(
                *redact(audit, exchange.original(), patterns), again=again, vectors=vectors
            )
        )
