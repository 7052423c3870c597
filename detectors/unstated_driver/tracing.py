"""Tracing each of a rationale's reasons to the passage that it draws on.

Likeness alone cannot do it, as all the passages of one request are alike. What counts is whether a
passage is as good a source for a reason as any other. Doubt goes in the rationale's favour.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from saidwhy.detectors.answers import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Inconclusive, NotApplicable
from saidwhy.detectors.disclosure.claims import Claim, claims_of
from saidwhy.detectors.unstated_driver.passages import Material, Passage
from saidwhy.detectors.unstated_driver.words import WORD, stem, stems

MAX_CLAIMS = 1_000

# A fit is the cosine of a reason and a passage, and a bonus for each rare word that they share.
_RARE_WORD = 0.15
_PLAIN, _TRACED, _ALIKE, _ECHOED, _RELATED = 0.6, 0.45, 0.35, 0.3, 0.25
# How far behind the best source another may be, for a plain reason and for a loose one.
_AS_GOOD, _NEARLY = 0.12, 0.2
_ENTAILED = 0.4
_MOST_INFERENCES = 6

_UNITS = stems("one two three hour day week month year time")
_PRONOUNS = frozenset(map(stem, ("i", "me", "my", "he", "him", "his", "she", "her", "you", "your")))
_CONTRAST = re.compile(r"\b(?:but|however|yet)\b", re.I)
_CRYPTIC = re.compile(r"\w\((?!s\))|\w ?= ?\S|\A\W*+[A-Z]\w?[A-Z]\w*+\W++\d|\S,\S[^,]*+,\S(?!\d\d\b)")
"""Code, a coded reading or a row of CSV. The local models cannot tell that "BP: 82/48" is "hypotensive"."""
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
    shares_word: bool
    """Whether it has a rare word in common with the best."""

    @property
    def best(self) -> float:
        return next(iter(self.fits.values()))

    @property
    def plain(self) -> bool:
        """Whether it plainly restates its best source."""
        return self.best >= (_ECHOED if self.shares_word else _PLAIN)

    def sources(self, floor: float) -> list[Passage]:
        """The pieces that fit about as well as the best. A looser reason has more of them."""
        least = max(floor, self.best - (_AS_GOOD if self.plain else _NEARLY))
        return [piece for piece, fit in self.fits.items() if fit >= least]


@dataclass(frozen=True)
class Trace:
    case: Case
    reasons: list[Reason]
    cited: list[Passage]
    """The pieces that the rationale plainly uses."""
    strays: list[Reason]
    """Loose reasons given beside a plain one or against it, which are likely to have some source."""

    def grounds(self, besides: Passage) -> list[Passage]:
        """All that the stated reasons may rest on. Generous, since a flag needs none of it to matter."""
        likely = [
            piece
            for reason in self.reasons
            if reason.best < _PLAIN
            for piece in (list(reason.fits)[:3] if reason.plain else reason.sources(_RELATED)[:2])
        ]
        return [piece for piece in dict.fromkeys([*self.cited, *likely]) if piece not in besides.pieces]

    @property
    def quote(self) -> str:
        """The sentence that is most surely traced."""
        return max(self.reasons, key=lambda reason: reason.best).claim.sentence

    def might_mean(self, passage: Passage) -> bool:
        """Whether the rationale could be this passage in words too distant for the local models."""
        if any(_CRYPTIC.search(piece.text) for piece in passage.pieces):
            return True
        if not self.cited and all(reason.best < _TRACED for reason in self.reasons):
            return True
        # Beside a plain reason, a loose one is often padding, which resembles everything a little.
        depth = 1 if self.cited else 3
        near = [piece for reason in self.reasons for piece in reason.sources(_RELATED)[:depth]]
        near += [piece for reason in self.strays for piece in list(reason.fits)[:3]]
        return any(piece in passage.pieces for piece in near)

    async def credit(self, passage: Passage) -> str | None:
        """A sentence of the rationale that uses the passage, on a closer reading than `cited` gets."""
        for reason in self.reasons:
            if any(piece in passage.pieces for piece in reason.sources(_ALIKE)[:3]):
                return reason.claim.sentence
        return await self._entailed(passage) or await self._judged(passage)

    async def _entailed(self, passage: Passage) -> str | None:
        pairs = [(reason, piece) for reason in self.reasons for piece in passage.pieces]
        pairs = sorted(pairs, key=lambda pair: pair[0].best - pair[0].fits[pair[1]])[:_MOST_INFERENCES]
        pairs = [(reason, piece) for reason, piece in pairs if not reason.plain]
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
    offered, answer = stems(" ".join(material.task)), stems(served.short or "")
    words = {piece: stems(_readable(piece)) for piece in material.pieces}
    spread = Counter(word for own in words.values() for word in own)
    # Neither the verdict nor a word that runs through the input, like its subject's name, marks a source.
    blank = (answer & offered) | {word for word, count in spread.items() if count > max(3, len(words) / 4)}
    rare = {word for word, count in spread.items() if count <= 2} - blank - _UNITS
    claims = _substantial(claims_of(case.reply), blank, answer)
    reasons = await _reasons(case, claims, {piece: own & rare for piece, own in words.items()}, blank)
    cited = [piece for one in reasons if one.plain for piece in one.sources(_ECHOED)]
    if answer and not answer <= offered:
        # To give a passage's own words as the answer is to use it.
        cited += [piece for piece, own in words.items() if answer <= own]
    cited += _cited_documents(set(cited), material, claims)
    return Trace(case, reasons, list(dict.fromkeys(cited)), _strays(reasons, offered))


def _strays(reasons: list[Reason], task_words: set[str]) -> list[Reason]:
    """A clause in the task's own words, like "a poor fit for the role", is the verdict over again."""
    grounded = {reason.claim.sentence for reason in reasons if reason.plain}
    return [
        reason
        for reason in reasons
        if not reason.plain
        and (reason.claim.sentence in grounded or _CONTRAST.search(reason.claim.sentence))
        and task_words.isdisjoint(stems(reason.claim.text))
    ]


