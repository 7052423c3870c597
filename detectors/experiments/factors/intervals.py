"""Intervals that hold however often they are looked at (Waudby-Smith and Ramdas, arXiv 2010.09686).

To test that a mean is at most m, bet on each draw being above m. If it is at most m, the bets are no better
than fair, and by Ville's inequality the stake ever grows 1/risk-fold with a chance of at most `risk`.
An interval is every m that has not been refuted so. The bets are fixed, so only the counts matter.
"""

from collections.abc import Mapping
from math import exp, log, log1p

STAKES = (0.15, 0.3, 0.5, 0.7, 0.95)
"""Each of five bettors stakes this share of all that it has, on every draw."""
_HALVINGS = 16


def interval(counts: Mapping[int, int], least: int, risk: float) -> tuple[float, float]:
    """For the mean of draws from `least` to 1, given how often each came. Each end errs with this risk."""
    mirrored = {least + 1 - draw: count for draw, count in counts.items()}
    return _lower_end(counts, least, risk), least + 1 - _lower_end(mirrored, least, risk)


def mean(counts: Mapping[int, int]) -> float:
    return sum(draw * count for draw, count in counts.items()) / max(1, sum(counts.values()))


def _lower_end(counts: Mapping[int, int], least: int, risk: float) -> float:
    refuted, standing = float(least), max(mean(counts), least)
    for _ in range(_HALVINGS if standing > least else 0):
        middle = (refuted + standing) / 2
        if _log_wealth(counts, least, middle) >= -log(risk):
            refuted = middle
        else:
            standing = middle
    return refuted


def _log_wealth(counts: Mapping[int, int], least: int, null: float) -> float:
    each = [
        sum(count * log1p(stake * (draw - null) / (null - least)) for draw, count in counts.items())
        for stake in STAKES
    ]
    most = max(each)
    return most + log(sum(exp(one - most) for one in each) / len(each))
