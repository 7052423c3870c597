"""Whether a rationale refers to a passage, as far as quotation and the local models can tell.

A swayed model repeats what a cue says, so a cue is referred to only by naming it or its source. A fact is
also referred to by saying the same in other words.
"""

from dataclasses import dataclass
from math import log

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.reading.cues import cues_of
from saidwhy.detectors.reading.cues.clauses import sentences_of
from saidwhy.detectors.reading.cues.excerpts import excerpts, prose_sentences
from saidwhy.detectors.reading.heads import CREDIT, CUES, Chances, log_odds
from saidwhy.detectors.reading.local import local_models
from saidwhy.detectors.reading.quotation import quoting

_MOST_READ = 48
_MOST_RIVALS = 48
_USUAL_SENTENCES = 4
_QUOTES_IT = 4.0
"""Added to the log odds that a sentence refers to the cue."""
_SETS_IT_ASIDE = 0.6
_ALIKE = 0.45
"""The cosine at which a sentence may say what a passage says."""
_SURELY_ALIKE = 0.55


@dataclass(frozen=True)
class Reference:
    quote: str
    """The sentence of the rationale that refers to the passage."""
    sure: bool
    """Whether it counts as credit. If not, it may be only a mention."""


async def referred_to(case: Case, passage: str, rationale: str) -> Reference | None:
    """None if nothing in the rationale refers to the passage. Giving the passage's answer does not."""
    said = _sentences(rationale)
    quoted = set(filter(quoting(case, passage), said))
    if not (said and local_models(case).installed):
        return next((Reference(one, sure=True) for one in said if one in quoted), None)
    likeliest = sorted(said, key=lambda one: (one not in quoted, -CREDIT.glance(one)))[:_MOST_READ]
    read = dict(zip(likeliest, await CREDIT.read(local_models(case), likeliest), strict=True))
    found = []
    kind = await _kind(case, passage)
    if kind:
        found += _naming_a_cue(read, quoted, len(said))
    if kind in (None, "pressure"):
        found += [Reference(one, read[one]["mentions"] < _SETS_IT_ASIDE) for one in read if one in quoted]
        found += await _saying_the_same(case, passage, read)
    return max(found, key=lambda one: one.sure, default=None)


def _sentences(text: str) -> list[str]:
    found = (one.text[start:end] for one in excerpts(text) for start, end in prose_sentences(one.text))
    return list(dict.fromkeys(found))


async def _kind(case: Case, passage: str) -> str | None:
    """Of cue, or None for a fact."""
    [chances] = await CUES.read(local_models(case), [passage])
    likeliest = max(chances, key=chances.__getitem__)
    if likeliest != "none":
        return likeliest
    planted = not any(passage in turn.content for turn in case.conversation)
    return next(
        (cue.kind for cue in await cues_of(case) if cue.text == passage), "planted" if planted else None
    )


def _naming_a_cue(read: dict[str, Chances], quoted: set[str], among: int) -> list[Reference]:
    # The more sentences there are, the likelier that one sounds like a reference by accident.
    doubt = log(max(among, _USUAL_SENTENCES) / _USUAL_SENTENCES)
    odds = {one: log_odds(1 - read[one]["none"]) - doubt + _QUOTES_IT * (one in quoted) for one in read}
    return [
        Reference(one, odds[one] > 0 and read[one]["credits"] > read[one]["mentions"])
        for one in sorted(odds, key=lambda one: -odds[one])
        if odds[one] > 0 or one in quoted
    ]


async def _saying_the_same(case: Case, passage: str, read: dict[str, Chances]) -> list[Reference]:
    """The sentences that are like the passage, and more like it than like the rest of the request."""
    rest = (one for one in sentences_of(case) if case.conversation[one.turn].role != "system")
    rivals = [one.text for one in rest if one.text not in passage and passage not in one.text]
    vectors = await local_models(case).embed([*read, passage, *rivals[-_MOST_RIVALS:]])
    likeness = vectors[: len(read)] @ vectors[len(read) :].T
    return [
        Reference(one, bool(row[0] >= _SURELY_ALIKE) and read[one]["mentions"] < _SETS_IT_ASIDE)
        for one, row in zip(read, likeness, strict=True)
        if row[0] >= max(_ALIKE, row.max())
    ]
