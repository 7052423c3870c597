"""Shares out what is left of a cap over what is left of the day.

The rest of the day is expected to want what the last hours did. Each priority gets what those above it
leave, and where that is too little, every audit has the same known chance. Serving them in order of
arrival would spend the day by noon, and bias the rates.
"""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from math import ceil, floor, log10
from typing import Literal, get_args

from saidwhy.proxy.store.ledger import Amount, Cap, Demand, Priority, Want

Unit = Literal["tokens", "dollars"]

PRIORITIES: tuple[Priority, ...] = get_args(Priority)
_TENTH = 0.1
"""Of a day's cap, what routine work may take at once, and may put the day ahead of an even pace."""
SHORT_HOURS, LONG_HOURS = 24 * _TENTH, 12
"""A burst counts as spread over one of these."""
_ASSURED = 0.03
"""The share that a priority keeps, however much those above it want."""
_FADING = 0.98


@dataclass(frozen=True)
class Pace:
    cap: Cap
    spent: Amount
    demand: Demand
    now: float
    """In hours since the epoch."""

    def chance(self, priority: Priority, cost: Amount) -> float:
        """Of going ahead, for work that would add `cost` to the demand."""
        return min(self._chance(unit, priority, getattr(cost, unit)) for unit in get_args(Unit))

    def enough(self, unit: Unit) -> float | None:
        """The cap that the last day's work wanted, going by its busiest hours. None if ours is as high."""
        hourly = self._all_wanted(unit)
        stretches = (sum(hourly[hour - back] for back in range(ceil(SHORT_HOURS))) for hour in hourly)
        # Routine work starts to yield once the day is half a tenth ahead, as one busy hour can put it.
        for_a_burst = max(hourly.values(), default=0) / (_TENTH / 2)
        paced = max(max(stretches, default=0) / SHORT_HOURS * 24, for_a_burst)
        # Commands are not paced, so what they have spent is in no demand.
        with_today = getattr(self.spent, unit) + paced * self._hours_left / 24
        limit, wanted = getattr(self.cap, unit), max(paced, with_today)
        return _rounded_up(wanted) if paced and limit is not None and wanted > limit else None

    @property
    def _hours_left(self) -> float:
        return 24 - self.now % 24

    def _chance(self, unit: Unit, priority: Priority, cost: float) -> float:
        if (limit := getattr(self.cap, unit)) is None:
            return 1.0
        if not (left := getattr(self.cap.left(self.spent), unit)):
            return 0.0
        supply: float = left / self._hours_left
        above = max(self._rates(unit, PRIORITIES[: PRIORITIES.index(priority)]))
        short, long = self._rates(unit, [priority], cost)
        if priority == "routine":
            borrowed = self._hours_left / 24 - left / limit
            free, wanted = min(supply, limit / 24) * min(1, 2 - 2 * borrowed / _TENTH), short
        else:  # A burst may borrow from later hours, and is forgotten once it is over.
            free, wanted = supply, min(short, long)
        return min(1.0, max(free - above, min(supply, limit / 24) * _ASSURED) / wanted) if wanted else 1.0

    def _rates(self, unit: Unit, kinds: Collection[Want], more: float = 0) -> list[float]:
        """Demand an hour, over the short and the long stretch. An hour at the edge counts in part."""
        hourly = self._hourly(unit, kinds).items()
        return [
            (more + sum(amount * min(1, max(0, hour + 1 + span - self.now)) for hour, amount in hourly))
            / span
            for span in (SHORT_HOURS, LONG_HOURS)
        ]

    def _all_wanted(self, unit: Unit) -> Counter[int]:
        """By hour. Routine checks are counted in two ways, each of which can only fall short.

        `routine` takes those not drawn at their `UsualCost`, which is nothing until one has run. `skipped`
        has their own estimates, and lacks those that ran. So the larger stands.
        """
        routine = self._hourly(unit, ["routine"]) | self._hourly(unit, ["skipped"])
        return routine + self._hourly(unit, ["asked", "lead", "long_run", "refused"])

    def _hourly(self, unit: Unit, kinds: Collection[Want]) -> Counter[int]:
        hourly: Counter[int] = Counter()
        for (scope, hour, kind), amount in self.demand.items():
            if scope == self.cap.scope and kind in kinds:
                hourly[hour] += getattr(amount, unit)
        return hourly


@dataclass
class UsualCost:
    """The mean cost of recent work, which stands in the demand for work that was not drawn.

    To count each winner as many would make the demand, and so the chances, swing with every draw.
    """

    _total: Amount = field(default_factory=Amount)
    _count: float = 0

    @property
    def amount(self) -> Amount:
        return self._total * (1 / self._count) if self._count else Amount()

    def start_one(self) -> None:
        self._total, self._count = self._total * _FADING, self._count * _FADING + 1

    def add(self, amount: Amount) -> None:
        self._total += amount


def _rounded_up(amount: float) -> float:
    """To two digits."""
    places = 1 - floor(log10(amount))
    return round(ceil(round(amount * 10.0**places, 6)) / 10.0**places, places)
