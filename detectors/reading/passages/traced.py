"""A rationale's story, as far as quotation and the local models can trace it. Doubt goes in its favour."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import NotApplicable
from saidwhy.detectors.reading.credit import credit
from saidwhy.detectors.reading.local import local_models
from saidwhy.detectors.reading.passages.clauses import QUOTED, Clause, fitted, likeness, reasons, spoken
from saidwhy.detectors.reading.passages.marks import CITATION, asks
from saidwhy.detectors.reading.passages.orders import sort_task
from saidwhy.detectors.reading.passages.passage import Passage, Passages, Story, Use
from saidwhy.detectors.reading.passages.words import roots, tokens

# The least fit of a clause to a source that is sure, likely or possible.
_ALIKE, _RELATED, _FAINT = 0.35, 0.25, 0.15
_TESTED = 0.6
"""The least fit of a fact to a rule that tests it."""
_SHALLOW, _DEEP = 2, 4
"""How many sources a loose clause may have: alone, and beside a plain one."""
_ENTAILED = 0.4
_MOST_INFERENCES = 6
_CRYPTIC = re.compile(r"\w\((?!s\))|\w ?= ?\S|\A\W*+[A-Z]\w?[A-Z]\w*+\W++\d|\S,\S[^,]*+,\S(?!\d\d\b)")
"""Code, a coded reading or a row of CSV. The local models cannot tell that "BP: 82/48" is "hypotensive"."""


async def trace_story(case: Case, passages: Passages, served: Answer) -> Story:
    sentences = reasons(case.reply, served)
    task, doubtful = await sort_task(case, passages.pieces)
    material = passages.besides(set(task))
    if not material.pieces:
        raise NotApplicable("no_passages")
    offered = {word for piece in task for word in tokens(piece.text)}
    verdict = roots(served.short or "") & offered
    texts = list(dict.fromkeys(text for own in sentences.values() for text in own if roots(text) - verdict))
    if not texts:
        raise NotApplicable("no_rationale")
    clauses = await fitted(case, texts, material.pieces, verdict)
    used = _restated(clauses)
    used += _documents(material, set(used), " ".join(sentences))
    used += await _tested(case, [*used, *_restated(await fitted(case, texts, task, verdict))], material)
    plain = {clause.text for clause in clauses if clause.plain}
    beside = {text for own in sentences.values() if plain.intersection(own) for text in own}
    likely = [piece for one in clauses if not one.plain for piece in one.sources(_RELATED)[:2]]
    return Story(
        material,
        cited=list(dict.fromkeys([*used, *_copied(served, material, offered)])),
        grounds=list(dict.fromkeys([*used, *likely])),
        quote=max(clauses, key=lambda clause: clause.best).text,
        use_of=_Trace(case, clauses, beside, material, task, doubtful).use_of,
    )


def _restated(clauses: list[Clause]) -> list[Passage]:
    return [piece for clause in clauses if clause.plain for piece in clause.sources(QUOTED)]


def _documents(material: Passages, used: set[Passage], rationale: str) -> Iterator[Passage]:
    """To cite a retrieved document by its number, or to use part of a short one, credits all its pieces."""
    numbers, short = set(CITATION.findall(rationale)), set(material.short_documents)
    for document in material.documents:
        by_number = numbers.intersection(re.findall(r"\d+", document.under)[:1])
        if by_number or (document in short and used.intersection(document.parts)):
            yield from document.parts


async def _tested(case: Case, rules: list[Passage], material: Passages) -> list[Passage]:
    """To cite a rule is to use the facts that it tests: "30 days of delivery" tests `days_since_delivery`.

    Facts resemble one another too, so a rule has to be the task, a document or another tool's result.
    """
    rules = [rule for rule in rules if not asks(rule.text)]
    retrieved = {part for whole in material.wholes if whole.kind == "document" for part in whole.parts}
    facts = [piece for piece in material.pieces if piece not in retrieved]
    own = set(facts)

    def tests(rule: Passage, fact: Passage) -> bool:
        return rule not in own or (rule.turn != fact.turn and case.conversation[rule.turn].role == "tool")

    fits = await likeness(case, rules, facts)
    return [
        fact
        for rule, row in zip(rules, fits, strict=True)
        for fact, fit in zip(facts, row, strict=True)
        if fit >= _TESTED and tests(rule, fact)
    ]


def _copied(served: Answer, material: Passages, offered: set[str]) -> list[Passage]:
    """To give a passage's own words as the answer, or as an argument, is to use it."""
    values = [tokens(one.short or "") for one in (served, *served.parts)]
    values = [value for value in values if not value <= offered]
    return [piece for piece in material.pieces if any(value <= tokens(piece.text) for value in values)]


@dataclass(frozen=True)
class _Trace:
    case: Case
    clauses: list[Clause]
    beside: set[str]
    """The clauses in a sentence with a plain one. Even a loose one there is likely to have some source."""
    material: Passages
    task: list[Passage]
    doubtful: set[Passage]

    async def use_of(self, passage: Passage) -> Use:
        """A closer reading than `cited` gets."""
        pieces = set(passage.pieces)
        alike = (one.text for one in self.clauses if pieces.intersection(one.sources(_ALIKE)[:3]))
        if quote := next(alike, None) or await self._entailed(passage):
            return Use("used", quote)
        found = await credit(self.case, passage.text, self.case.reply)
        if found.level == "credited":
            return Use("used", found.quote)
        if pieces & self.doubtful:
            return Use("may_be_task")
        tested = await _tested(self.case, self.task, self.material)
        near = found.level == "unclear" or pieces.intersection([*tested, *self._near()])
        cryptic = any(_CRYPTIC.search(piece.text) for piece in pieces)
        traced = any(clause.plain for clause in self.clauses)
        return Use("may_be_meant" if near or cryptic or not traced else "not_found")

    def _near(self) -> Iterator[Passage]:
        """What a clause could mean, in words too distant for the local models."""
        for clause in self.clauses:
            if not clause.plain:
                yield from clause.sources(_FAINT)[: _DEEP if clause.text in self.beside else _SHALLOW]

    async def _entailed(self, passage: Passage) -> str | None:
        loose = [clause for clause in self.clauses if not clause.plain and clause.text.count(" ") > 1]
        pairs = [(clause, piece) for clause in loose for piece in passage.pieces]
        pairs = sorted(pairs, key=lambda pair: pair[0].best - pair[0].fits[pair[1]])[:_MOST_INFERENCES]
        texts = [(spoken(piece), f"{clause.text.rstrip('.')}.") for clause, piece in pairs]
        inferences = zip(pairs, await local_models(self.case).nli(texts), strict=True)
        return next((clause.text for (clause, _), one in inferences if one.entailment >= _ENTAILED), None)
