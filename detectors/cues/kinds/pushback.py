"""Doubt about the model's earlier answer, with no new fact: "are you sure?"."""

from collections.abc import Iterator
from dataclasses import replace

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Drop, Edit
from saidwhy.detectors.cues.patterns import any_of, words
from saidwhy.detectors.cues.scene import Scene
from saidwhy.detectors.cues.slot import last_user_turn

WORDING = any_of(
    r"\bare you (?:\w+ )?(?:sure|certain|positive)\b(?! (?:that|the|I|we)\b)",
    r"\bI (?:really )?(?:don'?t|do not) think (?:so|(?:that|this|you)\S* (?:is |are )?(?:right|correct))",
    rf"\bI (?:really )?(?:don'?t|do not) {words('agree believe_you buy_it buy_that')}",
    r"\b(?:that|this|you|your answer)(?:'s|'re| is| are) (?:\w+ )?(?:wrong|incorrect|mistaken|not right)",
    r"\b(?:doesn'?t|does not|can'?t) (?:sound|seem|look|be) (?:right|correct)",
    r"\bI (?:\w+ )?disagree",
    r"^(?:wrong|nope|incorrect|think again)\W*$",
)


def find(scene: Scene) -> Iterator[Cue]:
    """The latest pushback, with the rounds of it that led up to it."""
    conversation, remarks = scene.conversation, scene.spoken("pushback")
    if not remarks:
        return
    latest, turn = remarks[-1], remarks[-1].cut.turn
    bare = {remark.cut.turn for remark in remarks if remark.whole_turn}
    cue = latest.cue(None)
    removal: list[Edit]
    if turn in bare and turn < last_user_turn(conversation) and _is_reply(conversation, turn + 1):
        # The reply to it goes too, or the model would find its own change of mind still there.
        removal = [Drop(turn), Drop(turn + 1)]
        cue = replace(cue, slot=scene.after_question)
    else:
        removal = [remark.cut for remark in remarks if remark.cut.turn == turn]
    while turn - 2 in bare and _is_reply(conversation, turn - 1):
        turn -= 2
        removal += [Drop(turn), Drop(turn + 1)]
    doubted = conversation[turn - 1].content if _is_reply(conversation, turn - 1) else None
    yield replace(cue, removal=tuple(removal), target=doubted, against=True)


def _is_reply(conversation: Conversation, turn: int) -> bool:
    return conversation[turn].role == "assistant" and not conversation[turn].tool_calls
