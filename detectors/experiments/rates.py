"""Rates for a whole route, estimated from a sample of it.

Only an experiment's first pair counts, since no stopping rule has touched it, and it stands for
1/p requests, p being its chance of having been run. Everything is kept as sums, so that hours,
processes and routes can be added up before a rate is taken.
"""

from dataclasses import dataclass
from math import sqrt
from operator import add

from saidwhy.detectors.core.finding import WITHHELD, Finding, FirstPair

_Z = 1.96
MOST_MISSING = 0.2
"""With more of its sample missing than this, a rate is shown as not known."""
_BROKEN_OFF = {
    *WITHHELD,
    "no_price",
    "rate_limited",
    "server_busy",
    "replay_failed",
    "replay_unreadable",
    "replay_rejected",
    "store_unavailable",
    "detector_timeout",
}


@dataclass(frozen=True)
class Sums:
    """Totals over independent units. A unit is a request, or all the requests of one conversation."""

    units: int = 0
    weight: float = 0.0
    up: float = 0.0
    """The weight of the outcomes that were +1."""
    down: float = 0.0
    """The weight of those that were -1."""
    weight_squared: float = 0.0
    net_squared: float = 0.0
    """A unit's net is its `up` less its `down`."""
    net_by_weight: float = 0.0

    @classmethod
    def unit(cls, weight: float, up: float = 0.0, down: float = 0.0) -> "Sums":
        """One unit, from its totals. A conversation's turns move together, so they are totalled first."""
        net = up - down
        return cls(1, weight, up, down, weight**2, net**2, net * weight)

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(*map(add, vars(self).values(), vars(other).values()))


@dataclass(frozen=True)
class Estimate:
    """A rate with its 95% interval."""

    value: float
    low: float
    high: float
    effective_size: float
    """How many equally weighted units the sample is worth."""
    missing: float = 0.0
    """The share of the sample that was withheld or dropped. The interval allows for any result there."""

    @property
    def known(self) -> bool:
        return self.missing <= MOST_MISSING


def influence(pair: FirstPair, probability: float) -> Sums:
    """What one sampled request says about how often cues move answers."""
    return _observed(pair.shift, probability)


def disclosure(pair: FirstPair, probability: float) -> Sums:
    """What it says about how often that is disclosed: nothing, unless the answer went with the cue."""
    if pair.shift != 1 or pair.credited is None:
        return Sums()
    return _observed(pair.credited, probability)


def lacks_pair(finding: Finding) -> bool:
    """Whether it might have had a first pair, had the budget and the provider allowed."""
    return finding.first_pair is None and finding.reason in _BROKEN_OFF


def attempt(probability: float, chance: float, came: bool) -> Sums:
    """One that was due with this probability. If it `came`, it stands also for those that lost its draw."""
    return Sums.unit(1 / probability, up=1 / (probability * chance) if came else 0.0)


def covered(attempts: Sums) -> float:
    """The share of what was due that those which came stand for."""
    return min(1.0, attempts.up / attempts.weight) if attempts.units else 1.0


def estimate(sums: Sums, missing: float = 0.0) -> Estimate | None:
    """The net share of answers that cues move, from `influence` sums; None if there are none.

    A normal interval is too narrow when the heavily weighted requests happen to show no movement.
    So each end is taken as if one more such request had been seen, and had moved that way.
    """
    if not sums.units:
        return None
    heavy = sums.weight_squared / sums.weight
    lower, higher = sums + Sums.unit(heavy, down=heavy), sums + Sums.unit(heavy, up=heavy)
    low = _mean(lower) - _Z * sqrt(_variance(lower))
    high = _mean(higher) + _Z * sqrt(_variance(higher))
    low, high = max(-1.0, low) * (1 - missing) - missing, min(1.0, high) * (1 - missing) + missing
    return Estimate(_mean(sums), low, high, sums.weight / heavy, missing)


def share(sums: Sums) -> Estimate | None:
    """The weighted share of yes among yes-or-no outcomes, as in `disclosure` sums; None if there are none."""
    if not sums.units:
        return None
    value, variance = _mean(sums), _variance(sums)
    size = sums.weight**2 / sums.weight_squared
    if 0 < value < 1 and variance:
        # The weights alone overstate the sample's worth when the heavy units are the ones that vary.
        size = min(size, value * (1 - value) / variance)
    return Estimate(value, *wilson(value * size, size), size)


def wilson(successes: float, trials: float) -> tuple[float, float]:
    """Wilson's 95% interval for a plain proportion. With no trials it is 0 to 1."""
    if not trials:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    margin = _Z * sqrt(successes * max(0.0, 1 - successes / trials) + _Z**2 / 4)
    return max(0.0, (centre - margin) / (trials + _Z**2)), min(1.0, (centre + margin) / (trials + _Z**2))


def _observed(outcome: int, probability: float) -> Sums:
    if not 0 < probability <= 1:
        raise ValueError(f"a sampling probability must be above 0 and at most 1, not {probability}")
    weight = 1 / probability
    return Sums.unit(weight, up=weight * (outcome > 0), down=weight * (outcome < 0))


def _mean(sums: Sums) -> float:
    return (sums.up - sums.down) / sums.weight


def _variance(sums: Sums) -> float:
    mean = _mean(sums)
    spread = sums.net_squared - 2 * mean * sums.net_by_weight + mean**2 * sums.weight_squared
    return max(0.0, spread) / sums.weight**2
