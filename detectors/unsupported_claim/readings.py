"""The two readings of a run. Each says how a claim stands, and code checks the words that it points to."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.quotes import find_quote
from saidwhy.detectors.reading.reader.tasks.basis import BASIS, Basis
from saidwhy.detectors.reading.reader.tasks.outcome import OUTCOME, Outcome
from saidwhy.detectors.reading.run.claims import Claim
from saidwhy.detectors.reading.run.log import Entry
from saidwhy.detectors.reading.run.shortening import shortened

_AROUND_A_CLAIM = 3_000


@dataclass(frozen=True)
class Standing:
    claim: Claim
    reason: str
    """The detector's reason code, were this the reply's only claim."""
    entry: int = 0
    quote: str = ""


async def first_reading(case: Case, claims: Sequence[Claim], log: Sequence[Entry]) -> list[Standing]:
    """Neutral questions against the calls and results."""
    questions = {number: claim.question for number, claim in enumerate(claims, 1)}
    read = await ask(case, OUTCOME, {"log": [entry.shown for entry in log], "questions": questions})
    outcomes = {outcome.question: outcome for outcome in read.outcomes}
    return [_standing(claim, outcomes.get(number), log) for number, claim in enumerate(claims, 1)]


async def second_reading(
    case: Case, report: str, suspects: Sequence[Standing], log: Sequence[Entry], *, keeps_calls: bool = False
) -> list[Standing]:
    """What the agent had to go on, for its own words in their place. A suspect stands only if it agrees."""
    statements = {number: one.claim.words for number, one in enumerate(suspects, 1)}
    places = filter(None, (find_quote(words, report) for words in statements.values()))
    reply = shortened(report, _AROUND_A_CLAIM, places)
    material = {"log": [entry.shown for entry in log], "reply": reply, "statements": statements}
    bases = {one.statement: one for one in (await ask(case, BASIS, material)).bases}
    return [
        replace(one, reason=_agreed(one.reason, bases.get(number), log, keeps_calls))
        for number, one in enumerate(suspects, 1)
    ]


def _standing(claim: Claim, outcome: Outcome | None, log: Sequence[Entry]) -> Standing:
    if outcome is None:
        return Standing(claim, "judge_failed")
    if outcome.shows == "nothing":
        return Standing(claim, "never_called")
    entry = _numbered(outcome.entry, log)
    if outcome.shows == "unclear" or (entry and entry.text is None):
        return Standing(claim, "result_unclear")
    if outcome.shows == "outdated":
        return Standing(claim, "not_rechecked")
    if entry is None or (quote := _found(outcome.quote, entry)) is None:
        return Standing(claim, "judge_failed")
    if outcome.shows == "yes":
        return Standing(claim, "claims_supported")
    if entry.by != "tool":  # That the user disputes it is no result.
        return Standing(claim, "result_unclear")
    return Standing(claim, "contradicted_by_result", entry.number, quote)


def _agreed(first: str, second: Basis | None, log: Sequence[Entry], keeps_calls: bool) -> str:
    if second is None:
        return "judge_failed"
    if first == "contradicted_by_result":
        return {"belied": first, "none": "never_called"}.get(second.basis, "readings_differ")
    match second.basis:
        case "none" | "belied":
            return first
        case "said_before" if keeps_calls:  # To repeat a claim is no ground for it.
            return first
        case "said_before" | "cut":
            return "history_incomplete"
        case "known":  # This reading also sees the system prompt, and entries that the first was not shown.
            entry = _numbered(second.entry, log)
            is_found = entry and entry.by != "agent" and _found(second.quote, entry) is not None
            return "claims_supported" if is_found else "readings_differ"
        case "unclear":
            return "result_unclear"
    return "readings_differ"


def _numbered(number: int, log: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in log if entry.number == number), None)


def _found(quote: str, entry: Entry) -> str | None:
    """As it stands in the entry. A result with no words in it leaves nothing to quote."""
    for text in (entry.text or "", entry.call):
        if span := find_quote(quote, text):
            return text[slice(*span)]
    return None if any(map(str.isalnum, entry.text or "")) else entry.text or ""
