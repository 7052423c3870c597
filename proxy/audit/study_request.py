"""A request, set up for a study of factors."""

import contextlib
import re
from collections.abc import AsyncIterator
from dataclasses import dataclass

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.edits import Replace, splice
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.factors.measuring import inputs_of, read_reasons, run_pairs, sample_of
from saidwhy.detectors.experiments.factors.sample import Sample
from saidwhy.detectors.experiments.factors.study import Study
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.model import ServedModel
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.budget.scheduler import Scheduler
from saidwhy.proxy.factor import Entry, digest
from saidwhy.proxy.record import Audit
from saidwhy.proxy.store.ledger import Amount, Priority
from saidwhy.proxy.tenancy import narrowed, tenant_of

_PERSON = ("user", "user_id", "safety_identifier", "conversation")
_LONGEST_FILLING = 40


@dataclass(frozen=True, repr=False)  # No repr: it holds text.
class StudyRequest:
    case: Case
    model: ServedModel | None
    account: Account
    scheduler: Scheduler
    replay_cost: Amount

    @contextlib.asynccontextmanager
    async def working(self, priority: Priority, replays: int = 0) -> AsyncIterator[None]:
        async with self.scheduler.audit(), self.account.working(priority, self.replay_cost * replays):
            yield

    async def test(self, sample: Sample, study: Study, priority: Priority, turns: int = 1) -> None:
        """Add to the sample what the study wants of it. Raises `Inconclusive`, and keeps what it has."""
        if self.model is None:
            raise Inconclusive("no_model")
        plans = [study.changes(sample, self.case.random) for _ in range(turns)]
        if any(plans) or study.wants_reading_of(sample):
            async with self.working(priority, sum(len(changes) + 1 for changes in plans)):
                await read_reasons(self.case, sample, study)
                for changes in plans:
                    await run_pairs(self.case, self.model, sample, changes)

    async def pretend(self, study: Study, turns: int) -> None:
        """Add to a dry run's estimate what `test` would cost while every factor is undecided."""
        cost = self.replay_cost * (turns * (len(study.evidence) + 1))
        async with self.scheduler.audit():
            self.account.pretend(cost, priced=bool(cost.dollars))


def has_fields(case: Case) -> bool:
    return len(inputs_of(case)) > 1


async def entry_of(case: Case, exchange: ParsedExchange, stored: Audit, log: str = "") -> Entry:
    """`stored` is its record, redacted. Raises `Undecided` if the reply has no decision."""
    metadata = exchange.prompt.body.get("metadata")
    marks = {**(metadata if isinstance(metadata, dict) else {}), **exchange.about.get("tags", {})}
    pool = narrowed(tenant_of(exchange.prompt.path, exchange.headers), marks.items())
    person = next(filter(None, map((exchange.prompt.body | marks).get, _PERSON)), None)
    return Entry(
        audit_id=stored.id,
        **stored.model_dump(include={"created", "route", "model", "prompt_version"}),
        log=log,
        thinking=bool(exchange.reply.reasoning),
        prompt=_system_prompt(case),
        # A short digest tells people apart well enough, and leads back to nobody.
        sample=await sample_of(case, stored.messages, pool, digest(person)[:5] if person else ""),
    )


def _system_prompt(case: Case) -> str:
    """A digest that leaves out what a template fills in: figures, and short values."""
    fillings = [
        Replace(place.turn, *place.span)
        for one in inputs_of(case).values()
        for place in one.places
        if len(one.value) <= _LONGEST_FILLING
    ]
    texts = [
        splice(turn.content, [edit for edit in fillings if edit.turn == at])
        for at, turn in enumerate(case.conversation)
        if turn.role == "system"
    ]
    return digest([re.sub(r"\d+", "", text) for text in texts])
