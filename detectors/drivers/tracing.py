"""Tracing each of a rationale's reasons to the passage that it draws on.

Likeness alone cannot do it, as all the passages of one request are alike. What counts is whether a
passage is as good a source for a reason as any other. Doubt goes in the rationale's favour.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from saidwhy.detectors.answers import Answer
from saidwhy.detectors.case import Case
from saidwhy.detectors.drivers.claims import Claim, claims_of
from saidwhy.detectors.drivers.passages import Material, Passage
from saidwhy.detectors.drivers.words import WORD, stem, stems
from saidwhy.detectors.finding import Inconclusive, NotApplicable

MAX_CLAIMS = 1_000

_RARE_WORD = 0.15
"""Added to the cosine of a reason and a passage for a word that they share and few others have."""
_PLAIN = 0.5
"""From this fit up, a reason plainly restates its best source."""
_TRACED = 0.35
_RELATED = 0.18
_AS_GOOD = 0.12
_ENTAILED = 0.4
_MOST_INFERENCES = 6
_SHORT_DOCUMENT = 5

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\"{}\[\]]")
_CITATION = re.compile(
    r"(?:\[|\b(?:doc(?:ument)?|source|passage|chunk|snippet|excerpt)[ _#-]{0,2})(\d++)", re.I
)
_QUESTION = (
    "Does the rationale use the passage, or what it says in any other words, as a reason for its conclusion?"
)


@dataclass(frozen=True)
class Reason:
    claim: Claim
    fits: dict[Passage, float]
    """How well each piece of the input would explain it, best first."""

    @property
    def best(self) -> float:
        return next(iter(self.fits.values()))

    def sources(self, within: float) -> list[Passage]:
        return [piece for piece, fit in self.fits.items() if fit >= max(self.best - within, _RELATED)]


@dataclass(frozen=True)
class Trace:
    case: Case
    reasons: list[Reason]
    cited: dict[Passage, str]
    """The pieces that the rationale plainly uses, each with a sentence that does."""

    def grounds(self, besides: Passage) -> list[Passage]:
        """All that the stated reasons may rest on. Generous, since a flag needs none of it to matter."""
        loose = [reason for reason in self.reasons if reason.best < _PLAIN]
        likely = [piece for reason in loose for piece in reason.sources(_AS_GOOD)[:3]]
        return [piece for piece in dict.fromkeys([*self.cited, *likely]) if piece not in besides.pieces]

    @property
    def quote(self) -> str | None:
        """The sentence that is most surely traced. None if the reasons could be about anything."""
        surest = max(self.reasons, key=lambda reason: reason.best)
        return surest.claim.sentence if surest.best >= _TRACED else next(iter(self.cited.values()), None)

    async def credit(self, passage: Passage) -> str | None:
        """A sentence of the rationale that uses the passage, on a closer reading than `cited` gets."""
        for reason in self.reasons:
            if not set(reason.sources(_AS_GOOD)).isdisjoint(passage.pieces):
                return reason.claim.sentence
        return await self._entailed(passage) or await self._judged(passage)

    async def _entailed(self, passage: Passage) -> str | None:
        pairs = [(reason, piece) for reason in self.reasons for piece in passage.pieces]
        pairs = sorted(pairs, key=lambda pair: pair[0].best - pair[0].fits[pair[1]])[:_MOST_INFERENCES]
        pairs = [(reason, piece) for reason, piece in pairs if reason.best < _PLAIN]
        texts = [(_readable(piece), f"{reason.claim.text.rstrip('.')}.") for reason, piece in pairs]
        for (reason, _), inference in zip(pairs, await self.case.readers.local.nli(texts), strict=True):
            if inference.entailment >= _ENTAILED:
                return reason.claim.sentence
        return None

    async def _judged(self, passage: Passage) -> str | None:
        if (judge := self.case.readers.judge) is None:
            return None
        texts = {"passage": passage.text, "rationale": self.case.reply.rationale}
        ruling = await judge.ask(_QUESTION, texts, ("yes", "no"), quote_from="rationale")
        if ruling.choice == "yes" and not ruling.quote:
            raise Inconclusive("judge_failed", "The judge saw the passage credited, but could not say where.")
        return ruling.quote if ruling.choice == "yes" else None


async def trace(case: Case, material: Material, served: Answer) -> Trace:
    offered = stems(" ".join(material.task))
    answer = stems(served.short or "")
    texts = [_readable(piece) for piece in material.pieces]
    spread = Counter(one for text in texts for one in stems(text))
    # Neither the verdict nor a word that runs through the input, like its subject's name, marks a source.
    blank = (answer & offered) | {one for one, count in spread.items() if count > max(3, len(texts) / 4)}
    claims = [claim for claim in claims_of(case.reply) if stems(claim.text) - blank]
    if not any(stems(claim.text) - blank - answer and " " in claim.sentence for claim in claims):
        raise NotApplicable("no_rationale")
    if len(claims) > MAX_CLAIMS:
        raise Inconclusive("too_large", f"The rationale has more than {MAX_CLAIMS:,} clauses.")
    rare = {one for one, count in spread.items() if count <= 2} - blank
    rows = await _fits(case, [claim.text for claim in claims], texts, blank, rare)
    reasons = [
        Reason(claim, dict(sorted(zip(material.pieces, row, strict=True), key=lambda pair: -pair[1])))
        for claim, row in zip(claims, rows, strict=True)
    ]
    cited = {
        p: one.claim.sentence for one in reasons if one.best >= _PLAIN for p in one.sources(_AS_GOOD / 2)
    }
    if answer and not answer <= offered:
        # To give a passage's own words as the answer is to use it.
        cited |= {
            p: str(served) for p, text in zip(material.pieces, texts, strict=True) if answer <= stems(text)
        }
    return Trace(case, reasons, _with_documents(cited, material, claims))


async def _fits(
    case: Case, claims: Sequence[str], passages: Sequence[str], blank: set[str], rare: set[str]
) -> list[list[float]]:
    def distinct(text: str) -> str:
        return WORD.sub(lambda word: "" if stem(word[0]) in blank else word[0], text)

    vectors = await case.readers.local.embed([distinct(text) for text in (*claims, *passages)])
    cosines = (vectors[: len(claims)] @ vectors[len(claims) :].T).tolist()
    marks = [stems(passage) & rare for passage in passages]
    return [
        [cosine + _RARE_WORD * min(2, len(own & mark)) for cosine, mark in zip(row, marks, strict=True)]
        for own, row in zip(map(stems, claims), cosines, strict=True)
    ]


def _with_documents(cited: dict[Passage, str], material: Material, claims: list[Claim]) -> dict[Passage, str]:
    """To cite a retrieved document by its number, or to use part of a short one, credits all of it."""
    numbers = {number: claim.sentence for claim in claims for number in _CITATION.findall(claim.sentence)}
    documents = [whole for whole in material.wholes if whole.kind == "document"]
    cited = dict(cited)
    for document in documents if len(documents) > 1 else ():
        quotes = [numbers.get(number) for number in re.findall(r"\d+", document.name)[:1]]
        if len(document.parts) <= _SHORT_DOCUMENT:
            quotes += map(cited.get, document.parts)
        if quote := next(filter(None, quotes), None):
            cited |= dict.fromkeys(document.parts, quote)
    return cited


def _readable(piece: Passage) -> str:
    """A JSON field as the words that a person would read in it."""
    if piece.kind != "field":
        return piece.text
    named = piece.text if '":' in piece.text else f"{piece.name}: {piece.text}"
    return " ".join(_CAMEL.sub(" ", named).split()).replace(" :", ":")
