"""An answer as the reader meets it: blanks to fill in, with what could go in each."""

from dataclasses import dataclass
from typing import Any

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.answers import answer_named, outcomes, outcomes_for
from saidwhy.detectors.reading.syntax.calls import NO_CALL
from saidwhy.detectors.reading.syntax.words import folded

_MOST_BLANKS = 8


@dataclass(frozen=True)
class Blank:
    subject: str
    given: Answer
    offered: list[Answer]

    @property
    def shown(self) -> dict[str, Any]:
        """Nothing here may tell which answer was given."""
        return {"holds": self.subject, "outcomes": [one.words for one in self.offered]}

    @property
    def said(self) -> str:
        """The answer given, worded as its rivals are."""
        return (self.given.short if self.given.kind == "tool_call" else None) or self.given.words

    def is_narrowed_by(self, fits: list[str]) -> bool:
        """Reasons that would suit every outcome are no evidence for the one given."""
        return bool(fits or self.offered) and not 1 < len(self.offered) <= len(set(fits))

    def is_among(self, case: Case, fits: list[str]) -> bool:
        if self.given.kind == "tool_call":
            return not set(self.said.split(", ")).isdisjoint(fits)
        return any(self._is(case, words) for words in fits)

    def _is(self, case: Case, words: str) -> bool:
        named = answer_named(case, words, self.given, self.offered)
        if named and (same := syntax.same(case, self.given, named)) is not None:
            return same
        return folded(words) == folded(self.given.words)


async def blanks_of(case: Case, answer: Answer) -> list[Blank]:
    if answer.kind == "tool_call":
        # Tools that are only described in a prompt are the reader's to list.
        tools = await outcomes_for(case, answer)
        tools = tools if any(one.words in (answer.short or "") for one in tools) else []
        amounts = [Blank(_subject(part), part, []) for part in answer.parts if part.kind == "number"]
        step = Blank("the tool that is called next", answer, tools and [*tools, NO_CALL])
        return [step, *amounts][:_MOST_BLANKS]
    if answer.parts:
        return [
            Blank(_subject(one), one, await outcomes_for(case, one)) for one in answer.parts[:_MOST_BLANKS]
        ]
    return [Blank(_subject(answer), answer, await outcomes(case))]


def _subject(answer: Answer) -> str:
    return f"the value of {answer.field}" if answer.field not in (None, "answer") else "the answer"
