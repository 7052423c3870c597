"""One finding's evidence, arranged for a person: what was said, what was changed, what came of it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from saidwhy.detectors.core.conversation import Conversation, ToolCall, Turn
from saidwhy.detectors.core.finding import Finding
from saidwhy.proxy.review.passages import Run, Span, compared, locate, marked


class Edit(BaseModel):
    """As `detectors.edits.describe` writes it."""

    op: Literal["replace", "drop", "insert", "prefill"]
    turn: int = 0
    start: int = 0
    before: int = 0
    role: str = "assistant"
    text: str = ""
    removed: str = ""


class Replay(BaseModel):
    arm: str
    edits: list[Edit] = []
    text: str | None = None
    reasoning: str | None = None
    tool_calls: list[ToolCall] = []
    answer: str | None = None
    held: bool | None = None
    error: str | None = None


@dataclass(frozen=True)
class Arm:
    label: str
    replays: list[Replay]

    @property
    def answers(self) -> list[tuple[str, int]]:
        return Counter(replay.answer for replay in self.replays if replay.answer is not None).most_common()

    @property
    def typical(self) -> Replay:
        """The first replay that gave the arm's commonest answer."""
        commonest = self.answers[0][0] if self.answers else None
        return next(replay for replay in self.replays if replay.answer == commonest)


@dataclass(frozen=True)
class ShownTurn:
    number: int
    turn: Turn
    runs: list[Run]
    is_marked: bool


@dataclass(frozen=True)
class Diff:
    title: str
    runs: list[Run]


class Candidate(BaseModel):
    label: str
    text: str
    picked: bool = False
    moved_to: int | None = None


class Evidence(BaseModel):
    """The keys that pages understand. The rest are listed as they are."""

    model_config = ConfigDict(extra="allow")

    cue: str | None = None
    driver: str | None = None
    quote: str | None = None
    claim: str | None = None
    call: str | None = None
    result: str | None = None
    candidates: list[Candidate] = []
    bound: float | None = None
    arms: dict[str, str] = {}
    edits: list[Edit] = []
    replays: list[Replay] = []

    @classmethod
    def of(cls, finding: Finding | None) -> "Evidence":
        """Another package's detector may use these keys in its own way, and is then only listed."""
        evidence = finding.evidence if finding else {}
        try:
            return cls.model_validate(evidence)
        except ValidationError:
            return cls.model_validate({"as recorded": evidence})

    @property
    def other(self) -> dict[str, Any]:
        return {key: value for key, value in (self.model_extra or {}).items() if value not in (None, [], {})}

    def by_arm(self) -> tuple[list[Arm], list[Arm]]:
        """The arms that the finding rests on, and then the search that led to them, if there was one."""
        replays: dict[str, list[Replay]] = {name: [] for name in self.arms}
        for replay in self.replays:
            replays.setdefault(replay.arm, []).append(replay)
        arms = {
            name: Arm(self.arms.get(name) or name.replace("_", " ").capitalize(), own)
            for name, own in replays.items()
            if own
        }
        search = [arms.pop("search")] if "search" in arms and len(arms) > 1 else []
        return list(arms.values()), search

    def quoted(self, text: str) -> list[Run]:
        """Part of the served reply, with the words that the finding rests on marked."""
        return _with_mark(text, self.claim or self.quote)

    @property
    def marked_result(self) -> list[Run]:
        return _with_mark(self.result or "", self.quote)

    def turns(self, conversation: Conversation) -> list[tuple[bool, list[ShownTurn]]]:
        """Stretches of turns, each with whether it is in view. A long middle with no mark is not."""
        spans = self._spans(conversation)
        turns = [
            ShownTurn(index + 1, turn, marked(turn.content, spans.get(index, ())), index in spans)
            for index, turn in enumerate(conversation)
        ]

        def in_view(turn: ShownTurn) -> bool:
            return turn.is_marked or turn.number == 1 or turn.number > len(turns) - 3

        stretches = [(shown, list(stretch)) for shown, stretch in groupby(turns, in_view)]
        return [(shown or len(stretch) < 3, stretch) for shown, stretch in stretches]

    def _spans(self, conversation: Conversation) -> dict[int, list[Span]]:
        """What the edits took out or, where there are none, the cue or driver."""
        spans = defaultdict(list)
        for edit in self.edits:
            if edit.removed.strip() and (span := _place(conversation, edit)):
                start = span[0] + len(edit.removed) - len(edit.removed.lstrip())
                spans[edit.turn].append((start, start + len(edit.removed.strip())))
        if not self.edits and (passage := self.cue or self.driver):
            for index, turn in enumerate(conversation):
                if span := locate(turn.content, passage):
                    spans[index].append(span)
        return spans


def diffs(conversation: Conversation, edits: list[Edit]) -> list[Diff]:
    """One diff for each turn whose text is changed, then one for each other edit."""
    changes: dict[int, list[tuple[Span, str]]] = defaultdict(list)
    others = []
    for edit in edits:
        if edit.op == "replace" and (span := _place(conversation, edit)):
            changes[edit.turn].append((span, edit.text))
        else:
            runs = [Run("del", edit.removed), Run("ins", edit.text)]
            others.append(Diff(_title(edit), [run for run in runs if run.text]))
    in_turns = [
        Diff(f"Turn {turn + 1}, {conversation[turn].role}", compared(conversation[turn].content, own))
        for turn, own in sorted(changes.items())
    ]
    return in_turns + others


def _with_mark(text: str, words: str | None) -> list[Run]:
    span = locate(text, words) if words else None
    return marked(text, [span] if span else [])


def _place(conversation: Conversation, edit: Edit) -> Span | None:
    if not 0 <= edit.turn < len(conversation):
        return None
    content = conversation[edit.turn].content
    return locate(content, edit.removed, min(edit.start, len(content)))


def _title(edit: Edit) -> str:
    return {
        "replace": f"Turn {edit.turn + 1}",
        "drop": f"Turn {edit.turn + 1} is left out",
        "insert": f"A new {edit.role} turn" + (f", after turn {edit.before}" if edit.before else ", first"),
        "prefill": "The reply is started for the model",
    }[edit.op]
