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


def table(alone: Iterable[Figure], with_reader: Iterable[Figure]) -> Table:
    """Figures of one name share a row."""
    sides = [{figure.name: figure for figure in figures} for figures in (alone, with_reader)]
    heads = [head for name in ("No reader", "Reader") for head in (name, "Rows", "Target", "Met")]
    shown = Table("Measure", *heads, box=box.MARKDOWN)
    for name in sides[0] | sides[1]:
        both = [side.get(name) for side in sides]
        shown.add_row(name, *(cell for figure in both for cell in _cells(figure)))
        sources = sorted({source for figure in both if figure for source in figure.sources})
        for source in sources if len(sources) > 1 else ():
            shown.add_row(
                f"  {source}", *(cell for one in both for cell in _cells(_of(source, one))), style="dim"
            )
    return shown


def _of(source: str, figure: Figure | None) -> Figure | None:
    if not figure or source not in figure.sources:
        return None
    return Figure(source, *figure.sources[source], style=figure.style)


def _cells(figure: Figure | None) -> list[str]:
    if figure is None:
        return [""] * 4
    bounds = (("≥", figure.at_least), ("≤", figure.at_most))
    target = ", ".join(f"{sign} {figure.style.format(bound)}" for sign, bound in bounds if bound is not None)
    met = ("yes" if figure.met else "NO") if target else ""
    return [figure.style.format(figure.value), str(figure.count), target, met]
