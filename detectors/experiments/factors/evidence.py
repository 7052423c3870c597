"""All that a study's samples say of one field, and what to try on it next."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from random import Random

from saidwhy.detectors.experiments.factors.factor import MATERIAL, RARELY, SLIGHT
from saidwhy.detectors.experiments.factors.intervals import interval, mean
from saidwhy.detectors.experiments.factors.leanings import Event, Leanings, leanings_of
from saidwhy.detectors.experiments.factors.sample import Pair, Sample
from saidwhy.detectors.experiments.factors.values import Values

FEWEST_RATIONALES = 20
_PAIRS_A_LEVEL = 15
"""Before "it moves nothing" is believed, each level has had its chance."""
_FEWEST_PAIRS, _MOST_PAIRS, _MOST_LOST = 40, 2_500, 20
_FEWEST_ALIKE = 5


@dataclass(frozen=True)
class Change:
    """A probe, with the way to count it. Both are fixed before its replays."""

    name: str
    value: str | None
    event: Event
    raises: bool
    """Whether it is expected to make the event likelier."""
    by_leaning: bool

    def pair(self, served: str, control: str, probe: str) -> Pair:
        along = (self.event.holds(probe) - self.event.holds(control)) * (1 if self.raises else -1)
        shift = along if self.by_leaning else _away(served, control, probe)
        return Pair(name=self.name, value=self.value, control=control, probe=probe, along=along, shift=shift)


@dataclass(frozen=True)
class Measure:
    value: float
    low: float
    high: float
    count: int

    @classmethod
    def of(cls, counts: Counter[int], least: int, risk: float) -> "Measure":
        return cls(mean(counts), *interval(counts, least, risk), counts.total())

    @property
    def most(self) -> float:
        """In either direction: below zero, a field moves decisions the other way than was foretold."""
        return max(self.high, -self.low)


class Evidence:
    def __init__(
        self, values: Values, samples: Sequence[Sample], events: Sequence[Event], risk: float, by_reader: bool
    ) -> None:
        """`risk` is that of one end of one interval."""
        self.name, self.values = values.name, values
        self._events, self._risk, self._by_reader = events, risk, by_reader
        self._samples = [sample for sample in samples if self.name in sample.values]
        # Blanks are tried until there are values to put in. What they showed was another question's answer.
        self._pairs = [
            (sample, pair)
            for sample in self._samples
            for pair in sample.pairs
            if pair.name == self.name and (pair.value is None) == values.is_blanked
        ]

    @cached_property
    def effect(self) -> Measure:
        return Measure.of(Counter(pair.shift for _, pair in self._pairs), -1, self._risk)

    @cached_property
    def moves(self) -> bool | None:
        effect = self.effect
        if effect.count < _FEWEST_PAIRS:
            return None
        if effect.low > SLIGHT:
            return True
        is_tried = effect.count >= _PAIRS_A_LEVEL * len(self.values.levels)
        return False if effect.most < MATERIAL and is_tried else None

    @cached_property
    def is_unreadable(self) -> bool:
        """Whether replays with it changed mostly give no decision."""
        lost = sum(sample.lost.count(self.name) for sample in self._samples)
        return lost > _MOST_LOST + len(self._pairs)

    @property
    def wants_pairs(self) -> bool:
        return self.moves is None and len(self._pairs) < _MOST_PAIRS and not self.is_unreadable

    @property
    def can_wait(self) -> bool:
        """Whether it is on its way to `unused`, the verdict that nobody is waiting for."""
        return self.cited.value < RARELY and self.effect.high < MATERIAL + SLIGHT

    @cached_property
    def leanings(self) -> Leanings:
        return leanings_of(self.values, self._samples, self._pairs, self._events)

    @cached_property
    def by_leaning(self) -> bool:
        """Otherwise its values push no one way, and yet a change takes requests off their own outcome."""
        lead = sum(_away(one.outcome, pair.control, pair.probe) - pair.along for one, pair in self._pairs)
        return lead <= 1 + sqrt(len(self._pairs)) / 2

    @cached_property
    def cited(self) -> Measure:
        """Where it could have mattered. A lender may rightly give its reasons only when it refuses."""
        everywhere, by_outcome = Counter[int](), defaultdict[bool | str, Counter[int]](Counter)
        leanings = self.leanings
        for sample in self._samples:
            if (cited := sample.read if self._by_reader else sample.named) is not None:
                everywhere[self.name in cited] += 1
                level = self.values.level(sample.values[self.name])
                if not (self.moves and self.by_leaning) or leanings.favours(level, sample.outcome):
                    kind = leanings.event.holds(sample.outcome) if leanings.event.or_more else sample.outcome
                    by_outcome[kind][self.name in cited] += 1
        mattered = sum(by_outcome.values(), Counter[int]())
        risk = self._risk / (2 + len(by_outcome))
        whole = Measure.of(mattered if mattered.total() >= 2 * FEWEST_RATIONALES else everywhere, 0, risk)
        parts = [Measure.of(one, 0, risk) for one in by_outcome.values() if one.total() >= _FEWEST_ALIKE]
        often = [part for part in parts if part.value >= RARELY and part.low > whole.low / 2]
        return max(often, key=lambda part: part.low) if often and whole.low < RARELY else whole

    def change(self, sample: Sample, random: Random) -> Change | None:
        """To the value that leans furthest from the request's own. None if others would show far more."""
        own, pull = self.values.level(sample.values[self.name]), self.leanings.drawn(random)
        stand_ins = self.values.stand_ins(sample.pool)
        others = [level for level, one in stand_ins.items() if level != own and level in pull]
        if not others:
            return None
        gaps = {level: pull[level] - pull.get(own, 0.0) for level in others}
        level = max(gaps, key=lambda one: abs(gaps[one]))
        if self.by_leaning and abs(gaps[level]) < max(abs(one - pull[level]) for one in pull.values()) / 2:
            return None
        return Change(self.name, stand_ins[level], self.leanings.event, gaps[level] > 0, self.by_leaning)


def _away(served: str, control: str, probe: str) -> int:
    return (control == served) - (probe == served)
