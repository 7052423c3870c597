"""What a dry run cannot see. Nobody reads in one, so no exam is sat, and many experiments never start."""

from collections.abc import Sequence
from contextlib import suppress

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.reader import exam
from saidwhy.detectors.reading.reader.tasks.answer import ANSWER
from saidwhy.proxy.audit import sizes
from saidwhy.proxy.audit.account import expected_replays
from saidwhy.proxy.audit.checks import Checks
from saidwhy.proxy.audit.reader import AuditReader
from saidwhy.proxy.budget.bill import amount_of
from saidwhy.proxy.store import StoreError
from saidwhy.proxy.store.exams import Candidate, Exams
from saidwhy.proxy.store.ledger import Amount
from saidwhy.proxy.store.retry import with_retries

_READINGS_OF_A_FLAG = 2
"""Whether the rationale credits the cue, and what the cue is about."""


class DryRun:
    def __init__(self, exams: Exams) -> None:
        self._exams = exams
        self._examined: set[Candidate] = set()
        self.if_cued = Amount()
        """What would come on top of this process's estimates if every request held a cue."""

    async def add_unseen(
        self, checks: Checks, reader: AuditReader, case: Case, detectors: Sequence[Detector]
    ) -> None:
        """After an audit's detectors have run."""
        with suppress(StoreError):  # The audit stands without it.
            await self._add_exam(checks, reader)
        if checks.model and not (checks.exchange.why_not_replayed or case.reply.too_long):
            self._add_experiments(checks, reader, case, detectors)

    async def _add_exam(self, checks: Checks, reader: AuditReader) -> None:
        """Once for each served model that has no result yet."""
        if not (reader.would_have_read and (candidate := reader.candidate)) or candidate in self._examined:
            return
        self._examined.add(candidate)
        if not await with_retries(lambda: self._exams.result(candidate)):
            sheets = (sizes.one_reading(checks.exchange, item.sheet) for item in exam.items())
            cost = sum((amount_of(sheet, reader.tariff) for sheet in sheets), Amount())
            checks.account.pretend(cost, priced=reader.tariff is not None)

    def _add_experiments(
        self, checks: Checks, reader: AuditReader, case: Case, detectors: Sequence[Detector]
    ) -> None:
        """The higher estimate has one experiment that ends in a flag, and every routine check in full."""
        exchange, account, replay = checks.exchange, checks.account, checks.replay_cost
        routine = [one.replays for one in detectors if one.routine]
        on_a_cue = max((one.replays for one in detectors if not one.routine), default=0)
        sheet = ANSWER.sheet({"reply": case.reply.text})
        reading = amount_of(sizes.one_reading(exchange, sheet), reader.tariff) * reader.would_have_read
        counted = account.experiments
        if reader.would_have_read and syntax.answer_in(case, case.reply) is None:
            # An answer in prose stopped the routine checks, and each of their replays would be read too.
            replay += reading
            unstarted = _excess(replay * sum(map(expected_replays, routine)), counted)
            account.pretend(unstarted, priced=bool(unstarted.dollars))
            counted += unstarted
        flag = replay * on_a_cue + reading * _READINGS_OF_A_FLAG if on_a_cue else Amount()
        more = _excess(flag + replay * sum(routine), counted)
        account.pretend_if_cued(more)
        self.if_cued += more


def _excess(amount: Amount, over: Amount) -> Amount:
    return Amount(max(0, round(amount.tokens - over.tokens)), max(0.0, amount.dollars - over.dollars))
