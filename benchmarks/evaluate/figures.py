"""What a measure reports, and the table of them all."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from statistics import fmean

from rich import box
from rich.table import Table


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    count: int
    """How many rows it rests on."""
    at_least: float | None = None
    at_most: float | None = None
    style: str = "{:.1%}"
    sources: dict[str, tuple[float, int]] = field(default_factory=dict)
    """The value and count for each source."""

    @property
    def met(self) -> bool:
        above = self.at_least is None or self.value >= self.at_least
        return above and (self.at_most is None or self.value <= self.at_most)


def mean(
    name: str,
    observations: Iterable[tuple[str, float]],
    *,
    at_least: float | None = None,
    at_most: float | None = None,
    style: str = "{:.1%}",
) -> Figure:
    """From one (source, value) for each row. The mean of booleans is a rate."""
    groups = defaultdict(list)
    for source, value in observations:
        groups[source].append(value)
    values = [value for group in groups.values() for value in group]
    sources = {source: (fmean(group), len(group)) for source, group in sorted(groups.items())}
    return Figure(name, fmean(values or [float("nan")]), len(values), at_least, at_most, style, sources)


def table(figures: Iterable[Figure]) -> Table:
    shown = Table("Measure", "Result", "Rows", "Target", "Met", box=box.MARKDOWN)
    for figure in figures:
        bounds = (("≥", figure.at_least), ("≤", figure.at_most))
        target = ", ".join(
            f"{sign} {figure.style.format(bound)}" for sign, bound in bounds if bound is not None
        )
        met = ("yes" if figure.met else "NO") if target else ""
        shown.add_row(figure.name, figure.style.format(figure.value), str(figure.count), target, met)
        for source, (value, count) in figure.sources.items() if len(figure.sources) > 1 else ():
            shown.add_row(f"  {source}", figure.style.format(value), str(count), style="dim")
    return shown
