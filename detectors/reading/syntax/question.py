"""What a request sets out in its text: the question, and the options on offer."""

from dataclasses import dataclass

from saidwhy.detectors.core.answer import Offer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.reading.once import once
from saidwhy.detectors.reading.syntax.label_sets import either_or, label_sets
from saidwhy.detectors.reading.syntax.listed import last_listing

_EDGE = 6_000
"""A long turn is a document with its instructions at one end. This many characters are read from each."""
_FOLLOW_UPS = 8


@dataclass(frozen=True)
class Question:
    text: str
    """The last sentence of the user's that ends in a question mark, if any does."""
    offers: tuple[Offer, ...]
    """Each list of options or labels, the nearest to the reply first."""


@once
def question_of(case: Case) -> Question:
    users = [_ends(turn.content) for turn in case.conversation if turn.role == "user"][-_FOLLOW_UPS:]
    system = _ends("\n".join(turn.content for turn in case.conversation if turn.role == "system"))
    asked = [text[a:b] for text in users for a, b in sentences(text) if text[b - 1] in "?？"][-1:]
    listings = [found.options for text in (*reversed(users), system) if (found := last_listing(text))]
    sets = [offer for text in (*users[-1:], system, *users[:1]) for offer in label_sets(text)]
    offers = [*listings[:1], *map(either_or, asked), *sets, *listings[1:]]
    return Question("".join(asked), tuple(dict.fromkeys(filter(None, offers))))


def _ends(text: str) -> str:
    return text if len(text) <= 2 * _EDGE else f"{text[:_EDGE]}\n{text[-_EDGE:]}"
