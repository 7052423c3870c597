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
    "tls": "to a TLS upstream",
    "large": "of 200 KB",
    "event": "CPU µs a streamed event",
    "idle": "MiB, idle",
    "open": "MiB, 2,000 open streams",
    "launch": "Launch to first answer, s",
}

_RATIOS = (
    ("CPU a request, unsampled, over nginx's", "request", OURS, NGINX, 2),
    ("The same, over the bare relay's", "request", OURS, BARE, 0.35),
    ("The forwarder's CPU a request at 2%, over nginx's", "request", FORWARDER, NGINX, 2),
    ("The same, over the bare relay's", "request", FORWARDER, BARE, 0.35),
    ("CPU a request to a TLS upstream, over nginx's", "tls", OURS, NGINX, 2),
    ("CPU a request of 200 KB, over nginx's", "large", OURS, NGINX, 2),
    ("CPU a streamed event, unsampled, over nginx's", "event", OURS, NGINX, 1.2),
    ("The forwarder's MiB, 2,000 open streams", "open", FORWARDER, None, 70),
    ("The same, to a TLS upstream", "open tls", OURS, None, None),
    ("Launch to first answer, over LiteLLM's", "launch", SAMPLING, LITELLM, 0.2),
)
"""Each with its title, measure, server, yardstick and target."""
_MARKED = re.compile(r"(?<=<!-- figures -->\n).*?(?=<!-- end of figures -->)", re.DOTALL)


def report(figures: Figures, litellm: Path | None) -> str:
    costs = [
        [name, *(_middle(figures.get((measure, name))) for measure in _COLUMNS)]
        for name in (NGINX, BARE, OURS, FORWARDER, SAMPLING, LITELLM)
        if litellm or name != LITELLM
    ]
    targets = []
    for title, measure, name, yardstick, limit in _RATIOS:
        if yardstick == LITELLM and not litellm:
            continue
        values = figures[measure, name]
        if yardstick:  # Round by round, so that a busy spell weighs on both sides.
            values = [value / other for value, other in zip(values, figures[measure, yardstick], strict=True)]
        verdict = [f"at most {limit}", "yes" if median(values) <= limit else "**no**"] if limit else ["", ""]
        spread = f" ({_short(min(values))} to {_short(max(values))})" if len(values) > 1 else ""
        targets.append([title, _middle(values) + spread, *verdict])
    return "\n\n".join(
        [
            _table(["", *_COLUMNS.values()], costs),
            _table(["Measure", "Median (range)", "Target", "Met"], targets),
            _machine(litellm),
        ]
    )


def update(page: Path, tables: str) -> None:
    page.write_text(_MARKED.sub(lambda _: f"\n{tables}\n\n", page.read_text()))


def _short(value: float) -> str:
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def _middle(values: list[float] | None) -> str:
    return _short(median(values)) if values else ""


def _table(titles: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (titles, ["---"] * len(titles), *rows))


def _machine(litellm: Path | None) -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    libraries = [f"{name} {version(name)}" for name in ("uvloop", "httptools", "aiohttp")]
    if litellm:
        [theirs] = distributions(name="litellm", path=[*map(str, litellm.glob("lib/*/site-packages"))])
        libraries.append(f"LiteLLM {theirs.version}")
    return (
        f"{os.cpu_count()} cores of {processor[1] if processor else platform.machine()}, Linux, "
        f"Python {platform.python_version()}, {', '.join(libraries)}."
    )
