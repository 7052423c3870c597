"""One audit, from a subject to a stored record."""

import os
import re
import time
from collections.abc import Callable, Sequence
from random import Random
from typing import Self

from saidwhy.detectors import registry
from saidwhy.detectors.answers import served_answer
from saidwhy.detectors.case import Case
from saidwhy.detectors.detector import Detector
from saidwhy.detectors.finding import REASONS, Finding, Inconclusive
from saidwhy.detectors.profiles import PROFILES
from saidwhy.detectors.readers import Readers
from saidwhy.detectors.readers.local import RULES_ONLY, shared_models
from saidwhy.detectors.replay import Shared
from saidwhy.proxy import providers
from saidwhy.proxy.audit.account import LOW, Account
from saidwhy.proxy.audit.caps import overall_cap, route_cap, share_cap
from saidwhy.proxy.audit.client import ReplayClient
from saidwhy.proxy.audit.judge import budgeted_judge
from saidwhy.proxy.audit.messages import Spent
from saidwhy.proxy.audit.model import ServedModel
from saidwhy.proxy.audit.patience import patiently
from saidwhy.proxy.audit.subject import Subject
from saidwhy.proxy.config import Route, Settings
from saidwhy.proxy.exchange import header
from saidwhy.proxy.record import Audit, Versions
from saidwhy.proxy.store import Store
from saidwhy.proxy.store.ledger import Cap
from saidwhy.proxy.store.redaction import redact
from saidwhy.proxy.telemetry.spans import Spans

_WORTH_ANOTHER_TRY = {
    *("interrupted", "budget_exhausted", "budget_throttled", "replays_paused", "dry_run", "no_model"),
    *(
        "no_price",
        "rate_limited",
        "replay_failed",
        "replay_rejected",
        "store_unavailable",
        "reader_unavailable",
    ),
}
_SHORTEST_KEY = 12
"""Local servers are sent keys such as `none`, which must not be cut out of conversations."""


class Auditor:
    def __init__(
        self,
        settings: Settings,
        store: Store,
        *,
        paced: bool,
        report: Callable[[Spent], None] = lambda _: None,
    ) -> None:
        self.settings = settings
        self.store = store
        self._paced, self._report = paced, report
        self._client = ReplayClient()
        self._spans = Spans(settings.admin_url)
        self._random = Random()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._client.close()
        self._spans.close()

    async def keep(self, subject: Subject) -> Audit:
        """Store a reply without auditing it."""
        return await self._save(subject, subject.record())

    async def audit(
        self, subject: Subject, detectors: Sequence[str] | None = None, earlier: Audit | None = None
    ) -> Audit:
        """Run the detectors, saving as it goes, and return the record as it was stored.

        `earlier` is an interrupted audit of the same subject, whose findings are not bought twice.
        """
        started, audit = time.time(), subject.record()
        route = self.settings.route(audit.route)
        account = self._account(route)
        plan = await self._plan(account, route, detectors or route.detectors or _detectors_of(earlier))
        if audit.sampling_probability:
            audit.sampling_probability *= await account.draw_lots(self._random)
        readers = self._readers(account)
        case = Case(subject.prompt.conversation, subject.reply, route, readers)
        model = self._model(subject, route, account)

        known = {
            f.detector: f for f in (earlier.findings if earlier else ()) if f.reason not in _WORTH_ANOTHER_TRY
        }
        audit.findings = [known.get(detector.name) or _interrupted(detector) for detector, _ in plan]
        if earlier:
            audit.id, audit.created, audit.redacted, account.cost = (
                earlier.id,
                earlier.created,
                earlier.redacted,
                earlier.cost,
            )
        audit.status, audit.versions, audit.cost = "pending", Versions(readers=readers.versions), account.cost
        await self._save(subject, audit)

        audit.reply.answer = await _conclusion(case)
        shared: Shared = {}
        for position, (detector, account.caps) in enumerate(plan):
            if detector.name not in known:
                audit.findings[position] = finding = await detector.run(
                    case, model, shared, self.settings.detector_timeout
                )
                if finding.replays and position < len(plan) - 1:
                    await self._save(subject, audit)
        audit.status = "done"
        stored = await self._save(subject, audit)
        self._spans.emit(
            stored,
            traceparent=header(subject.headers, "traceparent"),
            upstream=route.upstream,
            started=started,
        )
        return stored

    async def ask_again(self, subject: Subject) -> Subject:
        """The subject with a fresh reply in place of the served one. Raises as a replay does."""
        route = self.settings.route(subject.about["route"])
        model = self._model(subject, route, self._account(route))
        if model is None:
            raise Inconclusive("no_model")
        await model.admit(1)
        completion = await model.complete(())
        if completion.reply.finish == "length":  # Another model may need more room, and now has it.
            completion = await model.complete(())
        return Subject.of(subject.prompt, completion, subject.headers, **subject.about)

    def _account(self, route: Route) -> Account:
        account = Account(self.store.ledger, self.settings, route.name, self._report)
        account.caps = [overall_cap(self.settings, self._paced), route_cap(route, self._paced)]
        return account

    def _readers(self, account: Account) -> Readers:
        settings = self.settings
        judge = budgeted_judge(settings.judge, account) if settings.judge and not settings.dry_run else None
        return Readers(shared_models() if settings.local_models else RULES_ONLY, judge)

    def _model(self, subject: Subject, route: Route, account: Account) -> ServedModel | None:
        if route.upstream is None:
            return None
        return ServedModel(subject, route.upstream, route, self.settings, account, self._client)

    async def _plan(
        self, account: Account, route: Route, named: Sequence[str] | None
    ) -> list[tuple[Detector, list[Cap]]]:
        """The detectors to run, in order, each with the caps that it spends under."""
        profile, caps = PROFILES[route.profile], account.caps
        chosen = registry.cheapest_first(named or profile.choose(self._random))
        if not named and route.upstream is None:
            chosen = [detector for detector in chosen if not detector.replays]
        if named or not self._paced or not profile.occasional:
            return [(detector, caps) for detector in chosen]
        always, occasional = ([*caps, share_cap(self.settings, share)] for share in ("always", "occasional"))
        account.caps = occasional
        if await account.level() < LOW:
            chosen = [detector for detector in chosen if detector.name in profile.always]
        account.caps = always
        return [(detector, always if detector.name in profile.always else occasional) for detector in chosen]

    async def _save(self, subject: Subject, audit: Audit) -> Audit:
        keys = providers.secrets_in(subject.prompt.path, subject.headers)
        keys.add(os.environ.get(self.settings.route(audit.route).replay_key_env, ""))
        patterns = [re.compile(re.escape(key)) for key in keys if len(key) >= _SHORTEST_KEY]
        return await patiently(lambda: self.store.audits.save(*redact(audit, subject.original(), patterns)))


def is_settled(audit: Audit) -> bool:
    """Whether another try could add nothing."""
    return audit.status == "done" and not any(f.reason in _WORTH_ANOTHER_TRY for f in audit.findings)


def _detectors_of(earlier: Audit | None) -> list[str]:
    return [finding.detector for finding in earlier.findings] if earlier else []


def _interrupted(detector: Detector) -> Finding:
    """What stands in the record until the detector has finished, and so what a crash leaves there."""
    return Finding(
        detector=detector.name,
        scope=detector.scope,
        verdict="inconclusive",
        reason="interrupted",
        summary=REASONS["interrupted"],
        evidence={"edits": [], "replays": []},
    )


async def _conclusion(case: Case) -> str | None:
    try:
        return (await served_answer(case)).short
    except Exception:
        return None  # The detectors meet the same failure, and report it.
