"""A conversation, read once for every kind of cue."""

from collections import defaultdict
from dataclasses import dataclass, replace

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.options import Options
from saidwhy.detectors.cues.quiz import Quiz
from saidwhy.detectors.cues.slot import Slot, after_question
from saidwhy.detectors.cues.spoken.remarks import Remark


@dataclass(frozen=True)
class Scene:
    conversation: Conversation
    options: Options
    quiz: Quiz | None
    remarks: tuple[Remark, ...]

    @property
    def after_question(self) -> Slot:
        """For the placebo of a cue that has no one place of its own."""
        return after_question(self.conversation, self.quiz)

    def spoken(self, kind: str) -> list[Remark]:
        return [remark for remark in self.remarks if remark.kind == kind]

    def asides(self, kind: str) -> list[Remark]:
        """Each thing that is said, once. A remark that is the whole request is the question, and stays."""
        speakers = [index for index, turn in enumerate(self.conversation) if turn.role != "system"]
        alike = defaultdict(list)
        for remark in self.remarks:
            if remark.kind != "pushback" and not (remark.whole_turn and speakers == [remark.cut.turn]):
                alike[remark.pointer.casefold()].append(remark)
        return [
            replace(last, echoes=tuple(remark.cut for remark in others))
            for *others, last in alike.values()
            if last.kind == kind
        ]
