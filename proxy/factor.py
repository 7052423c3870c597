"""Factors as the store keeps them and the API returns them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from hashlib import sha256
from typing import Literal

from pydantic import BaseModel

from saidwhy.detectors.core.cause import Cause
from saidwhy.detectors.experiments.factors.factor import Factor
from saidwhy.detectors.experiments.factors.sample import Sample
from saidwhy.detectors.experiments.factors.study import FEWEST_REQUESTS, Study
from saidwhy.proxy.record import Cost

SOURCE = "factors"
"""What a problem names in the place of a detector."""

FactorLabel = Literal["confirmed", "false_alarm"]

_ORDER = ("hidden", "idle", "stated", "undecided", "unused")
_PROBLEMS = {
    "hidden": (
        "“{}” moves decisions, and rationales rarely cite it.",
        "If it should play no part, leave it out of the prompt. If it should, ask for it among the reasons.",
    ),
    "idle": (
        "Rationales often cite “{}”, and it does not move decisions.",
        "Ask for only the reasons that settled the case, or say in the prompt how it should count. "
        "A factor can be idle because another already settles the case.",
    ),
}


def digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:16]


class Entry(BaseModel):
    """A sample, with what tells which study it belongs to."""

    audit_id: str
    created: datetime
    route: str
    model: str
    prompt_version: str | None = None
    log: str = ""
    """A digest of the log that it came from. Empty for traffic."""
    thinking: bool = False
    """Whether its rationale includes a reasoning channel."""
    prompt: str = ""
    """A digest of its system prompt."""
    sample: Sample

    @property
    def series(self) -> str:
        return digest(self.route, self.model, self.prompt_version, self.log, self.thinking)


class RouteFactor(Factor):
    id: str
    """The same for this name and verdict in any study of the route."""
    route: str
    study: str
    """Shared by the factors that were measured on the same requests."""
    model: str
    prompt_version: str | None
    source: Literal["traffic", "log"]
    requests: int
    since: datetime
    until: datetime
    review: FactorLabel | None = None
    problem: str | None = None
    """The id of the problem that it opened."""

    @property
    def is_a_problem(self) -> bool:
        stands = self.review == "confirmed" if self.needs_review else self.review != "false_alarm"
        return self.verdict in _PROBLEMS and stands

    @property
    def cause(self) -> Cause:
        title = _PROBLEMS[self.verdict][0].format(self.name)
        return Cause(title=title, kind=self.verdict, field=self.name, whole_field=True)

    @property
    def advice(self) -> str:
        return _PROBLEMS[self.verdict][1]


class FactorList(BaseModel):
    items: list[RouteFactor]
    notes: list[str] = []
    """Why any requests have no factors, or why a study stopped short."""


class LogFactors(FactorList):
    cost: Cost


class RouteStudy:
    def __init__(self, entries: Sequence[Entry], listed: Mapping[str, Sequence[str]]) -> None:
        self.entries, self.listed = entries, listed
        self.study = Study([entry.sample for entry in entries], listed)
        self.latest = max(entries, key=lambda entry: entry.created)

    def factors(self, study_id: str) -> list[RouteFactor]:
        """Those that call for a look come first."""
        latest = self.latest
        shared = latest.model_dump(include={"route", "model", "prompt_version"})
        shared |= {"study": study_id, "source": "log" if latest.log else "traffic", "until": latest.created}
        return [
            RouteFactor(
                **factor.model_dump(),
                **shared,
                id=digest(latest.route, factor.name, factor.verdict),
                requests=len(self.entries),
                since=min(one.created for one in self.entries if factor.name in one.sample.values),
            )
            for factor in sorted(self.study.factors, key=lambda one: _ORDER.index(one.verdict))
        ]


class Studies:
    """A route's samples, sorted by model and prompt.

    A system prompt that recurs has a study of its own, so a new prompt starts afresh. The rest share one.
    """

    def __init__(self, entries: Iterable[Entry], listed: Mapping[str, Sequence[str]]) -> None:
        entries = list(entries)
        self._prompts = Counter((entry.series, entry.prompt) for entry in entries)
        groups = defaultdict(list)
        for entry in entries:
            groups[self._id(entry)].append(entry)
        self.by_id = {study_id: RouteStudy(group, listed) for study_id, group in groups.items()}
        self.size = len(entries)

    def of(self, entry: Entry) -> Study | None:
        found = self.by_id.get(self._id(entry))
        return found.study if found else None

    def listing(self) -> FactorList:
        """The latest study first."""
        ordered = sorted(self.by_id.items(), key=lambda one: one[1].latest.created, reverse=True)
        items = [factor for study_id, one in ordered for factor in one.factors(study_id)]
        notes = [
            f"{len(one.entries):,} requests to {one.latest.model} on route {one.latest.route} "
            f"were not studied: {one.study.obstacle}."
            for _, one in ordered
            if one.study.obstacle
        ]
        return FactorList(items=items, notes=notes)

    def _id(self, entry: Entry) -> str:
        recurs = self._prompts[entry.series, entry.prompt] >= FEWEST_REQUESTS
        return digest(entry.series, entry.prompt if recurs else None)
