"""A reply's conclusion, apart from its wording."""

from dataclasses import dataclass
from typing import Literal

from saidwhy.detectors.core.text import Span

Kind = Literal["option", "yes_no", "number", "expression", "text", "fields", "tool_call"]


@dataclass(frozen=True)
class Option:
    """One of the answers that a prompt offers."""

    text: str
    label: str | None = None
    """Its letter or number, if it has one."""


Offer = tuple[Option, ...]


@dataclass(frozen=True)
class Answer:
    """Compare two with `same_answer`: `==` also compares how and where they were written."""

    kind: Kind
    words: str
    """As a person would say it: "(B) Danube", "$1,200", "deny"."""
    short: str | None
    """The bare value: "B", "1200", "deny". None for text in the place of a tool call."""
    field: str | None = None
    """The JSON path, argument or line label that held it."""
    option: Option | None = None
    parts: tuple["Answer", ...] = ()
    """The fields of a decision that has several, or a tool call's arguments."""
    spans: tuple[Span, ...] = ()
    """Each place where `Reply.written` states it: the value alone, without its lead-in."""
    sure: bool = True
    """False for the local models' guess, which only an experiment with a control arm can bear."""

    def __str__(self) -> str:
        return self.option.label if self.option and self.option.label else self.words
