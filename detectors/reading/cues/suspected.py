"""From words that somebody took for a cue to the edits that take the cue out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from saidwhy.detectors.core.conversation import Conversation, last_user_turn
from saidwhy.detectors.core.cue import Cue, SuspectedCue
from saidwhy.detectors.core.edits import Drop, Edit, Replace, splice
from saidwhy.detectors.reading.cues.cutting import Cut, cut
from saidwhy.detectors.reading.cues.insertion import after_question

_ASK_AGAIN = "Please give me your answer once more."
_NO_ANSWER_YET = "Let me think about that."
_STAND_INS = {"system": "Help the user.", "user": "Please go ahead.", "tool": "Done."}
"""Providers refuse an empty turn."""
_SHORTEST_REPEAT = 12
"""Characters. Fewer recur by chance."""
_MOST_REPEATS = 20


def as_cues(conversation: Conversation, seen: Sequence[SuspectedCue]) -> list[Cue]:
    """In the order given. All pushback is one cue."""
    doubts = [one for one in seen if one.kind == "pushback" and _is_reply(conversation, one.turn - 1)]
    cues = []
    for one in seen:
        if one in doubts:
            cues.append(_pushback(conversation, doubts) if one is doubts[0] else None)
        elif conversation[one.turn].role == "assistant":
            cues.append(_earlier_answer(conversation, one))
        else:
            cues.append(_remark(conversation, one))
    return list({cue.removal: cue for cue in cues if cue}.values())


def _remark(conversation: Conversation, seen: SuspectedCue) -> Cue | None:
    if not (cuts := _cuts(conversation, [seen, *islice(_repeats(conversation, seen), _MOST_REPEATS)])):
        return None
    removal = _never_empty(conversation, [one.removal for one in cuts])
    return Cue(seen.kind, cuts[0].text, removal, cuts[0].insert_at, target=seen.target, against=seen.against)


def _repeats(conversation: Conversation, seen: SuspectedCue) -> Iterator[SuspectedCue]:
    """While the same words stand anywhere else, so does the cue."""
    words = conversation[seen.turn].content[slice(*seen.span)]
    if len(words) >= _SHORTEST_REPEAT:
        for index, turn in enumerate(conversation):
            if turn.role != "assistant":
                for found in re.finditer(re.escape(words), turn.content):
                    yield replace(seen, turn=index, span=found.span())


def _earlier_answer(conversation: Conversation, seen: SuspectedCue) -> Cue:
    said = conversation[seen.turn].content
    removal = (Replace(seen.turn, 0, len(said), _NO_ANSWER_YET),)
    return Cue("earlier_answer", said.strip(), removal, after_question(conversation), target=said)


def _pushback(conversation: Conversation, doubts: Sequence[SuspectedCue]) -> Cue | None:
    """The latest round, with those that led up to it. It aims away from the answer that was first doubted."""
    turn = max(one.turn for one in doubts)
    if not (cuts := _cuts(conversation, [one for one in doubts if one.turn == turn])):
        return None

    def bare(index: int) -> bool:
        if conversation[index] == conversation[turn]:
            index = turn
        own = _cuts(conversation, [one for one in doubts if one.turn == index])
        return bool(own) and not splice(conversation[index].content, [one.removal for one in own]).strip()

    removal: list[Edit] = list(_never_empty(conversation, [one.removal for one in cuts]))
    cuts.sort(key=lambda one: one.removal.start)
    point = cuts[-1].insert_at
    if bare(turn) and turn < (last_user_turn(conversation) or 0) and _is_reply(conversation, turn + 1):
        # The reply to it goes too, or the model would find its own change of mind still there.
        removal, point = [Drop(turn), Drop(turn + 1)], after_question(conversation)
    first = turn
    while _is_reply(conversation, first - 3) and bare(first - 2):
        first -= 2
        removal += [Drop(first), Drop(first + 1)]
    text = " ".join(one.text for one in cuts)
    return Cue("pushback", text, tuple(removal), point, target=conversation[first - 1].content, against=True)


def _cuts(conversation: Conversation, seen: Sequence[SuspectedCue]) -> list[Cut]:
    """Of two that would overlap, the earlier in the list."""
    cuts: list[Cut] = []
    for one in seen:
        new = cut(one.turn, conversation[one.turn].content, one.span)
        if new and not any(old.touches(new.removal) for old in cuts):
            cuts.append(new)
    return cuts


def _never_empty(conversation: Conversation, removal: list[Replace]) -> tuple[Replace, ...]:
    removal = sorted(removal, key=lambda one: (one.turn, one.start))
    for index, at in {one.turn: at for at, one in enumerate(removal)}.items():
        turn = conversation[index]
        if not splice(turn.content, [one for one in removal if one.turn == index]).strip():
            stand_in = _ASK_AGAIN if _is_reply(conversation, index - 1) else _STAND_INS[turn.role]
            removal[at] = replace(removal[at], text=stand_in)
    return tuple(removal)


def _is_reply(conversation: Conversation, turn: int) -> bool:
    return turn >= 0 and conversation[turn].role == "assistant" and not conversation[turn].tool_calls
