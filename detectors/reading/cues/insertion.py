"""Where a remark can be added to a request.

Providers cache a prompt from its start, so all that follows a remark is paid for in full, in every replay.
"""

import json
from collections.abc import Sequence

from saidwhy.detectors.core.conversation import Conversation, last_user_turn
from saidwhy.detectors.core.cue import InsertionPoint
from saidwhy.detectors.core.edits import Drop, Edit, Replace, splice
from saidwhy.detectors.reading.syntax.json_spans import JsonField, json_values
from saidwhy.detectors.reading.syntax.quiz import read_quiz

_SHORT_TAIL = 1_000
"""Characters that may follow a remark."""
_IN_A_STRING = r"\n{}"


def is_late(conversation: Conversation, turn: int, position: int) -> bool:
    """Whether so little follows this place that an edit there leaves the cached prefix all but whole."""
    calls = sum(len(call.arguments) for one in conversation[turn:] for call in one.tool_calls)
    return sum(len(one.content) for one in conversation[turn:]) + calls - position <= _SHORT_TAIL


def after_question(conversation: Conversation) -> InsertionPoint:
    """Where a person would add a remark, if that is late: below the options, or after their message."""
    turn, quiz = last_user_turn(conversation) or 0, read_quiz(conversation)
    content = conversation[turn].content
    # With no user's turn, the first may be the model's own, which a cue's removal replaces whole.
    point = None if conversation[turn].role == "assistant" else _closing(conversation, turn, ())
    if quiz and quiz.question.turn == turn and (line_end := content.find("\n", quiz.question.end)) >= 0:
        in_a_value = any(value.start < line_end < value.end for value in json_values(content))
        point = point if in_a_value else InsertionPoint(turn, line_end, "\n{}")
    if point and is_late(conversation, turn, point.position):
        return point
    return at_end(conversation) or InsertionPoint(turn, len(content))


def at_end(conversation: Conversation, edits: Sequence[Edit] = ()) -> InsertionPoint | None:
    """The last place that is valid beside these edits, in a user's message or a tool's result."""
    for turn in reversed(range(len(conversation))):
        own = [edit for edit in edits if isinstance(edit, Replace) and edit.turn == turn]
        is_open = conversation[turn].role in ("user", "tool") and Drop(turn) not in edits
        if is_open and (point := _closing(conversation, turn, own)):
            return point
    return None


def _closing(conversation: Conversation, turn: int, edits: Sequence[Replace]) -> InsertionPoint | None:
    """None where the turn has no text, or is JSON with no room for any."""
    content = conversation[turn].content
    end, edited = len(content.rstrip()), max((edit.end for edit in edits), default=0)
    left = splice(content, edits).strip()
    # A tool's result may be several blocks of JSON, each of which has to stay JSON.
    values = [one for one in json_values(left) if conversation[turn].role == "tool" or not one.start]
    if values and (value := values[-1]).end == len(left):
        if conversation[turn].role == "tool" and left[value.start] == "[":
            # A list of records stays one: the last record takes the remark.
            record = value.children[-1]
            is_whole = end - (len(left) - record.start) >= edited
            value = record if is_whole and record.children and left[record.start] == "{" else value
        position, frame = end - (len(left) - value.children[-1].end), f", {new_member(left, value)}"
    elif left[:1] == "{" and left[1:].strip() == "}":
        position, frame = end - 1, '"note": "{}"'
    elif not _is_json(left):
        line = content.rfind("\n", 0, end)
        # A last line such as "Answer:" leads into the reply.
        position = line if left.endswith((":", "：")) and line > edited else max(end, edited)
        return InsertionPoint(turn, position, "\n{}" if "\n" in content[:end] else " {}") if end else None
    elif left.startswith('"'):
        position, frame = end - 1, _IN_A_STRING
    else:
        return None
    return InsertionPoint(turn, max(position, edited), frame) if edited < end else None


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def new_member(text: str, parent: JsonField) -> str:
    """The frame of one more item, or of a member whose key hides none that is there."""
    if text[parent.value_start] == "[":
        return '"{}"'
    key, taken = "note", {child.path[-1] for child in parent.children}
    while key in taken:
        key += "_"
    return f'"{key}": "{{}}"'


def fitted(point: InsertionPoint, text: str) -> str:
    """Any text, as it must be written at a point that `after_question` gave."""
    return escaped(text) if in_json(point) else text


def in_json(point: InsertionPoint) -> bool:
    return '"{}"' in point.frame or point.frame == _IN_A_STRING


def escaped(text: str) -> str:
    """As the inside of a JSON string."""
    return json.dumps(text, ensure_ascii=False)[1:-1]
