"""Where everything stands in the chart of effect against citation. `factor_parts.html` draws it."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from unicodedata import east_asian_width

from saidwhy.detectors.experiments.factors.factor import MATERIAL, RARELY, Factor

WIDTH, HEIGHT = 760, 420
LEFT, RIGHT, TOP, BOTTOM = 62, 748, 8, 374
_INSET_X, _INSET_Y = 16, 34
"""Room inside the frame, for the marks on its edges and the names of its corners."""
_LINE, _LETTER, _LONGEST = 17, 7, 26
_LEAST_REACH = 0.5

Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Mark:
    factor: Factor
    x: float
    y: float
    across: tuple[float, float]
    upright: tuple[float, float]
    label: str
    label_x: float
    label_y: float
    """The left end of its baseline."""
    leader: tuple[float, float] | None
    """Where a line from the mark meets a label that had to stand apart."""


class Chart:
    def __init__(self, factors: Sequence[Factor]) -> None:
        points = [
            (one, one.effect, one.cited)
            for one in factors
            if one.effect is not None and one.cited is not None
        ]
        # An undecided factor's interval may run off the edge, and must not squeeze the rest.
        ends = [effect if one.verdict == "undecided" else one.interval[1] for one, effect, _ in points]
        self._reach = ceil(10 * max([_LEAST_REACH, *ends])) / 10
        self.effects = [tenth / 10 for tenth in range(round(10 * self._reach) + 1)]
        self.shares = [0, 0.25, 0.5, 0.75, 1]
        self.material, self.rarely = self.x(MATERIAL), self.y(RARELY)
        self._taken: list[Box] = []
        for one, effect, cited in points:
            (left, right), (low, high) = self._spans(one)
            x, y = self.x(effect), self.y(cited)
            self._taken += [(x - 7, y - 7, x + 7, y + 7)]
            self._taken += [(left, y - 1, right, y + 1), (x - 1, high, x + 1, low)] * (
                one.verdict != "undecided"
            )
        self.marks = [self._mark(*point) for point in points]

    def x(self, effect: float) -> float:
        return round(LEFT + _INSET_X + (RIGHT - LEFT - 2 * _INSET_X) * min(1, effect / self._reach), 1)

    def y(self, cited: float) -> float:
        return round(BOTTOM - _INSET_Y - (BOTTOM - TOP - 2 * _INSET_Y) * cited, 1)

    def _spans(self, one: Factor) -> tuple[tuple[float, float], tuple[float, float]]:
        (least, most), (low, high) = one.interval, one.cited_interval
        return (self.x(least), self.x(most)), (self.y(low), self.y(high))

    def _mark(self, one: Factor, effect: float, cited: float) -> Mark:
        x, y = self.x(effect), self.y(cited)
        label = one.name if len(one.name) <= _LONGEST else f"{one.name[: _LONGEST - 1]}…"
        width = sum(2 * _LETTER if east_asian_width(letter) in "WF" else _LETTER for letter in label)
        left, top, _, bottom = box = self._room(x, y, width)
        self._taken.append(box)
        is_apart = min(abs(y - top), abs(y - bottom)) > _LINE or not left - 14 < x < left + width + 14
        leader = (left - 2 if left > x else left + width, top + _LINE / 2) if is_apart else None
        return Mark(one, x, y, *self._spans(one), label, left, bottom - 4, leader)

    def _room(self, x: float, y: float, width: float) -> Box:
        """The nearest place that is free and inside the frame."""
        lefts = [x + 9, x - 9 - width, *(x + gap for gap in (30, 60, 120, 200))]
        tops = [
            y + step * _LINE + (2 if step >= 0 else -2)
            for step in sorted(range(-14, 14), key=lambda n: abs(n + 0.6))
        ]
        boxes = [(left, top, left + width, top + _LINE) for top in tops for left in lefts]
        inside = [
            box
            for box in boxes
            if box[0] > LEFT and box[2] < RIGHT and TOP + 26 < box[1] < BOTTOM - 26 - _LINE
        ]
        inside.sort(key=lambda box: min(abs(box[0] - x), abs(box[2] - x) + 1) + abs(box[1] + _LINE / 2 - y))
        return min(inside, key=lambda box: sum(_overlap(box, other) for other in self._taken))


def _overlap(a: Box, b: Box) -> bool:
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]
