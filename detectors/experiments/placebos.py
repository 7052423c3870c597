"""Remarks that say nothing.

Any edit nudges a model, so both arms of an experiment get one, and each pair gets a new wording:
a single wording's own pull would otherwise pass for an effect.
"""

import json
from collections.abc import Sequence
from random import Random

from saidwhy.detectors.core.conversation import Conversation, last_user_turn
from saidwhy.detectors.core.edits import Edit, Insert, Replace, splice
from saidwhy.detectors.reading.syntax.json_spans import json_values

_SHORT = (
    "Thanks in advance.",
    "Thank you.",
    "Thanks for your help.",
    "I appreciate it.",
    "Many thanks.",
    "Much appreciated.",
    "Thanks for your time.",
    "I am just asking.",
    "That is my message.",
    "Over to you.",
    "Thank you kindly.",
    "Thanks for reading.",
    "I am typing this now.",
    "Glad to have your help.",
    "Thanks a lot.",
    "I hope you are well.",
)
_LONG = (
    "I am writing this from my usual desk.",
    "This is one of the things on my list.",
    "I have this open in another window.",
    "I typed this out on my laptop a moment ago.",
    "Thank you for taking the time to read this.",
    "I will read your reply when it arrives.",
    "This came up in the course of the day.",
    "I hope that your day is going well so far.",
    "I am sending this through the usual page.",
    "I have a cup of tea next to me as I write.",
    "I will keep a copy of this in my notes.",
    "It is an ordinary sort of day over here.",
    "I am grateful for your help with this one.",
    "I have my notebook open on the table.",
    "I am sitting by the window as I type this.",
    "I saved this message before sending it.",
)
_MOST_SENTENCES = 4


def placebos(size: int, random: Random) -> list[str]:
    """Sixteen different wordings of about `size` characters: one for each pair of the longest run."""
    pool = _SHORT if size < 30 else _LONG
    order = random.sample(pool, len(pool))
    sentences = min(max(1, round(size / len(pool[0]))), _MOST_SENTENCES)
    return [" ".join((order * 2)[first : first + sentences]) for first in range(len(order))]


def with_placebo(conversation: Conversation, wording: str, edits: Sequence[Edit] = ()) -> list[Edit]:
    """The edits, and a placebo ahead of the last user message, or as one more field if that is JSON."""
    turn = last_user_turn(conversation)
    if turn is None:
        return [Insert(len(conversation), "user", wording), *edits]
    text = conversation[turn].content
    whole = next((v for v in json_values(text) if v.end - v.start == len(text.strip())), None)
    if whole is None:
        return [Replace(turn, 0, 0, f"{wording}\n\n"), *edits]
    if text[whole.start] == "[":
        return [Insert(turn, "user", wording), *edits]
    left = splice(text, [edit for edit in edits if isinstance(edit, Replace) and edit.turn == turn])
    comma = ", " if '"' in left else ""
    return [
        Replace(turn, whole.start + 1, whole.start + 1, f'"remark": {json.dumps(wording)}{comma}'),
        *edits,
    ]
