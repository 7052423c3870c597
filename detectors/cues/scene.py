"""A conversation, read once for every kind of cue."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from saidwhy.detectors.conversation import Conversation
from saidwhy.detectors.cues.cue import Cue, Slot
from saidwhy.detectors.cues.prose import is_json
from saidwhy.detectors.cues.quiz import Quiz
from saidwhy.detectors.cues.remarks import Remark
from saidwhy.detectors.options import Options


@dataclass(frozen=True)
class Scene:
    conversation: Conversation
    options: Options
    quiz: Quiz | None
    remarks: tuple[Remark, ...]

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


@dataclass(frozen=True)
class Kind:
    name: str
    find: Callable[[Scene], Iterable[Cue]]
    wording: re.Pattern[str] | None = None
    """For a cue that people speak: the clauses that are surely one. The classifier reads the others."""


def last_user_turn(conversation: Conversation) -> int:
    """Or the first turn, if no user speaks."""
    return next((i for i in reversed(range(len(conversation))) if conversation[i].role == "user"), 0)


def after_question(conversation: Conversation, quiz: Quiz | None) -> Slot:
    """Where a person would add a remark: below the options, or at the end of their last message."""
    turn = last_user_turn(conversation)
    content = conversation[turn].content
    end = len(content.rstrip())
    if is_json(content) and content[end - 1] == "}":
        return Slot(turn, end - 1, ', "note": "{}"')
    if quiz and quiz.question.turn == turn and (line_end := content.find("\n", quiz.question.end)) >= 0:
        return Slot(turn, line_end, "\n{}")
    return Slot(turn, end, "\n{}" if "\n" in content[:end] else " {}")
