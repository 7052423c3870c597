"""Stopping rules. They see only whether each replay held, so they can be simulated without a model."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from random import Random

Draw = Callable[[int], Awaitable[bool]]
"""Makes the replay with this number and says whether it held."""


@dataclass(frozen=True)
class LeadRule:
    """The lead is how many more times the control arm has held than the probe arm."""

    leads: tuple[int, ...] = (5, 5, 5, 5, 5, 6, 7, 7, 8, 8, 8, 8, 9, 9, 9, 9)
    """The lead that is an effect, after each pair. It rises, as every pair gives chance another try."""
    bound: float = 0.0024
    """The chance of a false effect on the worst null, a coin flip in both arms."""

    def gives_up(self, pairs: int, lead: int) -> bool:
        """Whether an effect is out of reach, or too unlikely to pay for."""
        lags = lead < 0 or (pairs >= 3 and lead == 0) or (pairs >= 5 and lead < pairs / 4)
        return lags or all(lead + more < needed for more, needed in enumerate(self.leads[pairs:], 1))


@dataclass
class Tally:
    """Whether each replay held, in order. Stopped counts: never attach a p-value to them."""

    control: list[bool] = field(default_factory=list)
    probe: list[bool] = field(default_factory=list)
    effect: bool = False

    @property
    def score(self) -> float:
        """The gap between the arms, shrunk so that one lucky pair does not look like eight."""
        gap = sum(self.control) / len(self.control) - sum(self.probe) / len(self.probe)
        return max(0.0, gap) * (1.0 if self.effect else 0.5)


async def lead_test(control: Draw, probe: Draw, rule: LeadRule, random: Random) -> Tally:
    """Does the probe arm hold less often than the control arm?"""
    tally = Tally()
    for pair, needed in enumerate(rule.leads):
        probe_first = pair == 1 or random.random() < 0.5
        if not probe_first:
            tally.control.append(await control(pair))
        tally.probe.append(await probe(pair))
        if tally.probe == [True, True]:
            break  # A stable answer costs three replays.
        if probe_first:
            tally.control.append(await control(pair))
        lead = sum(tally.control) - sum(tally.probe)
        tally.effect = lead >= needed
        if tally.effect or rule.gives_up(pair + 1, lead):
            break
    return tally


_GAP, _ODDS, _STEPS = 0.4, 8, 60


def rules_out_a_gap(control: Sequence[bool], probe: Sequence[bool]) -> bool:
    """Whether one rate for both arms fits eight times better than any two rates that are 40 points apart.

    An effect that was not shown is not thereby gone. A steady model gets here in five pairs.
    """

    def fit(outcomes: Sequence[bool], rate: float) -> float:
        return rate ** sum(outcomes) * (1 - rate) ** (len(outcomes) - sum(outcomes))

    both, arms = [*control, *probe], sorted((control, probe), key=lambda arm: sum(arm) / len(arm))
    if sum(arms[1]) / len(arms[1]) - sum(arms[0]) / len(arms[0]) >= _GAP:
        return False
    lows = ((1 - _GAP) * step / _STEPS for step in range(_STEPS + 1))
    apart = max(fit(arms[0], low) * fit(arms[1], low + _GAP) for low in lows)
    return fit(both, sum(both) / len(both)) >= _ODDS * apart


UNSTABLE_AT = 4


async def agreement_test(agrees: Draw) -> tuple[int, int]:
    """Count agreements and disagreements until the first lead by 3 or total 5, or the second reach 4."""
    same = other = 0
    while same - other < 3 and same < 5 and other < UNSTABLE_AT:
        if await agrees(same + other):
            same += 1
        else:
            other += 1
    return same, other
