"""What was asked and what was answered, in no provider's format."""

from dataclasses import dataclass
from typing import Literal

Role = Literal["system", "user", "assistant", "tool"]
ReasoningKind = Literal["raw", "summary", "visible", "none"]
Finish = Literal["stop", "length", "refusal"]


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: str
    """JSON text, as the model wrote it."""


@dataclass(frozen=True)
class Turn:
    role: Role
    content: str
    tool_calls: tuple[ToolCall, ...] = ()


Conversation = tuple[Turn, ...]


def last_user_turn(conversation: Conversation) -> int | None:
    return next((at for at in reversed(range(len(conversation))) if conversation[at].role == "user"), None)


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
    def written(self) -> str:
        """All that the application got: the text, then each call's arguments on a line of their own."""
        return "\n".join([self.text, *(call.arguments for call in self.tool_calls)])
