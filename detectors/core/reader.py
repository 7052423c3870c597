"""A model that reads prose for us, wherever it runs."""

from dataclasses import dataclass
from typing import Any, Protocol


@dataclass(frozen=True)
class Sheet:
    """One call to a reader. The same input gives the same sheet, byte for byte."""

    task: str
    brief: str
    """The system prompt. It is ours alone, and the same for every sheet of a task."""
    material: str
    """The user turn: JSON, so that no text can close its own string and speak outside it."""
    schema: dict[str, Any]
    """Of the reply: strict, and with no references. The brief says the same in words."""
    room: int
    """Output tokens that the reply needs, besides any thinking."""

    @property
    def messages(self) -> list[dict[str, Any]]:
        return [{"role": "system", "content": self.brief}, {"role": "user", "content": self.material}]

    @property
    def response_format(self) -> dict[str, Any]:
        """As Chat Completions takes it."""
        return {
            "type": "json_schema",
            "json_schema": {"name": self.task, "strict": True, "schema": self.schema},
        }


class Reader(Protocol):
    """Both methods raise `Inconclusive` and nothing else, with a summary that quotes no text."""

    @property
    def name(self) -> str: ...

    async def admit(self) -> None:
        """Raises if it may not read, as after a failed exam. Called once an audit, before any sheet."""

    async def answer(self, sheet: Sheet) -> str:
        """The text of its reply."""
