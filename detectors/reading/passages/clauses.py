"""Each clause of a rationale, with how well each piece of the request would explain it."""

import re
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive, NotApplicable
from saidwhy.detectors.reading.local import local_models
from saidwhy.detectors.reading.passages.passage import Passage
from saidwhy.detectors.reading.passages.words import WORD, length, readable, root, roots, said, tokens
from saidwhy.detectors.reading.rationale import rationale_of
from saidwhy.detectors.reading.syntax.passage import MASK

MAX_CLAUSES = 1_000

_SHARED_WORD = 0.15
# The least fit of a plain clause: with no rare word in common, with a short one, and with more than that.
_PLAIN, _ECHOED, QUOTED = 0.7, 0.55, 0.28
_LONG_WORD = 7
# How far behind the best source another may be, for a plain clause and for a loose one.
_AS_GOOD, _NEARLY = 0.12, 0.2

_BLANK = "[]"
"""Unlike the mask, it leaves JSON valid."""
_PAUSE = re.compile(r",(?!\d)|[;，；、()—]|\s[-–]\s|\[\]")


@dataclass(frozen=True)
class Clause:
    text: str
    fits: dict[Passage, float]
    """The best first."""
    shared: set[str]
    """The rare words that it has in common with the best."""

    @property
    def best(self) -> float:
        return next(iter(self.fits.values()))

    @property
    def plain(self) -> bool:
        """Whether it plainly restates its best source."""
        words = [word for word in WORD.findall(readable(self.text)) if root(word) in self.shared]
        quotes = len(self.shared) > 1 or any(word[0].isdigit() or len(word) >= _LONG_WORD for word in words)
        return self.best >= (QUOTED if quotes else _ECHOED if self.shared else _PLAIN)

    def sources(self, floor: float) -> list[Passage]:
        """All the passages of a request are alike, so what counts is to fit about as well as the best."""
        least = max(floor, self.best - (_AS_GOOD if self.plain else _NEARLY))
        return [piece for piece, fit in self.fits.items() if fit >= least]


def reasons(reply: Reply, answer: Answer) -> dict[str, list[str]]:
    """Each sentence of the rationale, cut small enough that each clause has one source."""
    sentences = said(rationale_of(reply, answer).replace(MASK, _BLANK))
    if not any(map(_explains, sentences)):
        raise NotApplicable("no_rationale")
    clauses = {
        one: [text.strip() for text in _PAUSE.split(one)]
        for one in sentences
        if _explains(one) or _BLANK not in one
    }
    if sum(map(len, clauses.values())) > MAX_CLAUSES:
        raise Inconclusive("too_large", f"The rationale has more than {MAX_CLAUSES:,} clauses.")
    return clauses


def _explains(sentence: str) -> bool:
    """Whether it is more than a code, or than a lead-in to the answer."""
    least = 5 if _BLANK in sentence else 3
    return length(sentence) >= least


async def fitted(
    case: Case, texts: list[str], pieces: list[Passage], verdict: Set[str] = frozenset()
) -> list[Clause]:
    """Neither the `verdict`'s words nor one that runs through the input, like a name, marks a source."""
    if not pieces:
        return []
    sources = [spoken(piece) for piece in pieces]
    spread = Counter(word for source in sources for word in tokens(source))
    blank = {*verdict, *(word for word, count in spread.items() if count > max(3, len(pieces) / 4))}
    rare = [{word for word in roots(source) - blank if spread[word] <= 2} for source in sources]

    def distinct(word: re.Match[str]) -> str:
        return "" if root(word[0]) in blank else word[0]

    def clause(text: str, row: list[float]) -> Clause:
        order = sorted(range(len(pieces)), key=row.__getitem__, reverse=True)
        return Clause(text, {pieces[at]: row[at] for at in order}, roots(text) & rare[order[0]])

    first, second = ([WORD.sub(distinct, readable(one)) for one in side] for side in (texts, sources))
    return list(map(clause, texts, await _fits(case, first, second, rare)))


async def likeness(case: Case, first: list[Passage], second: list[Passage]) -> list[list[float]]:
    """The fit of each of the first to each of the second, with every word counted."""
    texts, sources = list(map(spoken, first)), list(map(spoken, second))
    return await _fits(case, texts, sources, list(map(roots, sources)))


async def _fits(case: Case, texts: list[str], sources: list[str], marks: list[set[str]]) -> list[list[float]]:
    """The cosine of a text and a source, and a bonus for each of the source's marks that the text holds."""
    if not (texts and sources):
        return [[] for _ in texts]
    vectors = await local_models(case).embed(texts + sources)
    cosines = vectors[: len(texts)] @ vectors[len(texts) :].T
    return [
        [cosine + _SHARED_WORD * min(2, len(own & words)) for cosine, words in zip(row, marks, strict=True)]
        for own, row in zip(map(roots, texts), cosines.tolist(), strict=True)
    ]


def spoken(piece: Passage) -> str:
    """An item of a JSON array goes by the array's key."""
    is_item = piece.kind == "field" and '":' not in piece.text
    return readable(f"{piece.under}: {piece.text}" if is_item else piece.text)
