"""The audited model as detectors see it: the original request, edited, paid for and sent again."""

import re
from collections.abc import Sequence
from dataclasses import replace

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.edits import Edit, Prefill
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.experiments.replay import ReplayFailed
from saidwhy.proxy import providers
from saidwhy.proxy.audit.account import Account
from saidwhy.proxy.audit.client import LimitRefused, Rejected, ReplayClient
from saidwhy.proxy.audit.limit import OutputLimit
from saidwhy.proxy.audit.model_access import ModelAccess
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.rehearsal import Rehearsal
from saidwhy.proxy.config import REPLAY_KEY, Route, Settings
from saidwhy.proxy.exchange import Obstacle
from saidwhy.proxy.providers import Usage

_KEY_REFUSED = (401, 403)
_TOO_MUCH = (400, 413, 422)


class ServedModel:
    def __init__(
        self,
        exchange: ParsedExchange,
        upstream: str,
        route: Route,
        settings: Settings,
        account: Account,
        client: ReplayClient,
    ) -> None:
        self._exchange, self._upstream, self._route = exchange, upstream, route
        self._account = account
        self._access = ModelAccess(exchange, upstream, route.replay_key, settings, account, client)
        self._obstacle = exchange.why_not_replayed
        self._limit = OutputLimit(exchange, upstream)
        self._rehearsal = Rehearsal(exchange, lambda: self.complete(()))
        self.can_prefill = route.prefill != "none"

    async def admit(self, replays: int) -> None:
        replay = self._build(())
        served = self._exchange.usage
        cached = min(served.cache_read + served.cache_write, replay.input_estimate)
        usual = Usage(replay.input_estimate, self._limit.usual, cache_read=cached)
        await self._account.admit(self._access.tariff, usual, replay.worst, replays)

    async def ask(self, edits: Sequence[Edit]) -> Reply:
        await self._rehearsal.require()
        completion = (not edits and self._rehearsal.spare()) or await self.complete(edits)
        reply, served_by = completion.reply, self._exchange.served_by
        if served_by and completion.model and not _same_model(served_by, completion.model):
            raise ReplayFailed("another model answered")
        # Mistral repeats the prefill ahead of its continuation.
        started = "".join(edit.text for edit in edits if isinstance(edit, Prefill))
        return replace(reply, text=reply.text.removeprefix(started))

    async def complete(self, edits: Sequence[Edit]) -> providers.Completion:
        """A limit of ours that proves wrong is put right here, and costs a replay none of its tries."""
        while True:
            replay = self._build(edits)
            sent = replay.output_limit
            try:
                completion = await self._buy(replay)
            except LimitRefused as refusal:
                if self._limit.grow(sent, for_good=True) if refusal.too_low else self._limit.shrink(sent):
                    continue
                raise
            except Rejected as rejection:  # Each server has its own words for a limit that is too high.
                if rejection.status in _TOO_MUCH and self._limit.has_grown and self._limit.shrink(sent):
                    continue
                raise
            if completion.reply.finish != "length":
                self._limit.was_enough(completion.usage.output)
            elif self._limit.grow(sent):
                continue
            return completion

    async def _buy(self, replay: providers.Replay) -> providers.Completion:
        key = self._route.replay_key  # One that is kept in a file may have been renewed.
        try:
            completion = await replace(self._access, key=key).buy(replay, "replay")
        except Rejected as rejection:
            if rejection.status not in _KEY_REFUSED:
                raise
            whose = "The replay key" if key else "The caller's key"
            why = f"{whose} may have expired, or may not be allowed this model."
            if self._exchange.provenance and not key:
                why = f"Telemetry carries no key: set `{self._route.replay_key_env or REPLAY_KEY}`."
            raise Inconclusive(rejection.reason, f"{rejection.summary} {why}") from None
        if completion.obstacle:  # The provider has acted after all, so this is the last replay.
            self._obstacle = Obstacle(completion.obstacle)
        if completion.cached:
            raise ReplayFailed("a cache answered, not the model")
        return completion

    def _build(self, edits: Sequence[Edit]) -> providers.Replay:
        if self._obstacle:
            raise Inconclusive(self._obstacle.reason, self._obstacle.summary)
        self._access.check()
        return providers.build_replay(
            self._exchange.prompt,
            edits,
            output_limit=self._limit.tokens,
            upstream=self._upstream,
            prefill=self._route.prefill,
            served_by=self._exchange.served_by,
            served_headers=self._exchange.response_headers,
            served=self._exchange.usage,
        )


def _same_model(one: str, other: str) -> bool:
    """A gateway may give the vendor or the date in a plain reply, and leave it out of a stream."""
    short, full = sorted((one, other), key=len)
    return bool(re.fullmatch(rf"(.*/)?{re.escape(short)}(-[\d-]{{4,}})?", full))
