"""Scales for the charts, which templates draw as SVG in percentages, so that they fit any screen."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Scale:
    ticks: list[float]

    def y(self, value: float) -> float:
        """Percent from the top."""
        low, high = self.ticks[0], self.ticks[-1]
        return round(100 * (high - value) / (high - low), 2)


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
