"""Putting a task to a case's reader. No sheet is sent twice in one audit, whatever became of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import OVER_BUDGET, WITHHELD, Inconclusive
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.reader.task import T, Task

_Failure = tuple[str, str | None]
"""A reason and its summary. The exception itself would keep the case alive, through its frames."""


@dataclass
class _Sitting:
    admitted: bool = False
    refusal: _Failure | None = None
    replies: dict[tuple[str, str], str | _Failure] = field(default_factory=dict)


@once
def _sitting(case: Case) -> _Sitting:
    return _Sitting(refusal=None if case.reader else ("no_reader", None))


async def why_no_reader(case: Case) -> Inconclusive | None:
    """None if a fit reader is at hand. Otherwise, what to raise when nothing else can tell."""
    sitting = _sitting(case)
    if case.reader and not (sitting.admitted or sitting.refusal):
        try:
            await case.reader.admit()
            sitting.admitted = True
        except Inconclusive as refusal:
            sitting.refusal = refusal.reason, refusal.summary
    return Inconclusive(*sitting.refusal) if sitting.refusal else None


def is_withheld(case: Case) -> bool:
    """Whether the budget, a pause or a busy provider kept the reader out. No experiment could run either."""
    refusal = _sitting(case).refusal
    return refusal is not None and refusal[0] in (
        *OVER_BUDGET,
        "replays_paused",
        "rate_limited",
        "server_busy",
    )


async def ask(case: Case, task: Task[T], material: Mapping[str, Any]) -> T:
    """Raises `Inconclusive` if there is no fit reader, or it fails."""
    if (absence := await why_no_reader(case)) or not case.reader:
        raise absence or Inconclusive("no_reader")
    sheet, replies = task.sheet(material), _sitting(case).replies
    if (key := (sheet.task, sheet.material)) not in replies:
        try:
            replies[key] = await case.reader.answer(sheet)
        except Inconclusive as failure:
            if failure.reason in WITHHELD:  # It was not sent, and another detector may be paid for.
                raise
            replies[key] = failure.reason, failure.summary
    if not isinstance(reply := replies[key], str):
        raise Inconclusive(*reply)
    return task.parse(reply)
