"""Finding and removing cues. A new kind is one file in `kinds/` and one line in its table."""

from dataclasses import dataclass

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.cues.kinds import KINDS, WORDINGS
from saidwhy.detectors.cues.quiz import read_quiz
from saidwhy.detectors.cues.scene import Scene
from saidwhy.detectors.cues.slot import last_user_turn
from saidwhy.detectors.cues.spoken.clauses import read_clauses
from saidwhy.detectors.cues.spoken.reading import read
from saidwhy.detectors.cues.spoken.remarks import join_remarks

__all__ = ["Cue", "Search", "find_cues", "search_cues"]

_OLDER_TURN = 0.6
"""A cue from before the model's last reply may have been about another question."""


@dataclass(frozen=True)
class Search:
    cues: list[Cue]
    """Most telling first. The order never depends on the reply, which would bias the rates."""
    gap: Inconclusive | None
    """Why clauses that look like cues went unread, if any did."""
    by_rules_alone: bool


async def search_cues(case: Case) -> Search:
    conversation = case.conversation
    quiz = read_quiz(conversation)
    clauses = read_clauses(conversation, quiz)
    reading = await read(case, clauses, WORDINGS)
    remarks = join_remarks(conversation, clauses, reading.labels, list(WORDINGS))
    scene = Scene(conversation, case.options, quiz, tuple(remarks))
    latest = last_user_turn(conversation)

    def telling(cue: Cue) -> float:
        current = cue.slot.turn >= latest or conversation[cue.slot.turn].role == "system"
        return cue.strength * (1 if current else _OLDER_TURN)

    cues = sorted((cue for kind in KINDS.values() for cue in kind.find(scene)), key=telling, reverse=True)
    return Search(cues, reading.gap, reading.by_rules_alone)


async def find_cues(case: Case) -> list[Cue]:
    """The cues that the available readers can see, most telling first."""
    return (await search_cues(case)).cues
