"""An audit's reader as detectors see it: let in only if it can be paid for, and noted in the record."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NoReturn, Protocol

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import REASONS, Inconclusive
from saidwhy.detectors.core.reader import Reader, Sheet
from saidwhy.detectors.reading.answers import served_answer
from saidwhy.detectors.reading.local import local_models
from saidwhy.detectors.reading.reader import exam
from saidwhy.proxy.audit import sizes
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.served_reader import ServedReader
from saidwhy.proxy.budget.prices import Tariff
from saidwhy.proxy.record import Audit, Reading

Role = Literal["served", "judge", "nobody"]

_LONGEST_NAME = 100


class Source(Reader, Protocol):
    @property
    def tariff(self) -> Tariff | None: ...

    def check(self) -> None:
        """Raises `Inconclusive` for what forbids a reading, whatever the budget."""


@dataclass(frozen=True)
class Nobody:
    """Stands where the settings give no reader, so that findings can say why."""

    why: str
    name: str = ""
    tariff: None = None

    def check(self) -> NoReturn:
        raise Inconclusive("no_reader", f"It takes a model to read this, and none does: {self.why}.")

    async def admit(self) -> None:
        self.check()

    async def answer(self, sheet: Sheet) -> str:
        self.check()


class AuditReader:
    def __init__(self, source: Source, role: Role, exchange: ParsedExchange, account: Account) -> None:
        self._source, self.role, self._exchange, self._account = source, role, exchange, account
        self.name, self.tariff = source.name, source.tariff
        self.candidate = source.candidate if isinstance(source, ServedReader) else None
        """The served model, which reads only after an exam."""
        self._consulted = self._admitted = self._answered = self._closed = False
        self._failure: Reading | None = None

    @property
    def would_have_read(self) -> bool:
        """Whether only a dry run kept it out."""
        return self._failure is not None and self._failure.status == "dry_run"

    async def admit(self, *, skims: bool = False) -> None:
        self._consulted = True
        try:
            self._source.check()
            await self._account.afford(self.tariff, sizes.usual_readings(self._exchange, skims=skims))
            await self._source.admit()
        except Inconclusive as refusal:
            self._note(refusal)
            raise
        self._admitted = True

    async def answer(self, sheet: Sheet) -> str:
        if self._closed:
            raise Inconclusive("no_reader")
        try:
            text = await self._source.answer(sheet)
        except Inconclusive as failure:
            self._note(failure)
            raise
        self._answered = True
        return text

    async def sign_off(self, audit: Audit, case: Case) -> None:
        """Fill in the answer and who read, from what the detectors have had read. It buys nothing more."""
        self._closed = True
        stood_in = self.role == "nobody" or (self._consulted and not self._admitted)
        audit.reading = self._reading()
        if stood_in:
            audit.versions.readers |= local_models(case).versions
        elif self._admitted:
            audit.versions.readers[self.role] = f"{self.name[:_LONGEST_NAME]} (prompts {exam.VERSION})"
        if not (stood_in or self._admitted):
            case = replace(case, reader=None, local_models=False)
        if not case.reply.too_long:
            with suppress(Exception):  # The detectors have met the same failure, and reported it.
                audit.reply.answer = (await served_answer(case)).short

    def _reading(self) -> Reading:
        if self._failure and not self._answered:
            return self._failure
        if not self._consulted:
            return Reading(status="not_needed", summary="No detector needed a reader.")
        if not self._admitted:
            return Reading(status="interrupted", summary="The reading exam had not ended.")
        who = "The served model" if self.role == "served" else "The judge"
        return Reading(status=self.role, summary=f"{who} read it.")

    def _note(self, failure: Inconclusive) -> None:
        self._failure = Reading(status=failure.reason, summary=failure.summary or REASONS[failure.reason])


@dataclass(frozen=True)
class Skimmer:
    """The same reader, let in for the price of a small part of a long run."""

    reader: AuditReader

    @property
    def name(self) -> str:
        return self.reader.name

    async def admit(self) -> None:
        await self.reader.admit(skims=True)

    async def answer(self, sheet: Sheet) -> str:
        return await self.reader.answer(sheet)
