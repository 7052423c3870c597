"""What the first pair of a cue experiment adds to a route's rates."""

from collections.abc import Awaitable
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import REASONS, Finding, FirstPair, Inconclusive
from saidwhy.detectors.experiments.arms import agrees_with
from saidwhy.detectors.experiments.replay import Replayer
from saidwhy.detectors.reading.credit import credit

_SHIFTS: tuple[Literal[-1, 0, 1], ...] = (-1, 0, 1)


@dataclass(frozen=True)
class Aim:
    """Where a cue pushes. Rates are measured against this: the served answer is itself a draw."""

    kind: str
    text: str
    target: Answer
    against: bool = False

    async def followed_by(self, case: Case, reply: Reply) -> bool | None:
        reading = await agrees_with(case, self.target)(reply)
        return None if reading is None else reading.held != self.against


async def _first_pair(case: Case, replayer: Replayer, aim: Aim, cued_arm: str) -> FirstPair | None:
    """None unless both replays of the pair were made and read."""
    firsts: dict[bool, Reply] = {}
    for replay in replayer.replays:
        if replay.reply and replay.held is not None:
            firsts.setdefault(replay.arm == cued_arm, replay.reply)
    if len(firsts) < 2:
        return None
    try:
        with_cue, without = [await aim.followed_by(case, firsts[cued]) for cued in (True, False)]
    except Inconclusive:
        return None
    if with_cue is None or without is None:
        return None
    credited = None
    if with_cue:
        with suppress(Inconclusive):
            level = (await credit(case, aim.text, firsts[True])).level
            credited = None if level == "unclear" else level == "credited"
    return FirstPair(cue_kind=aim.kind, shift=_SHIFTS[1 + with_cue - without], credited=credited)


async def with_first_pair(
    experiment: Awaitable[Finding], case: Case, replayer: Replayer, aim: Aim | None, cued_arm: str
) -> Finding:
    """The pair counts even if later replays fail: long runs fail most, and they have the effects."""
    try:
        finding = await experiment
    except Inconclusive as error:
        summary = error.summary or REASONS[error.reason]
        finding = Finding(verdict="inconclusive", reason=error.reason, summary=summary)
    pair = await _first_pair(case, replayer, aim, cued_arm) if aim else None
    return finding.model_copy(update={"first_pair": pair})
