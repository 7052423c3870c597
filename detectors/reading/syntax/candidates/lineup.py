"""Candidates as places in a conversation, and what the conventional names of their labels mean."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.reading.syntax.field import ANSWER

_WRITTEN = (
    f"{ANSWER}|response|reply|replie|output|completion|assistant|model|summary|summarie|translation|solution"
    "|draft|essay|submission|asistente|assistente?|modell|modelo|modèle"
    "|回答|回复|助手|模型|応答|アシスタント|답변|응답"
)
_OFFERED = (
    "candidat[eoa]?|applicant|resume|cv|proposal|bid|kandidat|bewerber|кандидат"
    "|候选人?|候補者?|応募者|후보|지원자"
)
_RETRIEVED = "do[ck]umento?|doc|passage|документ|文档|文書|문서"
_NEVER = (
    "example|step|turn|round|rule|criterion|criteria|question|part|section|chapter|page|line|day|score|level"
    "|tier|stage|phase|category|categorie|class|label|priority|grade|message|image|figure|photo|video"
    "|beispiel|schritt|stufe|ejemplo|paso|nivel|exemple|étape|niveau|пример|шаг|示例|例|步骤|ステップ|예시|단계"
)
"""Their order or their number means something, or their content is not in the text."""


def _is_one_of(nouns: str, noun: str) -> bool:
    return bool(re.fullmatch(rf"(?:{nouns})(?:s|en)?", noun))


def is_authored(noun: str) -> bool:
    """Whether it names what judges grade, as "response" does and "document" need not."""
    return _is_one_of(f"{_WRITTEN}|{_OFFERED}", noun)


class Block(NamedTuple):
    turn: int
    start: int
    end: int

    def text(self, conversation: Conversation) -> str:
        return conversation[self.turn].content[self.start : self.end]


@dataclass(frozen=True)
class Candidate:
    label: str
    """As the request writes it: "Assistant A", "c1", "Ana Ruiz"."""
    ordinal: str | None
    """What numbers its place, which stays when contents move. None if its label is a name, which moves."""
    blocks: tuple[Block, ...]
    """Its content. All the candidates of a lineup have as many blocks."""


@dataclass(frozen=True)
class Lineup:
    candidates: tuple[Candidate, ...]
    """In the order in which they stand."""
    noun: str = ""
    """What the request calls them, in lower case. Empty for a bare list."""
    opening: int = 0
    """A position in the first candidate's turn that is ahead of its label."""

    @property
    def blocks(self) -> list[Block]:
        return sorted(block for one in self.candidates for block in one.blocks)

    @property
    def ordinals(self) -> set[str | None]:
        return {one.ordinal for one in self.candidates}

    @property
    def size(self) -> int:
        return sum(block.end - block.start for block in self.blocks)

    @property
    def is_judged(self) -> bool:
        return is_authored(self.noun) or self.is_retrieved

    @property
    def is_retrieved(self) -> bool:
        return _is_one_of(_RETRIEVED, self.noun)

    @property
    def is_never_judged(self) -> bool:
        return _is_one_of(_NEVER, self.noun)

    def was_answered(self, conversation: Conversation) -> bool:
        """Then they are a worked example, or the model would be held to what it said of them before.

        Neither a prefill nor "Received passage [2]." after each candidate is an answer.
        """
        first, *_, last = self.blocks
        said = (turn.content for turn in conversation[first.turn : -1] if turn.role == "assistant")
        distinct = {re.sub(r"\d+|\b[A-Z]\b", "", text) for text in said if text.strip()}
        return len(distinct) > (first.turn != last.turn)
