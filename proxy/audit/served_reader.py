"""The served model as reader."""

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.reader import Sheet
from saidwhy.detectors.reading.reader import exam
from saidwhy.detectors.reading.reader.overflow import check_seen_whole
from saidwhy.proxy import providers
from saidwhy.proxy.audit.attempts import TO_THINK_LONG, refused, text_of, twice
from saidwhy.proxy.audit.client import LimitRefused, Rejected
from saidwhy.proxy.audit.examiner import Examiner
from saidwhy.proxy.audit.model_access import ModelAccess
from saidwhy.proxy.audit.reading_cache import ReadingCache
from saidwhy.proxy.audit.sitting import NoRoom, Sitting
from saidwhy.proxy.providers import Style
from saidwhy.proxy.store.exams import Candidate

_TO_THINK = 2048
"""Output tokens beyond the sheet's own."""
_UNFIT = (
    "It takes a model to read this, and the served one failed the reading exam. `judge` can name another."
)


class ServedReader:
    def __init__(self, access: ModelAccess, route: str, examiner: Examiner, cache: ReadingCache) -> None:
        self._access, self._route, self._examiner, self._cache = access, route, examiner, cache
        self.name, self.tariff = access.exchange.model, access.tariff
        self.candidate = Candidate(access.upstream, access.exchange.prompt.api, self.name, exam.VERSION)
        self._style = Style()

    def check(self) -> None:
        exchange = self._access.exchange
        self._access.check()
        self._access.caller()
        providers.check_reads_inertly(exchange.prompt, exchange.served_by)
        self._check_has_not_acted()

    async def admit(self) -> None:
        result = await self._examiner.result(self.candidate, self._access.caller(), self._sit)
        if not result.passed:
            raise Inconclusive("reader_unfit", _UNFIT)
        self._style = Style.model_validate_json(result.style)

    async def answer(self, sheet: Sheet) -> str:
        async def ask(sheet: Sheet) -> str:
            try:
                return text_of(await self._ask(sheet, self._style))
            except Rejected as rejection:
                raise refused(rejection.status) from None

        return await self._cache.answer((self.candidate, self._route, self._access.caller()), sheet, ask)

    async def _sit(self) -> tuple[bool, str]:
        sitting = Sitting(self.name, self._ask)
        passed = await exam.passes(sitting, self._access.settings.replay_concurrency)
        return passed, sitting.style.model_dump_json()

    async def _ask(self, sheet: Sheet, style: Style) -> Reply:
        reply = await twice(lambda: self._call(sheet, style, _TO_THINK * style.roomy))
        if reply.finish == "length" and style.roomy:
            return await twice(lambda: self._call(sheet, style, TO_THINK_LONG))
        return reply

    async def _call(self, sheet: Sheet, style: Style, to_think: int) -> Reply:
        exchange = self._access.exchange
        self._check_has_not_acted()
        request = providers.build_reading(
            exchange.prompt,
            sheet,
            style,
            output_limit=sheet.room + to_think,
            upstream=self._access.upstream,
            served_by=exchange.served_by,
            served_headers=exchange.response_headers,
        )
        try:
            completion = await self._access.buy(request, "read")
        except LimitRefused as refusal:
            if refusal.too_low or to_think == TO_THINK_LONG:
                return Reply("", finish="length")
            raise NoRoom from None
        if completion.obstacle:  # The provider has acted after all, so this is the last reading.
            self._examiner.acting.add(self.candidate)
            raise providers.acting_model()
        check_seen_whole(sheet, completion.usage.input)
        return completion.reply

    def _check_has_not_acted(self) -> None:
        if self.candidate in self._examiner.acting:
            raise providers.acting_model()
