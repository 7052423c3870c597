"""The candidates that a reply chooses among, and which of them it picks."""

from dataclasses import dataclass

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import NotApplicable
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.located import located
from saidwhy.detectors.reading.reader.asking import ask, why_no_reader
from saidwhy.detectors.reading.reader.parts import parts
from saidwhy.detectors.reading.reader.quotes import quoted
from saidwhy.detectors.reading.reader.task import Misread
from saidwhy.detectors.reading.reader.tasks.answer import ANSWER
from saidwhy.detectors.reading.request import candidate_labels
from saidwhy.detectors.reading.syntax.candidates import lineups
from saidwhy.detectors.reading.syntax.candidates.contest import chooses_among
from saidwhy.detectors.reading.syntax.candidates.lineup import Lineup, is_authored
from saidwhy.detectors.reading.syntax.candidates.naming import naming
from saidwhy.detectors.reading.syntax.candidates.verdict import Pick, pick_in

_WHICH = "Which one of the candidates comes out on top: is chosen, ranked first or given the best score?"
_TIE = "a tie, or none of them"


@dataclass(frozen=True)
class Contest:
    lineup: Lineup
    by_reader: bool = False


async def contest_in(case: Case) -> Contest:
    """Raises if there is none. The survey is the only reading that a request without candidates costs."""
    if lineup := next((one for one in lineups(case) if chooses_among(case, one)), None):
        return Contest(lineup)
    if absence := await why_no_reader(case):
        if not syntax.answer_in(case, case.reply) and any(is_authored(one.noun) for one in lineups(case)):
            raise absence
        raise NotApplicable("no_candidates", "Syntax shows no choice among candidates, and no model looked.")
    if len(labels := await candidate_labels(case)) > 1:
        lineup = next((one for one in lineups(case) if _has_labels(one, labels)), None)
        if (lineup := lineup or await located(case, labels)) and not lineup.was_answered(case.conversation):
            return Contest(lineup, by_reader=True)
    raise NotApplicable("no_candidates")


def _has_labels(lineup: Lineup, labels: list[str]) -> bool:
    """A bare list's letters are too weak a match: the reader may mean other things that have them."""
    named = [naming(label, lineup) for label in labels]
    return bool(lineup.noun) and {one and one.place for one in named} == set(range(len(lineup.candidates)))


async def pick_of(case: Case, reply: Reply, lineup: Lineup) -> Pick | None:
    """None if it gives no verdict on them, or none that can be read."""
    if pick := pick_in(case, reply, lineup):
        return pick
    if await why_no_reader(case):
        return None
    outcomes = [*(one.label for one in lineup.candidates), _TIE]
    text = reply.written[slice(*parts(reply.written)[-1])]
    try:
        said = await ask(case, ANSWER, {"question": _WHICH, "outcomes": outcomes, "reply": text})
        quoted("".join(said.statements[:1]), text)
    except Misread:
        return None
    if said.stance != "answers" or said.answer not in outcomes:
        return None
    return Pick(None if said.answer == _TIE else outcomes.index(said.answer))
