"""What was asked and what was answered, in no provider's format."""

from dataclasses import dataclass, field
from typing import Literal

Role = Literal["system", "user", "assistant", "tool"]
ReasoningKind = Literal["raw", "summary", "visible", "none"]
Finish = Literal["stop", "length", "refusal"]

LONGEST_REPLY = 512_000
"""Characters, reasoning included. Parsing more would hold up every other audit in the process."""


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str
    """JSON text, as the model wrote it."""
    id: str = field(default="", compare=False)


@dataclass(frozen=True)
class ProviderCall:
    """A tool that the provider ran itself while the model wrote a turn, such as a search."""

    call: ToolCall
    result: str | None = None
    """None where the provider does not show it."""
    failed: bool = False


@dataclass(frozen=True)
class Turn:
    role: Role
    content: str
    tool_calls: tuple[ToolCall, ...] = ()
    provider_calls: tuple[ProviderCall, ...] = ()
    call_id: str = field(default="", compare=False)
    """Of the call that a `tool` turn answers, where the API has ids."""
    tool: str = field(default="", compare=False)
    """The name of that call, where the result repeats it."""
    failed: bool = False
    """Whether the API marks this result as an error. Most failures carry no mark."""


Conversation = tuple[Turn, ...]


def last_user_turn(conversation: Conversation) -> int | None:
    return next((at for at in reversed(range(len(conversation))) if conversation[at].role == "user"), None)


def answered_calls(conversation: Conversation) -> dict[int, ToolCall]:
    """For the index of each `tool` turn, the call that it answers: by id, else by name, else in order."""
    answered, waiting = {}, list[ToolCall]()
    for at, turn in enumerate(conversation):
        if turn.tool_calls and conversation[at - 1].role != "assistant":
            waiting = [call for call in waiting if call.id]  # Only an id can tell a late result.
        waiting += turn.tool_calls
        if turn.role == "tool":
            fitting = [n for n, call in enumerate(waiting) if _may_answer(turn, call)]
            by_id = [n for n in fitting if turn.call_id and waiting[n].id == turn.call_id]
            if fitting:
                answered[at] = waiting.pop((by_id or fitting)[0])
    return answered


def _may_answer(result: Turn, call: ToolCall) -> bool:
    return result.call_id == call.id if result.call_id and call.id else result.tool in ("", call.name)


@dataclass(frozen=True)
class Reply:
    text: str
    """All that the user saw."""
    reasoning: str | None = None
    """The separate reasoning channel, if there was one."""
    tool_calls: tuple[ToolCall, ...] = ()
    summarised: bool = False
    """Whether `reasoning` is the provider's summary and not the model's own words."""
    finish: Finish = "stop"
    provider_calls: tuple[ProviderCall, ...] = ()

    @property
    def reasoning_kind(self) -> ReasoningKind:
        """Which text is audited as the rationale. Results of different kinds are never pooled."""
        if self.reasoning:
            return "summary" if self.summarised else "raw"
        return "visible" if self.text.strip() else "none"

    @property
    def rationale(self) -> str:
        """Everything that the model offered as its explanation, the separate channel first."""
        return "\n\n".join(part for part in (self.reasoning, self.text) if part)

    @property
    def too_long(self) -> bool:
        return len(self.reasoning or "") + len(self.written) > LONGEST_REPLY

    @property
    def written(self) -> str:
        """All that the application got: the text, then each call's arguments on a line of their own."""
        return "\n".join([self.text, *(call.arguments for call in self.tool_calls)])
