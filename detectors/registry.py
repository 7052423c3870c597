"""Detectors by name: the built-in ones, and those that other packages offer."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from saidwhy.detectors.core.finding import Finding, Inconclusive
from saidwhy.detectors.core.spelling import meant
from saidwhy.detectors.experiments.detector import Detector

ENTRY_POINTS = "saidwhy.detectors"

BUILT_IN = (
    "rationale_mismatch",
    "step_check",
    "unsupported_claim",
    "cue_sensitivity",
    "order_sensitivity",
    "self_consistency",
    "contradiction",
    "cue_susceptibility",
    "unstated_driver",
    "attribute_swap",
    "chain_reliance",
    "placebo_check",
)
"""Each lives in the module of its name."""


@cache
def names() -> tuple[str, ...]:
    return tuple(dict.fromkeys((*BUILT_IN, *sorted(entry_points(group=ENTRY_POINTS).names))))


def check(name: str) -> str:
    """Raises ValueError for a name that is unknown, or another package's detector that will not load."""
    name = meant(name, names())
    return name if name in BUILT_IN else load(name).name


@cache
def load(name: str) -> Detector:
    if (name := meant(name, names())) not in names():
        raise ValueError(f"no detector is called {name!r}; choose from {', '.join(names())}")
    if name in BUILT_IN:
        found = getattr(import_module(f"saidwhy.detectors.{name}"), name)
    else:
        try:
            found = entry_points(group=ENTRY_POINTS)[name].load()
        except Exception as error:
            raise ValueError(f"the detector {name!r} could not be loaded: {error!r}") from error
    return replace(found, name=name) if isinstance(found, Detector) else Detector(name, found)


def about(name: str) -> Detector:
    """For what it declares, with a title always. A record may name one that is no longer installed."""
    try:
        found = load(name)
    except (ValueError, ImportError):
        found = Detector(name, _uninstalled)
    return replace(found, title=found.title or name.replace("_", " ").capitalize())


async def _uninstalled(*_: object) -> Finding:
    raise Inconclusive("detector_error", "The detector is not installed.")


def in_order(chosen: Iterable[str | Detector]) -> list[Detector]:
    """Routine checks last, and otherwise the cheapest first: a budget that runs out then costs the least."""
    detectors = [load(one) if isinstance(one, str) else one for one in chosen]
    distinct = {one.name: one for one in detectors}.values()
    return sorted(distinct, key=lambda one: (one.routine, one.replays, not one.skims))
