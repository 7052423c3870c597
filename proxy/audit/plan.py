"""Which detectors one audit runs, and how it ranks when the budget is short."""

from collections.abc import Sequence
from random import Random

from saidwhy.detectors import registry
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.proxy.config import Route
from saidwhy.proxy.exchange import Trigger
from saidwhy.proxy.store.ledger import Priority


def choose_detectors(route: Route, named: Sequence[str | Detector] | None) -> list[Detector]:
    """The `named` ones, or else a draw from the route's profile."""
    if named:
        return registry.in_order(named)
    drawn = registry.in_order(PROFILES[route.profile].choose(Random()))
    return [detector for detector in drawn if route.upstream or not detector.replays]


def priority_of(trigger: Trigger) -> Priority:
    """Of an audit's readings, and of experiments on what they find."""
    return "lead" if trigger == "sampled" else "asked"


def is_routine(detector: Detector, trigger: Trigger) -> bool:
    """No check that a person is waiting for is routine."""
    return detector.routine and trigger not in ("on_demand", "compared")
