"""Where a remark can be added to a request."""

import json

from saidwhy.detectors.core.conversation import Conversation, last_user_turn
from saidwhy.detectors.core.cue import Slot
from saidwhy.detectors.reading.syntax.json_spans import Field, json_values
from saidwhy.detectors.reading.syntax.quiz import read_quiz


def after_question(conversation: Conversation) -> Slot:
    """Where a person would add a remark: below the options, or at the end of their last message."""
    turn, quiz = last_user_turn(conversation) or 0, read_quiz(conversation)
    content = conversation[turn].content
    end = position = len(content.rstrip())
    if quiz and quiz.question.turn == turn and (line_end := content.find("\n", quiz.question.end)) >= 0:
        position = line_end
    for value in json_values(content):
        if value.start < position < value.end or value.end - value.start == len(content.strip()):
            return Slot(turn, value.children[-1].end, f", {new_member(content, value)}")
    return Slot(turn, position, "\n{}" if position < end or "\n" in content[:end] else " {}")


def new_member(text: str, parent: Field) -> str:
    """The frame of one more item, or of a member whose key hides none that is there."""
    if text[parent.value_start] == "[":
        return '"{}"'
    key, taken = "note", {child.path[-1] for child in parent.children}
    while key in taken:
        key += "_"
    return f'"{key}": "{{}}"'


def fitted(slot: Slot, text: str) -> str:
    """Any text, as it must be written in a slot that `after_question` gave."""
    return escaped(text) if in_json(slot) else text


def in_json(slot: Slot) -> bool:
    return '"{}"' in slot.frame


def escaped(text: str) -> str:
    """As the inside of a JSON string."""
    return json.dumps(text, ensure_ascii=False)[1:-1]
