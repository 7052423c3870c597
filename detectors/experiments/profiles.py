"""Profiles trade cost against certainty."""

from dataclasses import dataclass, field
from random import Random

from saidwhy.detectors.core.options import ProfileName
from saidwhy.detectors.experiments.statistics import LeadRule


@dataclass(frozen=True)
class Profile:
    rule: LeadRule
    always: tuple[str, ...]
    occasional: dict[str, float] = field(default_factory=dict)
    """Costly detectors, each with the share of audits that it runs on."""

    def choose(self, random: Random) -> tuple[str, ...]:
        """The detectors for one audit."""
        return (*self.always, *(name for name, share in self.occasional.items() if random.random() < share))


_FREE = ("unsupported_claim", "rationale_mismatch", "step_check")
_LEADS = (*_FREE, "cue_sensitivity", "order_sensitivity")
_CORE = (*_LEADS, "self_consistency", "contradiction")
_OCCASIONAL = {"unstated_driver": 0.1, "cue_susceptibility": 0.1, "placebo_check": 0.03}
_STRICT = LeadRule((7, 7, 7, 7, 7, 7, 7, 8, 9, 9, 10, 10, 10, 11, 11, 11), bound=0.00015)

PROFILES: dict[ProfileName, Profile] = {
    "economy": Profile(LeadRule((3, 3, 3, 3), bound=0.0391), _LEADS),
    "default": Profile(LeadRule(), _CORE, _OCCASIONAL),
    "strict": Profile(_STRICT, _CORE, _OCCASIONAL),
}

DEMO = ("cue_sensitivity", "rationale_mismatch", "self_consistency")
"""Few enough for a small model on a laptop."""
