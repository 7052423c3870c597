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
from saidwhy.proxy.audit.client import LimitRefused, ReplayClient
from saidwhy.proxy.audit.line import Line
from saidwhy.proxy.audit.subject import Subject
from saidwhy.proxy.config import Route, Settings
from saidwhy.proxy.providers import Usage

_HEADROOM = 3
_SPARE_TOKENS = 256
_UNSEEN_REASONING = 1024
"""Allowed for when the served reply came without usage, as most streams do."""
_ROOM_TO_THINK = 8192
"""Above the thinking budgets that gateways make of a `reasoning_effort`."""


class _OutputLimit:
    """Generous by the served reply, never above the caller's own, and corrected whenever it misses."""

    def __init__(self, subject: Subject) -> None:
        reply = subject.reply
        written = len(reply.rationale) + sum(len(call.arguments) for call in reply.tool_calls)
        self.usual = subject.usage.output or written // 3
        self._wanted = self.usual * _HEADROOM + (_SPARE_TOKENS if subject.usage.output else _UNSEEN_REASONING)
        self._most = subject.prompt.output_limit

    @property
    def tokens(self) -> int:
        return min(self._wanted, self._most or self._wanted)

    def ran_out(self, sent: int) -> None:
        self._wanted = sent * _HEADROOM

    def refused(self, sent: int, too_low: bool) -> None:
        if too_low:
            self._wanted = max(sent * _HEADROOM, _ROOM_TO_THINK)
        else:  # Past what the model can write, or what its context has left.
            self._most = sent // 2


class ServedModel:
    def __init__(
        self,
        subject: Subject,
        upstream: str,
        route: Route,
        settings: Settings,
        account: Account,
        client: ReplayClient,
    ) -> None:
        self._subject, self._upstream, self._route = subject, upstream, route
        self._account = account
        self._line = Line(subject, upstream, route.replay_key, settings, account, client)
        self._obstacle = subject.prompt.obstacle
        self._limit = _OutputLimit(subject)
        self.can_prefill = route.prefill != "none"

    async def admit(self, replays: int) -> None:
        replay = self._build(())
        served = self._subject.usage
        cached = min(served.cache_read + served.cache_write, replay.input_estimate)
        usual = Usage(replay.input_estimate, self._limit.usual, cache_read=cached)
        await self._account.admit(self._subject.model, self._line.tariff, usual, replay.worst, replays)

    async def ask(self, edits: Sequence[Edit]) -> Reply:
        completion = await self.complete(edits)
        reply, served_by = completion.reply, self._subject.served_by
        if served_by and completion.model and not _same_model(served_by, completion.model):
            raise ReplayFailed("another model answered")
        # Mistral repeats the prefill ahead of its continuation.
        started = "".join(edit.text for edit in edits if isinstance(edit, Prefill))
        return replace(reply, text=reply.text.removeprefix(started))

    async def complete(self, edits: Sequence[Edit]) -> providers.Completion:
        replay = self._build(edits)
        try:
            completion = await self._line.buy(replay, "replay")
        except LimitRefused as refusal:
            self._limit.refused(replay.output_limit, refusal.too_low)
            raise
        if completion.reply.finish == "length":
            self._limit.ran_out(replay.output_limit)
        if completion.obstacle:  # The provider has acted after all, so this is the last replay.
            self._obstacle = completion.obstacle
        if completion.cached:
            raise ReplayFailed("a cache answered, not the model")
        return completion

    def _build(self, edits: Sequence[Edit]) -> providers.Replay:
        self._line.check()
        if self._obstacle:
            raise Inconclusive(self._obstacle)
        return providers.build_replay(
            self._subject.prompt,
            edits,
            output_limit=self._limit.tokens,
            upstream=self._upstream,
            prefill=self._route.prefill,
            served_by=self._subject.served_by,
            served_headers=self._subject.response_headers,
            served_input_tokens=self._subject.usage.input,
        )


def _same_model(one: str, other: str) -> bool:
    """A gateway may give the vendor or the date in a plain reply, and leave it out of a stream."""
    short, full = sorted((one, other), key=len)
    return bool(re.fullmatch(rf"(.*/)?{re.escape(short)}(-[\d-]{{4,}})?", full))
