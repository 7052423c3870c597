"""Totals for a period. They hold no text, and outlive the audits that they count."""

import time
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from typing import Any, get_args

from sqlalchemy import ColumnElement, Executable, Table, exists, func, select

from saidwhy.detectors.experiments.rates import Sums
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.record import Label
from saidwhy.proxy.store.counts import DAY, HOUR, periods
from saidwhy.proxy.store.database import Database
from saidwhy.proxy.store.rows import key_at
from saidwhy.proxy.store.schema import audit_counts, audits, finding_counts, findings, outcomes, pair_sums

_MOST_NAMES = 200

Group = tuple[Any, ...]


@dataclass(frozen=True)
class Window:
    """Whole hours since the epoch, up to but not including `end`."""

    start: int
    end: int
    route: str | None = None
    step: int = DAY
    """Totals by `hour` are for stretches of this many hours, each named by its first."""


def moment_of(hour: int) -> datetime:
    return datetime.fromtimestamp(hour * 3600, UTC)


class Stats:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_outcomes(self, counts: Mapping[tuple[str, Outcome], int]) -> None:
        hour = int(time.time() // 3600)
        rows = [
            period | {"outcome": outcome.value, "count": count}
            for (route, outcome), count in counts.items()
            for period in periods(route, hour)
        ]
        if rows:
            with self._database.write("outcomes") as connection:
                connection.execute(self._database.adding(outcomes), rows)

    def outcomes(self, window: Window) -> Counter[Outcome]:
        """What became of requests."""
        return Counter({Outcome(name): n for (name,), n in self.requests(window, "outcome").items()})

    def requests(self, window: Window, *by: str) -> Counter[Group]:
        """The same, by any of `hour`, `route` and `outcome`."""
        return +self._counts(outcomes, window, *by)  # A loss that was taken back leaves a zero.

    def audits(self, window: Window, *by: str) -> Counter[Group]:
        """Finished audits, by any of `hour`, `route`, `model`, `sampled`, `verdict` and `versions`."""
        return self._counts(audit_counts, window, *by)

    def findings(self, window: Window, *by: str) -> Counter[Group]:
        """Their findings, by any of `hour`, `route`, `detector`, `verdict` and `reason`."""
        return self._counts(finding_counts, window, *by)

    def pairs(self, window: Window, *by: str) -> dict[Group, Sums]:
        """First pairs, by any of `hour`, `route`, `model`, `detector`, `reasoning_kind` and `measure`."""
        sums: dict[Group, Sums] = defaultdict(Sums)
        for group, (units, *rest) in self._totals(pair_sums, window, by, [f.name for f in fields(Sums)]):
            sums[group] += Sums(int(units), *rest)
        return dict(sums)

    def labels(self, window: Window) -> Counter[Group]:
        """The latest label of each reviewed finding that is still stored, by detector and label."""
        latest = select(findings.c.detector, findings.c.label, func.count()).where(
            findings.c.label.in_(get_args(Label)),
            findings.c.key >= key_at(moment_of(window.start)),
            findings.c.key < key_at(moment_of(window.end)),
        )
        if window.route:
            latest = latest.where(
                exists().where(audits.c.key == findings.c.key, audits.c.route == window.route)
            )
        rows = self._read(latest.group_by(findings.c.label, findings.c.detector))
        return Counter({(detector, label): count for detector, label, count in rows})

    def names(self, column: str) -> list[str]:
        """The first values of `route` or `model` among stored audits, each found by one step in its index."""
        name = audits.c[column]
        found: list[str] = []
        with self._database.read() as connection:
            while len(found) < _MOST_NAMES:
                if not (one := connection.scalar(select(func.min(name)).where(name > (found or [""])[-1]))):
                    break
                found.append(one)
        return found

    def is_empty(self) -> bool:
        """Whether nothing was ever counted or stored."""
        return not any(self._read(select(table).limit(1)) for table in (outcomes, audit_counts, audits))

    def _counts(self, table: Table, window: Window, *by: str) -> Counter[Group]:
        counts: Counter[Group] = Counter()
        for group, (count,) in self._totals(table, window, by, ["count"]):
            counts[group] += int(count)
        return counts

    def _totals(
        self, table: Table, window: Window, by: tuple[str, ...], summed: list[str]
    ) -> list[tuple[Group, Group]]:
        groups: list[ColumnElement[Any]] = [table.c[name] for name in by]
        if "hour" in by:
            groups[by.index("hour")] = (table.c.hour - table.c.hour % window.step).label("stretch")
        totals = select(*groups, *(func.sum(table.c[name]) for name in summed)).group_by(*groups)
        if window.route:
            totals = totals.where(table.c.route == window.route)
        by_day = "hour" not in by or window.step % DAY == 0
        return [
            (tuple(row[: len(by)]), tuple(row[len(by) :]))
            for part in _parts(table, window, by_day)
            for row in self._read(totals.where(part))
        ]

    def _read(self, query: Executable) -> list[Any]:
        with self._database.read() as connection:
            return list(connection.execute(query))


def _parts(table: Table, window: Window, by_day: bool) -> list[ColumnElement[bool]]:
    """Rows that cover the window once: whole days where they may serve, and hours at the edges."""
    first_day, last_day = window.start + -window.start % DAY, window.end - window.end % DAY
    if by_day and first_day < last_day:
        parts = [(HOUR, window.start, first_day), (DAY, first_day, last_day), (HOUR, last_day, window.end)]
    else:
        parts = [(HOUR, window.start, window.end)]
    return [(table.c.span == span) & table.c.hour.between(start, end - 1) for span, start, end in parts]
