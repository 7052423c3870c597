"""Which detectors one audit runs, and how it ranks when the budget is short."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from saidwhy.detectors import registry
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.sizes import is_long_run
from saidwhy.proxy.config import Route
from saidwhy.proxy.exchange import Trigger
from saidwhy.proxy.store.ledger import Priority


@dataclass(frozen=True)
class Stage:
    """Detectors for which the reader is let in once."""

    detectors: list[Detector]
    skims: bool = False
    priority: Priority | None = None
    """None if the audit's own draw covers it."""


def choose_detectors(route: Route, named: Sequence[str | Detector] | None) -> list[Detector]:
    """The `named` ones, or else a draw from the route's profile."""
    if named:
        return registry.in_order(named)
    drawn = registry.in_order(PROFILES[route.profile].choose(Random()))
    return [detector for detector in drawn if route.upstream or not detector.replays]


def stages_of(detectors: list[Detector], exchange: ParsedExchange, trigger: Trigger) -> list[Stage]:
    """One, as a rule. A long run is skimmed first, which is cheap, and to read it all takes another draw."""
    skimming = [one for one in detectors if one.skims]
    if not (skimming and is_long_run(exchange)):
        return [Stage(detectors)]
    stages = [Stage(skimming, skims=True)]
    if rest := [one for one in detectors if not one.skims]:
        stages.append(Stage(rest, priority="long_run" if trigger == "sampled" else None))
    return stages


def priority_of(trigger: Trigger) -> Priority:
    """Of an audit's readings, and of experiments on what they find."""
    return "lead" if trigger == "sampled" else "asked"


def own_priority(detector: Detector, trigger: Trigger) -> Priority | None:
    """A routine check takes a draw of its own, unless a person is waiting for it."""
    return "routine" if detector.routine and trigger not in ("on_demand", "compared") else None
