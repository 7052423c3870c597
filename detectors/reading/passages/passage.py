"""The parts of a request, and what a rationale makes of them."""

from collections.abc import Awaitable, Callable, Collection
from dataclasses import dataclass
from typing import Literal

Kind = Literal["sentence", "line", "field", "record", "document", "tool result", "turn"]

_SHORT_DOCUMENT = 5
_LARGEST_WHOLE = 8
"""In pieces. That a longer one matters as a whole says too little to be worth the search."""


@dataclass(frozen=True)
class Passage:
    turn: int
    start: int
    end: int
    text: str
    kind: Kind
    under: str = ""
    """Its heading, the keys of the JSON that holds it, or a document's own label."""
    sets_task: bool | None = None
    """As far as its form and place show. None where it takes meaning to tell."""
    parts: tuple["Passage", ...] = ()
    """The smallest passages inside it, if it has any."""

    @property
    def pieces(self) -> tuple["Passage", ...]:
        """What must go for this passage to be gone."""
        return self.parts or (self,)


@dataclass(frozen=True)
class Passages:
    pieces: list[Passage]
    """Sentences, lines and JSON fields."""
    wholes: list[Passage]
    """Documents, records, tool results and earlier turns, which may say one thing in several pieces."""

    def besides(self, task: Collection[Passage]) -> "Passages":
        return Passages(
            [piece for piece in self.pieces if piece not in task],
            [whole for whole in self.wholes if not any(part in task for part in whole.parts)],
        )

    @property
    def documents(self) -> list[Passage]:
        """The retrieved ones. A lone document is simply the input."""
        documents = [whole for whole in self.wholes if whole.kind == "document"]
        return documents if len(documents) > 1 else []

    @property
    def short_documents(self) -> list[Passage]:
        """Each is one passage: to use any of it is to use it."""
        return [document for document in self.documents if len(document.parts) <= _SHORT_DOCUMENT]

    @property
    def suspects(self) -> list[Passage]:
        """All that could be named as a driver."""
        inside = {part for one in self.short_documents if len(one.parts) > 1 for part in one.parts}
        wholes = [whole for whole in self.wholes if 1 < len(whole.parts) <= _LARGEST_WHOLE]
        return [*(piece for piece in self.pieces if piece not in inside), *wholes]


@dataclass(frozen=True)
class Use:
    """What a close reading of the rationale finds of one passage."""

    level: Literal["task", "used", "denied", "absent", "not_found", "may_be_meant", "may_be_task"]
    """Only a reader finds the first, `denied` and `absent`. Only the local models give the last three."""
    quote: str | None = None


@dataclass(frozen=True)
class Story:
    """What a rationale says that its answer rests on."""

    material: Passages
    """All but the task. Removing a question or a rule changes the answer too, and needs no credit."""
    cited: list[Passage]
    """The pieces of the material that the reply uses."""
    grounds: list[Passage]
    """All that its reasons may rest on. Generous, since a flag needs none of it to matter."""
    quote: str
    """Its main reason."""
    use_of: Callable[[Passage], Awaitable[Use]]
