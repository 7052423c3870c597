"""Which way each level of a field leans, from what was served and from earlier pairs.

Moves from A to B and from B to A cancel out unless each is first turned to face the same way. This only
chooses the next change and its direction. A wrong guess costs time, and cannot make an effect of nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import sqrt
from random import Random

from saidwhy.detectors.experiments.factors.sample import Pair, Sample
from saidwhy.detectors.experiments.factors.values import BLANK, Values

_MOST_OUTCOMES = 6
_NOISE = 0.2
"""The variance of one outcome."""
_PRIOR, _MOST_SERVED = 8, 40
"""In replies: the weight of "no leaning", and the most that served ones get, as fields may go together."""
_DOUBT = 0.7
_SWEEPS = 8


@dataclass(frozen=True)
class Event:
    """An outcome, or on a scale any outcome that is at least as high."""

    outcome: str
    or_more: bool = False

    def holds(self, outcome: str) -> bool:
        if self.or_more and (number := _number(outcome)) is not None:
            return number >= float(self.outcome)
        return outcome == self.outcome

    def __str__(self) -> str:
        return f"{self.outcome} or more" if self.or_more else self.outcome


def events_of(outcomes: Sequence[str]) -> list[Event]:
    """The usual outcomes. None if each request has an answer of its own, which leaves nothing to study."""
    scale = sorted((number, one) for one in outcomes if (number := _number(one)) is not None)
    if len(scale) > len(outcomes) / 2 and len(set(scale)) > 2:
        cuts = (scale[len(scale) * quarter // 4] for quarter in (2, 1, 3))
        return [Event(one, or_more=True) for _, one in dict.fromkeys(cuts)]
    usual = Counter(outcomes).most_common(_MOST_OUTCOMES)
    return [Event(one) for one, _ in usual] if sum(count for _, count in usual) > len(outcomes) / 2 else []


@dataclass(frozen=True)
class Leanings:
    event: Event
    pull: dict[str, float]
    """By level: what it adds to the chance of the event."""
    weight: dict[str, float]
    """In replies."""

    @property
    def strength(self) -> float:
        return sum(self.weight[level] * pull**2 for level, pull in self.pull.items())

    def drawn(self, random: Random) -> dict[str, float]:
        """Pulls that the evidence allows, so that a level which was seldom tried gets its turn."""
        spread = {level: _DOUBT * sqrt(_NOISE / weight) for level, weight in self.weight.items()}
        return {level: random.gauss(pull, spread[level]) for level, pull in sorted(self.pull.items())}

    def favours(self, level: str, outcome: str) -> bool:
        """Whether another value would have made this outcome less likely."""
        pull = self.pull.get(level, 0.0)
        low, high = min(self.pull.values()), max(self.pull.values())
        return (pull - low if self.event.holds(outcome) else high - pull) >= (high - low) / 3


def leanings_of(
    values: Values, samples: Sequence[Sample], pairs: Sequence[tuple[Sample, Pair]], events: Iterable[Event]
) -> Leanings:
    """For the event that the field seems to move most."""

    def own(sample: Sample) -> str:
        return values.level(sample.values[values.name])

    served = Counter((own(sample), sample.outcome) for sample in samples)
    changes = Counter(
        (own(sample), BLANK if pair.value is None else values.level(pair.value), pair.control, pair.probe)
        for sample, pair in pairs
    )
    fits = (_fit(event, values.levels, served, changes) for event in events)
    # Two outcomes that exclude each other fit equally well, and the rarer is the one to tell of.
    return max(reversed(list(fits)), key=lambda one: round(one.strength, 6))


def _fit(
    event: Event,
    levels: set[str],
    served: Counter[tuple[str, str]],
    changes: Counter[tuple[str, str, str, str]],
) -> Leanings:
    """Least squares, by sweeps: each level's pull is set to the weighted mean of all that speaks of it."""
    usual = sum(count for (_, outcome), count in served.items() if event.holds(outcome)) / served.total()
    seen, excess = Counter[str](), defaultdict[str, float](float)
    for (level, outcome), count in served.items():
        seen[level] += count
        excess[level] += count * (event.holds(outcome) - usual)
    links = defaultdict(list)
    for (old, new, control, probe), count in changes.items():
        move = event.holds(probe) - event.holds(control)
        links[new].append((old, move, count / 2))
        links[old].append((new, -move, count / 2))
    pull = dict.fromkeys(sorted({*levels, *seen, *links}), 0.0)
    trust = {level: min(1.0, _MOST_SERVED / max(1, seen[level])) for level in pull}
    weight = {one: _PRIOR + seen[one] * trust[one] + sum(link[2] for link in links[one]) for one in pull}
    for _ in range(_SWEEPS):
        for level in pull:
            linked = sum(count * (pull[other] + move) for other, move, count in links[level])
            pull[level] = (excess[level] * trust[level] + linked) / weight[level]
    return Leanings(event, pull, weight)


def _number(outcome: str) -> float | None:
    return float(outcome) if outcome.removeprefix("-").replace(".", "", 1).isdecimal() else None
