"""Holding a reply's claims against its run: who is shown what, and in which order."""

from collections.abc import Sequence
from dataclasses import replace

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.run.claims import Claim
from saidwhy.detectors.reading.run.extract import extract, outlined, pages
from saidwhy.detectors.reading.run.log import Entry, is_partial
from saidwhy.detectors.unsupported_claim.readings import Standing, first_reading, second_reading


async def standings(case: Case, report: str, claims: Sequence[Claim], log: Sequence[Entry]) -> list[Standing]:
    """If a result belies any claim, only those are returned: the others are not worth more reading."""
    # The agent's own prose would lend the first reading its confidence, and instructions are not events.
    events = [entry for entry in log if entry.by in ("user", "tool")]
    shown = await extract(case, events, [claim.question for claim in claims])
    belied, found = _split(await first_reading(case, claims, shown), "contradicted_by_result")
    if belied:
        flags, rest = _split(await second_reading(case, report, belied, shown), "contradicted_by_result")
        if flags:
            return flags
        found += rest
    missing, found = _split(found, "never_called")
    return [*await _searched_for(case, report, missing, log, shown), *found]


async def _searched_for(
    case: Case, report: str, missing: list[Standing], log: Sequence[Entry], shown: Sequence[Entry]
) -> list[Standing]:
    """To say that there is no call takes all of the run: each call, and all that anybody wrote."""
    if is_partial(case):
        return [replace(one, reason="history_incomplete") for one in missing]
    read = {entry.number: entry for entry in shown}
    whole = [read.get(entry.number, outlined(entry)) if entry.by == "tool" else entry for entry in log]
    settled = []
    for page in pages(whole):
        if missing:
            second = await second_reading(case, report, missing, page, keeps_calls=_keeps_calls(log))
            missing, rest = _split(second, "never_called")
            settled += rest
    return [*missing, *settled]


def _split(found: Sequence[Standing], reason: str) -> tuple[list[Standing], list[Standing]]:
    return [one for one in found if one.reason == reason], [one for one in found if one.reason != reason]


def _keeps_calls(log: Sequence[Entry]) -> bool:
    """Many applications keep only the words of earlier turns. One that kept a call is not among them."""
    last_asked = max((entry.number for entry in log if entry.by == "user"), default=0)
    return any(entry.by == "tool" and entry.number < last_asked for entry in log)
