"""Scales for the charts, which templates draw as SVG in percentages, so that they fit any screen."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from typing import NamedTuple

from saidwhy.detectors.experiments.rates import Estimate
from saidwhy.proxy.problem import Day
from saidwhy.proxy.review.figures import Point


@dataclass(frozen=True)
class Scale:
    ticks: list[float]

    def y(self, value: float) -> float:
        """Percent from the top."""
        low, high = self.ticks[0], self.ticks[-1]
        return round(100 * (high - value) / (high - low), 2)


class Stretch(NamedTuple):
    since: datetime
    until: datetime


def scale(values: Iterable[float], least_step: float) -> Scale:
    """A few round ticks that take in zero and every value."""
    reach = [0, least_step, *values]
    low, high = min(reach), max(reach)
    rough = max((high - low) / 4, least_step)
    power = 10 ** math.floor(math.log10(rough))
    # A step of 2.5 would give fractions of an audit.
    factors = (1, 2, 2.5, 5, 10) if power != 1 else (1, 2, 5, 10)
    step = next(factor * power for factor in factors if factor * power >= rough)
    return Scale([n * step for n in range(math.floor(low / step), math.ceil(high / step) + 1)])


def dates(timeline: Sequence[Point | Stretch]) -> dict[datetime, str]:
    """Labels for up to seven points, few enough for a phone: midnights, if there are several."""
    starts = [point.since for point in timeline]
    midnights = [start for start in starts if start.hour == 0]
    if len(midnights) < 3:
        form = "%H:%M"
    else:
        starts, form = midnights, "%d %b" if starts[-1] - starts[0] < timedelta(days=366) else "%b %Y"
    every = math.ceil(len(starts) / 7)
    return {start: start.strftime(form) for start in starts[every // 2 :: every]}


def influence(timeline: Sequence[Point], detector: str) -> list[Estimate | None]:
    rates = (point.influence.get(detector) for point in timeline)
    return [rate if rate and rate.known else None for rate in rates]


def stretches(days: Iterable[Day]) -> list[Stretch]:
    starts = (datetime.combine(one.day, time(), UTC) for one in days)
    return [Stretch(start, start + timedelta(days=1)) for start in starts]
