"""Which detectors one audit runs, and the caps that each spends under."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from saidwhy.detectors import registry
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.proxy.audit.account import LOW, Account
from saidwhy.proxy.audit.caps import share_cap, user_caps
from saidwhy.proxy.config import Route, Settings
from saidwhy.proxy.store.ledger import Cap


@dataclass(frozen=True)
class Plan:
    detectors: list[Detector]
    caps: list[Cap]
    """What a detector spends under, unless it is in `occasional`."""
    occasional: dict[str, list[Cap]] = field(default_factory=dict)

    def caps_of(self, detector: Detector) -> list[Cap]:
        return self.occasional.get(detector.name, self.caps)


async def make_plan(
    settings: Settings, route: Route, named: Sequence[str] | None, account: Account, *, paced: bool
) -> Plan:
    """The `named` detectors, or else a draw from the route's profile."""
    caps, profile = user_caps(settings, route, paced), PROFILES[route.profile]
    if named:
        return Plan(registry.cheapest_first(named), caps)
    drawn = registry.cheapest_first(profile.choose(Random()))
    if route.upstream is None:
        return Plan([detector for detector in drawn if not detector.replays], caps)
    if not paced or not profile.occasional:
        return Plan(drawn, caps)
    always, occasional = ([*caps, share_cap(settings, share)] for share in ("always", "occasional"))
    if await account.level(occasional) < LOW:
        drawn = [detector for detector in drawn if detector.name in profile.always]
    return Plan(drawn, always, dict.fromkeys(profile.occasional, occasional))
