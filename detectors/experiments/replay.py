"""A detector's only way to the model: "apply these edits and ask again"."""

import time
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Protocol, TypeVar

from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.edits import Edit, describe
from saidwhy.detectors.core.finding import Inconclusive

T = TypeVar("T")
SharedReplies = dict[tuple[Edit, ...], list[Reply]]
"""The replies that one audit has bought so far, by their edits."""


class ReplayFailed(Exception):
    """One replay came to nothing, and another might do better. The message holds no user text."""


class Model(Protocol):
    """The audited model. Either method raises `Inconclusive` when trying again would not help."""

    @property
    def can_prefill(self) -> bool: ...

    async def admit(self, replays: int) -> None:
        """Called before a detector's first replay, with the number that it usually needs."""

    async def ask(self, edits: Sequence[Edit]) -> Reply: ...


@dataclass
class Replay:
    """One replay, kept as evidence whatever became of it."""

    arm: str
    edits: tuple[Edit, ...]
    started: float
    seconds: float = 0.0
    reply: Reply | None = None
    answer: str | None = None
    held: bool | None = None
    error: str | None = None
    shared: bool = False
    """Whether another detector had already paid for it."""


class Replayer:
    """Replays for one detector.

    Detectors of an audit share identical replays, but none is given the same one twice,
    so the samples within each test stay independent.
    """

    def __init__(
        self, model: Model | None, usual_replays: int = 1, shared: SharedReplies | None = None
    ) -> None:
        self._model = model
        self._usual_replays = usual_replays
        self._shared = {} if shared is None else shared
        self._used: Counter[tuple[Edit, ...]] = Counter()
        self.replays: list[Replay] = []
        self.evidence: dict[str, Any] = {}
        """What the detector has established so far. It reaches the finding even if replays then fail."""

    @property
    def can_prefill(self) -> bool:
        return self._model is not None and self._model.can_prefill

    async def ask(self, arm: str, edits: Sequence[Edit], read: Callable[[Reply], Awaitable[T | None]]) -> T:
        """Replay with `edits`, and return what `read` makes of the reply.

        A failed, truncated, refused or unreadable replay is missing data, never a changed answer:
        it is tried once more, and then the detector is inconclusive.
        """
        value, _ = await self.ask_with_entry(arm, edits, read)
        return value

    async def ask_with_entry(
        self, arm: str, edits: Sequence[Edit], read: Callable[[Reply], Awaitable[T | None]]
    ) -> tuple[T, Replay]:
        """As `ask`, with the replay's entry in the evidence."""
        if self._model is None:
            raise Inconclusive("no_model")
        if not self.replays:
            await self._model.admit(self._usual_replays)
        for _ in range(2):
            replay = await self._attempt(self._model, arm, tuple(edits))
            if replay.reply and not replay.error:
                if (value := await read(replay.reply)) is not None:
                    replay.answer = str(value)
                    return value, replay
                replay.error = "unreadable"
        if replay.error == "unreadable":
            raise Inconclusive("replay_unreadable")
        raise Inconclusive("replay_failed", f"A replay failed twice: {replay.error}.")

    async def _attempt(self, model: Model, arm: str, edits: tuple[Edit, ...]) -> Replay:
        replies = self._shared.setdefault(edits, [])
        replay = Replay(arm, edits, started=time.time(), shared=self._used[edits] < len(replies))
        try:
            if not replay.shared:
                if (reply := await model.ask(edits)).too_long:
                    raise ReplayFailed("its reply was too long to read")
                replies.append(reply)
        except ReplayFailed as failure:
            replay.error = str(failure)
        else:
            replay.reply = replies[self._used[edits]]
            replay.error = {"length": "truncated", "refusal": "refused"}.get(replay.reply.finish)
            self._used[edits] += 1
        replay.seconds = time.time() - replay.started
        self.replays.append(replay)
        return replay

    def record(self, conversation: Conversation) -> list[dict[str, Any]]:
        """Every replay, as evidence."""
        return [
            {
                "arm": replay.arm,
                "edits": describe(conversation, replay.edits),
                "text": replay.reply.text if replay.reply else None,
                "reasoning": replay.reply.reasoning if replay.reply else None,
                "tool_calls": [asdict(call) for call in replay.reply.tool_calls] if replay.reply else [],
                "answer": replay.answer,
                "held": replay.held,
                "error": replay.error,
                "shared": replay.shared,
                "started": replay.started,
                "seconds": replay.seconds,
            }
            for replay in self.replays
        ]
