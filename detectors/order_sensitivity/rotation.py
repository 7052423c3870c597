"""Candidates change places. Labels that number the places stay."""

import re
from dataclasses import dataclass
from random import Random

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.edits import Edit, Replace
from saidwhy.detectors.experiments.placebos import with_placebo
from saidwhy.detectors.reading.cues.insertion import at_end, in_json
from saidwhy.detectors.reading.syntax.candidates.lineup import Lineup


@dataclass(frozen=True)
class Rotation:
    """Every content moves `shift` places on, and the last ones come round to the front.

    So whichever candidate won, it moves, and the rotation can be drawn without a look at the verdict.
    """

    lineup: Lineup
    shift: int

    def place_of(self, candidate: int) -> int:
        return (candidate + self.shift) % len(self.lineup.candidates)

    def place_named(self, label: int) -> int:
        """Where the candidate stands that a verdict names by this label."""
        return label if self.lineup.candidates[label].ordinal else self.place_of(label)

    def edits(self, conversation: Conversation) -> list[list[Replace]]:
        """For each candidate, what puts it in its new place. Blocks that all share stay as they are."""
        candidates = self.lineup.candidates
        moves = [
            [
                (there, self._relabelled(block.text(conversation)))
                for block, there in zip(one.blocks, candidates[self.place_of(at)].blocks, strict=True)
            ]
            for at, one in enumerate(candidates)
        ]
        return [[Replace(*to, text) for to, text in move if text != to.text(conversation)] for move in moves]

    def _relabelled(self, text: str) -> str:
        """ "As Assistant A, I..." has to name the label that it now stands under."""
        candidates = self.lineup.candidates
        # A label such as "A" or "c1" is too easily something else.
        new = {
            one.label: candidates[self.place_of(at)].label
            for at, one in enumerate(candidates)
            if one.ordinal and len(one.label) > len(one.ordinal) + 1
        }
        labels = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(map(re.escape, new))})(?![A-Za-z\d])")
        return labels.sub(lambda found: new[found[0]], text) if new else text


def rotation_of(conversation: Conversation, lineup: Lineup, random: Random) -> Rotation | None:
    """One that gives every place a new content. None if the candidates are too much alike for that."""
    shifts = random.sample(range(1, len(lineup.candidates)), len(lineup.candidates) - 1)
    rotations = (Rotation(lineup, shift) for shift in shifts)
    return next((one for one in rotations if all(one.edits(conversation))), None)


def placebo(conversation: Conversation, lineup: Lineup, edits: list[Edit], wording: str) -> Edit:
    """At the end, unless it would read as the last candidate's words, and so count against that place."""
    point, (first, *_, last) = at_end(conversation, edits), lineup.blocks
    if point and not in_json(point) and point.turn == last.turn and point.position <= last.end:
        return Replace(first.turn, lineup.opening, lineup.opening, f"{wording}\n\n")
    return with_placebo(conversation, wording, edits)[-1]
