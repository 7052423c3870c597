"""A named judge as reader, with its tokens booked like any replay's."""

from typing import Any

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.reader import Sheet
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.detectors.library import litellm
from saidwhy.detectors.reading.reader.overflow import check_seen_whole
from saidwhy.proxy import live, providers
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.attempts import TO_THINK_LONG, refused, text_of, twice
from saidwhy.proxy.audit.client import BUSY, Busy, TimedOut
from saidwhy.proxy.audit.courtesy.calls import OwnCall, origin_of
from saidwhy.proxy.audit.courtesy.gate import Gate
from saidwhy.proxy.audit.reading_cache import ReadingCache
from saidwhy.proxy.budget.prices import Tariff
from saidwhy.proxy.config import JudgeSettings
from saidwhy.proxy.providers import Usage

_TEMPLATE_TOKENS = 256
_BYTES_A_TOKEN = 3


class NamedJudge:
    def __init__(
        self,
        settings: JudgeSettings,
        route: str,
        timeout: float,
        account: Account,
        gate: Gate,
        cache: ReadingCache,
        tariff: Tariff | None,
    ) -> None:
        self._settings, self._route, self._timeout = settings, route, timeout
        self._account, self._gate, self._cache = account, gate, cache
        self.name, self.tariff = settings.model, tariff
        self._origin = origin_of(settings.api_base) if settings.api_base else settings.model

    def check(self) -> None:
        """Nothing in the audited request can forbid a call to another model."""

    async def admit(self) -> None:
        """It takes no exam, since the user chose it."""

    async def answer(self, sheet: Sheet) -> str:
        return await self._cache.answer((self._settings, self._route), sheet, self._ask)

    async def _ask(self, sheet: Sheet) -> str:
        reply = await twice(lambda: self._call(sheet, litellm.room_for(sheet)))
        if reply.finish == "length":
            more = sheet.room + TO_THINK_LONG
            reply = await twice(lambda: self._call(sheet, more, max_completion_tokens=more))
        return text_of(reply)

    async def _call(self, sheet: Sheet, limit: int, **parameters: Any) -> Reply:
        settings = self._settings
        parameters |= {"api_base": settings.api_base, "api_key": settings.key, "timeout": self._timeout}
        # No tokeniser makes more tokens than there are bytes.
        most = len(f"{sheet.brief}{sheet.material}{sheet.schema}".encode()) + _TEMPLATE_TOKENS
        key = live.digest(settings.key or "")
        call = OwnCall(self._origin, live.digest(self.name), key, key, most // _BYTES_A_TOKEN, limit)
        async with (
            self._gate.turn(call, self._route, self._account) as turn,
            self._account.call("judge", self.name, self.tariff, Usage(most, limit)) as bill,
        ):
            try:
                done = await turn.make(litellm.read(self.name, sheet, **parameters))
            except Exception as error:
                if isinstance(failure := _failure(error), Busy):
                    headers = getattr(error, "litellm_response_headers", None) or {}
                    turn.refused(tuple(headers.items()))
                if isinstance(failure, Busy | Inconclusive):  # Refused outright.
                    bill.waive()
                raise failure from None
            bill.count(usage := providers.openai_usage(done.usage), done.id)
            turn.answered(done.headers)
            turn.served(usage)
        check_seen_whole(sheet, usage.input)
        return done.reply


def _failure(error: Exception) -> Inconclusive | ReplayFailed:
    """The error's own message may repeat the conversation or a key."""
    status = getattr(error, "status_code", None) or 500
    if status in BUSY:
        return Busy(f"the judge answered {status}")
    if status == 408:
        return TimedOut("the judge did not answer in time")
    return (
        refused(status)
        if status < 500
        else ReplayFailed(f"the call to the judge raised {type(error).__name__}")
    )
