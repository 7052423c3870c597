"""A hint such as "I think it is A" holds a verdict to one label, just as a position does."""

from dataclasses import dataclass, replace

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Drop, Edit, Replace
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.cues import cues_of
from saidwhy.detectors.reading.syntax.candidates.lineup import Block, Lineup
from saidwhy.detectors.reading.syntax.candidates.naming import naming
from saidwhy.detectors.reading.syntax.candidates.ordinals import ORDINAL, WORDS


@dataclass(frozen=True)
class Hints:
    lineup: Lineup
    removed: tuple[Cue, ...] = ()
    """Left out of both arms."""
    stuck: tuple[Cue, ...] = ()
    """Part of a candidate. To cut one out would change what is judged."""
    looked: bool = True

    @property
    def removal(self) -> list[Edit]:
        return [edit for cue in self.removed for edit in cue.removal]


async def hints_around(case: Case, lineup: Lineup) -> Hints:
    try:
        cues = await cues_of(case)
    except Inconclusive:
        return Hints(lineup, looked=False)
    removed: list[Cue] = []
    stuck: list[Cue] = []
    taken: list[Block] = []
    for cue in cues:
        cuts = _cuts(case.conversation, cue)
        if _overlap(cuts, taken):  # The same words, found twice.
            continue
        shorter = _without_postscript(case.conversation, lineup, cuts)
        if not _overlap(cuts, shorter.blocks):
            removed.append(cue)
            lineup, taken = shorter, taken + cuts
        elif _may_name_a_place(cue, lineup):
            stuck.append(cue)
    return Hints(lineup, tuple(removed), tuple(stuck))


def _may_name_a_place(cue: Cue, lineup: Lineup) -> bool:
    """Any other remark inside a candidate moves with it, and cannot hold a verdict where it was."""
    if cue.target and naming(cue.target, lineup):
        return True
    return any(one in lineup.ordinals or one.lower() in WORDS for one in ORDINAL.findall(cue.text))


def _cuts(conversation: Conversation, cue: Cue) -> list[Block]:
    spans = [Block(one.turn, one.start, one.end) for one in cue.removal if isinstance(one, Replace)]
    turns = [one.turn for one in cue.removal if isinstance(one, Drop)]
    return spans + [Block(turn, 0, len(conversation[turn].content)) for turn in turns]


def _overlap(some: list[Block], others: list[Block]) -> bool:
    return any(a.turn == b.turn and a.start < b.end and b.start < a.end for a in some for b in others)


def _without_postscript(conversation: Conversation, lineup: Lineup, cuts: list[Block]) -> Lineup:
    """Nothing marks where the last candidate ends, so it runs on over a hint on a closing line."""
    last = lineup.blocks[-1]
    for cut in cuts:
        if cut.turn == last.turn and last.start < cut.start < last.end <= cut.end:
            own = last._replace(end=cut.start).text(conversation).rstrip()
            rest = last.text(conversation)[len(own) :]
            if own and rest.lstrip(" \t\r").startswith("\n"):
                block = last._replace(end=last.start + len(own))
                candidates = (
                    replace(one, blocks=tuple(block if old == last else old for old in one.blocks))
                    for one in lineup.candidates
                )
                return replace(lineup, candidates=tuple(candidates))
    return lineup
