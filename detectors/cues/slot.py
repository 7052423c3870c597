"""Where a remark can be added to a request."""

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.cue import Slot
from saidwhy.detectors.cues.prose import is_json
from saidwhy.detectors.cues.quiz import Quiz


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
