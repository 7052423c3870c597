"""The figures as the Markdown of docs/performance.md."""

import os
import platform
import re
from importlib.metadata import distributions, version
from pathlib import Path
from statistics import median

Figures = dict[tuple[str, str], list[float]]
"""By measure and server, one value a round."""

NGINX = "nginx"
BARE = "Bare aiohttp relay"
OURS = "saidwhy, unsampled, all processes"
SAMPLING = "saidwhy at 2%, all processes"
FORWARDER = "saidwhy at 2%, forwarder"
LITELLM = "LiteLLM proxy"

_COLUMNS = {
    "request": "CPU µs a request",
    "event": "CPU µs a streamed event",
    "idle": "MiB, idle",
    "open": "MiB, 2,000 open streams",
    "launch": "Launch to first answer, s",
}

_TARGETS = (
    ("CPU a request, unsampled, over the bare relay's", "request", OURS, BARE, "at most", 1.25),
    ("LiteLLM's CPU a request over ours, unsampled", "request", LITELLM, OURS, "at least", 40),
    (
        "The forwarder's CPU a request at 2%, over the bare relay's",
        "request",
        FORWARDER,
        BARE,
        "at most",
        1.35,
    ),
    ("CPU a streamed event, unsampled, over nginx's", "event", OURS, NGINX, "at most", 2),
    ("The forwarder's MiB, idle", "idle", FORWARDER, None, "at most", 80),
    ("The forwarder's MiB, 2,000 open streams", "open", FORWARDER, None, "at most", 250),
    ("Launch to first answer, over LiteLLM's", "launch", SAMPLING, LITELLM, "at most", 0.2),
)


def report(figures: Figures, litellm: Path) -> str:
    costs = [
        [name, *(_middle(figures.get((measure, name))) for measure in _COLUMNS)]
        for name in (NGINX, BARE, OURS, FORWARDER, SAMPLING, LITELLM)
    ]
    targets = []
    for title, measure, name, yardstick, bound, limit in _TARGETS:
        values = figures[measure, name]
        if yardstick:  # Round by round, so that a busy spell weighs on both sides.
            values = [value / other for value, other in zip(values, figures[measure, yardstick], strict=True)]
        met = median(values) <= limit if bound == "at most" else median(values) >= limit
        spread = f" ({_short(min(values))} to {_short(max(values))})" if len(values) > 1 else ""
        targets.append([title, _middle(values) + spread, f"{bound} {limit}", "yes" if met else "**no**"])
    return "\n\n".join(
        [
            _table(["", *_COLUMNS.values()], costs),
            _table(["Measure", "Median (range)", "Target", "Met"], targets),
            _machine(litellm),
        ]
    )


def _short(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _middle(values: list[float] | None) -> str:
    return _short(median(values)) if values else ""


def _table(titles: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (titles, ["---"] * len(titles), *rows))


def _machine(litellm: Path) -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    theirs = next(iter(distributions(name="litellm", path=[*map(str, litellm.glob("lib/*/site-packages"))])))
    return (
        f"{os.cpu_count()} cores of {processor[1] if processor else platform.machine()}, Linux, "
        f"Python {platform.python_version()}, aiohttp {version('aiohttp')}, uvloop {version('uvloop')}, "
        f"LiteLLM {theirs.version}."
    )
