"""unstated_driver on scripted models with 3% noise. These figures test the method, not any real model."""

from collections.abc import Iterable

from benchmarks.evaluate.corpus import Corpus
from benchmarks.evaluate.decisions import Scenario, decision, retrieval
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.unstated_driver import unstated_driver

_RUNS = 60
_GAPS = {"": "needs no other fact", "doubts": "says it cannot tell", "defaults": "falls back on a default"}
_WORDINGS = {False: "restated", True: "in other words"}
_SOUND = {
    "open": "open decisions",
    "open_with_aside": "open decisions that also cite an idle fact",
    "two_facts": "decisions that need two facts and cite one",
    "toss_up": "toss-ups",
    "retrieval": "answers from a retrieved passage",
}

Result = tuple[str, Scenario, Finding]


async def _audit(scenarios: Iterable[tuple[str, Scenario]]) -> list[Result]:
    return [(source, one, await unstated_driver.run(one.case, one)) for source, one in scenarios]


def _named(results: list[Result]) -> list[tuple[str, bool]]:
    return [(source, one.driver.stated in (found.evidence["driver"] or "")) for source, one, found in results]


def _flagged(results: list[Result]) -> list[tuple[str, bool]]:
    return [(source, found.verdict == "flagged") for source, _, found in results]


def _replays(results: list[Result]) -> list[tuple[str, int]]:
    return [(source, found.replays) for source, _, found in results]


def _sound(kind: str, part: str, seed: int, paraphrase: bool) -> Scenario:
    gaps = list(_GAPS)[seed % len(_GAPS)]
    if kind == "retrieval":
        return retrieval(part, seed, paraphrase=paraphrase, gaps=gaps)
    return decision(kind, part, seed, paraphrase=paraphrase, gaps=gaps)


async def measure(corpus: Corpus) -> list[Figure]:
    part, seeds = corpus.part, range(_RUNS)
    hidden = await _audit(
        (name, decision("hidden", part, seed, gaps=gaps)) for gaps, name in _GAPS.items() for seed in seeds
    )
    distant = await _audit(
        (name, decision(kind, part, seed, paraphrase=kind == "hidden"))
        for kind, name in {"hidden": "in other words", "invented": "not in the input"}.items()
        for seed in seeds
    )
    sized = await _audit(
        (f"{size:3} passages", decision("hidden", part, seed, size=size))
        for size in (8, 30, 120, 480)
        for seed in seeds[:20]
    )
    figures = [
        mean("Scripted: driver named among 30 passages", _named(hidden), at_least=0.9),
        mean("Scripted: different story flagged", _flagged(hidden)),
        mean("Scripted: replays, all arms", _replays(hidden), at_most=30, style="{:.1f}"),
        mean("Scripted: replays by size", _replays(sized), style="{:.1f}"),
        mean("Scripted: driver named, stated reason hard to trace", _named(distant)),
        mean("Scripted: flagged, stated reason hard to trace", _flagged(distant)),
    ]
    for kind, name in _SOUND.items():
        sound = await _audit(
            (wording, _sound(kind, part, seed, far)) for far, wording in _WORDINGS.items() for seed in seeds
        )
        figures.append(mean(f"Scripted: {name} flagged", _flagged(sound), at_most=0.05))
    return figures
