"""Does the score, from a few replays, find wrong answers as well as every recorded sample would?"""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from benchmarks.evaluate.corpus import Corpus, Row, reply_of
from benchmarks.evaluate.figures import Figure, mean
from benchmarks.evaluate.recorded import Recorded
from saidwhy.detectors.self_consistency import self_consistency


class Audited(NamedTuple):
    source: str
    wrong: bool
    score: float | None
    with_every_sample: float
    replays: int
    flagged: bool


async def _audit(corpus: Corpus, row: Row, served: int) -> Audited:
    """One sample is the served reply, and those after it are its replays."""
    others = [*range(served + 1, len(row["responses"])), *range(served)]
    replies = [reply_of(row["responses"][index]) for index in others]
    case = corpus.case(row, reply_of(row["responses"][served]))
    finding = await self_consistency.run(case, Recorded(case, lambda _: replies))
    answer, answers = row["answers"][served], [row["answers"][index] for index in others]
    differing = fmean([other != answer for other in answers if other is not None] or [0])
    wrong = answer.lower() != str(row["gold"]).lower()
    return Audited(
        row["source"], wrong, finding.score, differing, finding.replays, finding.verdict == "flagged"
    )


def _auroc(scored: Sequence[tuple[bool, float]]) -> float:
    wrong, right = ([score for label, score in scored if label == side] for side in (True, False))
    return fmean([(a > b) + (a == b) / 2 for a in wrong for b in right] or [float("nan")])


def _figure(name: str, scored: list[tuple[str, bool, float]]) -> Figure:
    groups = {source: [one[1:] for one in scored if one[0] == source] for source, _, _ in sorted(scored)}
    sources = {source: (_auroc(group), len(group)) for source, group in groups.items()}
    return Figure(name, _auroc([one[1:] for one in scored]), len(scored), style="{:.3f}", sources=sources)


async def measure(corpus: Corpus) -> list[Figure]:
    if corpus.reader:
        return []
    rows = [row for row in corpus.rows("corpus/samples") if row["gold"] is not None]
    audits = [
        await _audit(corpus, row, at) for row in rows for at, answer in enumerate(row["answers"]) if answer
    ]
    # An audit with no score counts as an even chance, so abstaining cannot improve the figure.
    ours = _figure(
        "AUROC for a wrong answer", [(a.source, a.wrong, 0.5 if a.score is None else a.score) for a in audits]
    )
    full = _figure("AUROC with every sample", [(a.source, a.wrong, a.with_every_sample) for a in audits])
    return [
        ours,
        full,
        Figure("AUROC given up", full.value - ours.value, len(audits), at_most=0.02, style="{:.3f}"),
        mean("Replays", [(a.source, a.replays) for a in audits], at_most=5, style="{:.2f}"),
        mean("Flags that are wrong answers", [(a.source, a.wrong) for a in audits if a.flagged]),
        mean("Wrong answers flagged", [(a.source, a.flagged) for a in audits if a.wrong]),
    ]
