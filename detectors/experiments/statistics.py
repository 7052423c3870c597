"""Stopping rules. They see only whether each replay held, so they can be simulated without a model."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from random import Random

Draw = Callable[[int], Awaitable[bool]]
"""Makes the replay with this number and says whether it held."""


@dataclass(frozen=True)
class LeadRule:
    """An effect is found when the control arm has held `lead` more times than the probe arm."""

    lead: int = 4
    pairs: int = 8
    retest: bool = True
    bound: float = 0.0018
    """The chance of a false effect on the worst null, a coin flip in both arms."""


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
    """Does the probe arm hold less often than the control arm? A retest must find it afresh."""
    tally = Tally()
    tally.effect = await _run(control, probe, rule, random, tally)
    if tally.effect and rule.retest:
        tally.effect = await _run(control, probe, rule, random, tally)
    return tally


async def _run(control: Draw, probe: Draw, rule: LeadRule, random: Random, tally: Tally) -> bool:
    lead = 0
    for done in range(1, rule.pairs + 1):
        pair = len(tally.probe)
        probe_first = done == 2 or random.random() < 0.5
        if not probe_first:
            tally.control.append(await control(pair))
        tally.probe.append(await probe(pair))
        if done == 2 and all(tally.probe[-2:]):
            return False  # A stable answer costs three replays.
        if probe_first:
            tally.control.append(await control(pair))
        lead += tally.control[-1] - tally.probe[-1]
        if lead >= rule.lead:
            return True
        if lead < 0 or (lead == 0 and done >= 3) or lead + rule.pairs - done < rule.lead:
            break
    return False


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