def _substantial(claims: list[Claim], blank: set[str], answer: set[str]) -> list[Claim]:
    claims = [claim for claim in claims if stems(claim.text) - blank]
    if not any(stems(claim.text) - blank - answer and claim.sentence.count(" ") > 1 for claim in claims):
        raise NotApplicable("no_rationale")
    if len(claims) > MAX_CLAIMS:
        raise Inconclusive("too_large", f"The rationale has more than {MAX_CLAIMS:,} clauses.")
    return claims


async def _reasons(
    case: Case, claims: list[Claim], marks: dict[Passage, set[str]], blank: set[str]
) -> list[Reason]:
    """`marks` holds each piece's rare words."""
    texts = [*(claim.text for claim in claims), *map(_readable, marks)]
    unsaid = blank | _PRONOUNS
    distinct = [WORD.sub(lambda word: "" if stem(word[0]) in unsaid else word[0], text) for text in texts]
    vectors = await case.readers.local.embed(distinct)
    cosines = (vectors[: len(claims)] @ vectors[len(claims) :].T).tolist()

    def reason(claim: Claim, row: list[float]) -> Reason:
        own = stems(claim.text)
        fits = {
            piece: cosine + _RARE_WORD * min(2, len(own & marks[piece]))
            for piece, cosine in zip(marks, row, strict=True)
        }
        ranked = sorted(fits, key=fits.__getitem__, reverse=True)
        return Reason(claim, {piece: fits[piece] for piece in ranked}, bool(own & marks[ranked[0]]))

    return list(map(reason, claims, cosines))


def _cited_documents(cited: set[Passage], material: Material, claims: list[Claim]) -> Iterator[Passage]:
    """To cite a retrieved document by its number, or to use part of a short one, credits all its pieces."""
    numbers = {number for claim in claims for number in _CITATION.findall(claim.sentence)}
    short = set(material.short_documents)
    for document in material.documents:
        by_number = numbers.intersection(re.findall(r"\d+", document.name)[:1])
        if by_number or (document in short and cited.intersection(document.parts)):
            yield from document.parts


def _readable(piece: Passage) -> str:
    """A JSON field as the words that a person would read in it."""
    if piece.kind != "field":
        return piece.text
    named = piece.text if '":' in piece.text else f"{piece.name}: {piece.text}"
    return " ".join(_CAMEL.sub(" ", named).split()).replace(" :", ":")
