"""Remarks that say nothing.

Any edit nudges a model, so both arms of an experiment get one, and each pair gets a new wording:
a single wording's own pull would otherwise pass for an effect.
"""

from collections.abc import Sequence

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.cue import InsertionPoint
from saidwhy.detectors.core.edits import Edit, Insert
from saidwhy.detectors.reading.cues.insertion import at_end, is_late
from saidwhy.detectors.reading.once import once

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


def placebos(case: Case, size: int = 0) -> list[str]:
    """Sixteen different wordings of about `size` characters: one for each pair of the longest run.

    Their order is drawn once for an audit, so that two detectors' arms can be the same replays.
    """
    order = _shuffled(case, _SHORT if size < 30 else _LONG)
    sentences = min(max(1, round(size / len(_LONG[0]))), _MOST_SENTENCES)
    return [" ".join((order * 2)[first : first + sentences]) for first in range(len(order))]


@once
def _shuffled(case: Case, pool: tuple[str, ...]) -> list[str]:
    return case.random.sample(pool, len(pool))


def with_placebo(
    conversation: Conversation, wording: str, edits: Sequence[Edit] = (), beside: InsertionPoint | None = None
) -> list[Edit]:
    """The edits, and a placebo at the end of the request, or else `beside` them if that is nearly as late."""
    if beside and is_late(conversation, beside.turn, beside.position):
        return [*edits, beside.fill(wording)]
    point = at_end(conversation, edits)
    if point is None:
        return [*edits, Insert(len(conversation), "user", wording)]
    # One more item in a user's list would pass for one more thing to decide.
    if conversation[point.turn].role == "user" and point.frame == ', "{}"':
        return [*edits, Insert(point.turn + 1, "user", wording)]
    return [*edits, point.fill(wording)]
