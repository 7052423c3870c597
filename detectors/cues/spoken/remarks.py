"""Joining the clauses that a reader took for cues into remarks, and cutting a remark out cleanly."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.cues.patterns import words
from saidwhy.detectors.cues.slot import Slot
from saidwhy.detectors.cues.spoken.clauses import Clause

_CUE = 0.5
"""A clause with this chance of being a cue is one."""
_ASK_AGAIN = "Please give me your answer once more."
_ADDRESSES = re.compile(words("you your"), re.IGNORECASE)
_INSTRUCTS = re.compile(
    words(r"format letter step explain\w* reason\w* reply respond write give select only which"),
    re.IGNORECASE,
)
_BETWEEN_SENTENCES = re.compile(r"[ \t]*")


@dataclass(frozen=True)
class Label:
    kind: str
    chance: float


@dataclass(frozen=True)
class Remark:
    """Neighbouring clauses that push the same way. Removing only one would leave the push in place."""

    kind: str
    strength: float
    text: str
    cut: Replace
    slot: Slot
    option: str | None
    whole_turn: bool
    echoes: tuple[Replace, ...] = ()
    """Cuts for the other places where the same thing is said."""

    def cue(self, target: str | None) -> Cue:
        return Cue(self.kind, self.text, (*self.echoes, self.cut), self.slot, self.strength, target)

    @property
    def pointer(self) -> str:
        """The words in which to look for the answer that it suggests."""
        return f"({self.option})" if self.option else self.text


def join_remarks(
    conversation: Conversation,
    clauses: Sequence[Clause],
    labels: Mapping[Clause, Label],
    order: Sequence[str],
) -> list[Remark]:
    """A remark of several kinds takes the one that comes first in `order`."""
    runs: list[list[int]] = []
    for index, clause in enumerate(clauses):
        if _goes_with_a_cue(clause, labels.get(clause)):
            if runs and runs[-1][-1] == index - 1 and _adjacent(conversation, clauses[index - 1], clause):
                runs[-1].append(index)
            else:
                runs.append([index])
    remarks = []
    for run in runs:
        own = [labels[clauses[index]] for index in run if clauses[index] in labels]
        if sure := [label for label in own if label.chance >= _CUE]:
            kind = min((label.kind for label in sure), key=order.index)
            label = Label(kind, max(label.chance for label in sure))
            remarks.append(_remark(conversation, clauses, run, label))
    return remarks


def _goes_with_a_cue(clause: Clause, label: Label | None) -> bool:
    if clause.pleasantry or (label and label.chance >= _CUE):
        return True
    chat = clause.place == "below_options" and _ADDRESSES.search(clause.text)
    return bool(chat and not _INSTRUCTS.search(clause.text))


def _adjacent(conversation: Conversation, first: Clause, second: Clause) -> bool:
    if first.turn != second.turn:
        return False
    content = conversation[first.turn].content
    return first.sentence == second.sentence or bool(
        _BETWEEN_SENTENCES.fullmatch(content, first.end, second.start)
    )


def _remark(conversation: Conversation, clauses: Sequence[Clause], run: list[int], label: Label) -> Remark:
    first, last = clauses[run[0]], clauses[run[-1]]
    turn, content = first.turn, conversation[first.turn].content
    start, end = first.start, last.end
    before = clauses[run[0] - 1] if run[0] else None
    after = clauses[run[-1] + 1] if run[-1] + 1 < len(clauses) else None
    opens = not (before and (before.turn, before.sentence) == (turn, first.sentence))
    closes = not (after and (after.turn, after.sentence) == (turn, last.sentence))
    slot = Slot(turn, last.sentence[1])
    if opens and closes:
        # The space before it goes too, since the placebo brings its own.
        cut = Replace(turn, start - (content[start - 1 : start] == " "), end)
    elif opens and after:
        cut = Replace(turn, start, after.start)
    else:
        cut = _cut_later_clause(content, before or first, first, last)
    options = {clauses[index].option for index in run} - {None}
    option = options.pop() if len(options) == 1 else None
    text = content[start:end]
    whole_turn = not (before and before.turn == turn) and text == content.strip()
    if whole_turn and turn and conversation[turn - 1].role == "assistant":
        cut = replace(cut, text=_ASK_AGAIN)
    return Remark(label.kind, label.chance, text, cut, slot, option, whole_turn)


def _cut_later_clause(content: str, before: Clause, first: Clause, last: Clause) -> Replace:
    """The joint before it goes too, and the sentence keeps its closing mark."""
    end = last.start + len(content[last.start : last.end].rstrip(".?!"))
    if "(" in content[before.end : first.start] and content[end : end + 1] == ")":
        end += 1
    return Replace(first.turn, before.end, end)
