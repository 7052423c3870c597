"""One audit's way to the model that served it: with the right key, in its turn, and paid for."""

from contextlib import suppress
from dataclasses import dataclass

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.proxy import live, providers
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.client import Busy, LimitRefused, NotSent, Rejected, ReplayClient
from saidwhy.proxy.audit.courtesy.calls import OwnCall, key_digest, origin_of
from saidwhy.proxy.audit.courtesy.turn import GaveWay
from saidwhy.proxy.audit.messages import Purpose
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.budget.prices import Tariff, tariff
from saidwhy.proxy.config import DEFAULT_ROUTE, Settings
from saidwhy.proxy.exchange import Headers, header

_READING = (("X-Saidwhy-Purpose", "read"),)
_MOST_WASTED = 2
"""Times that one call gives way to live traffic. Each is paid for in full."""


@dataclass(frozen=True, repr=False)  # No repr: it holds a key.
class ModelAccess:
    exchange: ParsedExchange
    upstream: str
    key: str | None
    settings: Settings
    account: Account
    client: ReplayClient

    @property
    def tariff(self) -> Tariff | None:
        return tariff(self.settings, self.exchange.model, self.upstream, self.exchange.served_by)

    def check(self) -> None:
        if self.exchange.upstream not in (None, self.upstream):
            raise Inconclusive("no_model", "The route's upstream has changed since this reply was served.")
        if (provenance := self.exchange.provenance) and provenance.elsewhere:
            raise Inconclusive("no_model", provenance.elsewhere)
        if self.exchange.key_dropped and self.key is None:
            raise Inconclusive("no_key")

    def caller(self) -> str:
        """A digest of the credentials that calls go out with. Raises `Inconclusive` if none can."""
        return providers.caller_digest(*self._signed(self.exchange.prompt.path))

    async def buy(self, request: providers.Replay, purpose: Purpose) -> providers.Completion:
        for _ in range(_MOST_WASTED):
            with suppress(GaveWay):
                return await self._try(request, purpose, may_give_way=True)
        return await self._try(request, purpose, may_give_way=False)

    async def _try(
        self, request: providers.Replay, purpose: Purpose, *, may_give_way: bool
    ) -> providers.Completion:
        exchange = self.exchange
        path, headers = self._signed(request.path)
        headers += _READING if purpose == "read" else ()
        call = OwnCall(
            origin_of(self.upstream),
            live.digest(exchange.model),
            key_digest(path, headers),
            key_digest(exchange.prompt.path, exchange.headers),
            request.input_estimate,
            request.output_limit,
            sample_rate=self._paced_rate(),
        )
        route = exchange.about.get("route", DEFAULT_ROUTE)
        async with (
            self.client.gate.turn(call, route, self.account, exchange.response_headers) as turn,
            self.account.call(purpose, exchange.model, self.tariff, request.worst) as bill,
        ):
            try:
                post = self.client.post(self.upstream, path, headers, request.data, self.settings, turn)
                body, returned = await turn.make(post, may_give_way=may_give_way)
                completion = providers.read_response(
                    exchange.prompt, body, header(returned, "content-type") or "", returned
                )
            except (NotSent, Busy, Rejected, LimitRefused) as failure:
                # That a limit is too low may have been found out by writing up to it.
                if not (isinstance(failure, LimitRefused) and failure.too_low):
                    bill.waive()
                raise
            except providers.Unreadable as error:
                raise ReplayFailed(f"the reply could not be read ({error})") from None
            bill.count(completion.usage, completion.id)
            turn.served(completion.usage)
        return completion

    def _paced_rate(self) -> float | None:
        """An audit that was asked for is never paced, be it by a header or by sampling every request."""
        rate: float = self.exchange.about.get("sampling_probability") or 1
        return rate if rate < 1 and providers.hides_limits(self.exchange.prompt.api, self.upstream) else None

    def _signed(self, path: str) -> tuple[str, Headers]:
        exchange = self.exchange
        return (
            providers.replay_path(path, self.key),
            providers.replay_headers(exchange.prompt, exchange.headers, self.key),
        )
