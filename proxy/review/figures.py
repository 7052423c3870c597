"""The shapes of the figures that the overview, the API and the report give."""

from datetime import date, datetime

from pydantic import BaseModel, ConfigDict

from saidwhy.detectors.experiments.rates import Estimate
from saidwhy.proxy.record import Cost, Versions


class Figures(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Verdicts(Figures):
    flagged: int = 0
    not_flagged: int = 0
    inconclusive: int = 0
    not_applicable: int = 0

    @property
    def judged(self) -> int:
        return self.flagged + self.not_flagged

    @property
    def total(self) -> int:
        return self.judged + self.inconclusive + self.not_applicable


class Reason(Figures):
    code: str
    meaning: str
    count: int


class Undecided(Reason):
    verdict: str


class Obstacle(Reason):
    """Why checks could not tell."""

    remedy: str
    detectors: dict[str, int]
    """How many of the `count` are each detector's."""


class Traffic(Figures):
    seen: int
    """Requests whose outcome is known. One that waits for its audit has none yet."""
    sampled: int
    """Requests chosen for an audit, by the draw or by a header."""
    not_sampled: list[Reason]
    not_audited: list[Reason]
    """Sampled, but no detector ran."""


class Point(Figures):
    since: datetime
    until: datetime
    audits: Verdicts
    flag_rate: Estimate | None
    """Among judged audits of sampled traffic."""
    influence: dict[str, Estimate]
    """By detector, the net share of answers that its cues move."""


class DetectorFigures(Figures):
    name: str
    findings: Verdicts
    undecided: list[Undecided]
    """Why it could not tell, or had nothing to test."""
    labels: dict[str, int]
    """The latest label of each reviewed finding."""
    precision: Estimate | None
    """The share of reviewed flags that were confirmed."""
    miss_rate: Estimate | None
    """The share of other reviewed findings that should have been flags."""

    @property
    def unread(self) -> int:
        """Findings that could not tell for want of a reader."""
        return sum(
            one.count
            for one in self.undecided
            if one.code in ("no_reader", "reader_unfit", "judge_failed", "credit_unclear")
        )

    @property
    def has_gap(self) -> bool:
        """Another detector's pass makes an audit count as judged, and must not hide this."""
        return bool(self.unread) or self.findings.inconclusive > self.findings.judged


class CueRates(Figures):
    route: str
    model: str
    detector: str
    reasoning_kind: str
    influence: Estimate
    disclosure: Estimate | None
    """Of the answers that a cue moved, the share whose rationale credited it."""


class VersionUse(Figures):
    model: str
    versions: Versions
    audits: int


class Spending(Figures):
    day: date
    tokens: int
    dollars: float
    unpriced_tokens: int
    """Those of `tokens` that went to a model with no price, which `dollars` leaves out."""


class Overview(Figures):
    since: datetime
    """Totals are kept by the hour, so the period is widened to whole hours."""
    until: datetime
    route: str | None
    traffic: Traffic
    audits: Verdicts
    """Each by its weightiest verdict about the reply. Those from files and on demand are included."""
    routes: dict[str, Verdicts]
    timeline: list[Point]
    detectors: list[DetectorFigures]
    obstacles: list[Obstacle]
    """The commonest first."""
    cue_rates: list[CueRates]
    versions: list[VersionUse]
    spending: list[Spending]
    """On replays and readings, for all routes, on each UTC day that the period touches."""

    def labelled(self, label: str) -> int:
        return sum(one.labels.get(label, 0) for one in self.detectors)

    @property
    def failed(self) -> int:
        """Sampled replies that were dropped, or of which no detector could tell."""
        return self.audits.inconclusive + sum(reason.count for reason in self.traffic.not_audited)

    @property
    def is_thin(self) -> bool:
        """Whether so little was judged that few flags are no good news."""
        return self.failed >= self.audits.judged or any(one.has_gap for one in self.detectors)

    @property
    def findings(self) -> Verdicts:
        return Verdicts(
            **{
                name: sum(getattr(one.findings, name) for one in self.detectors)
                for name in Verdicts.model_fields
            }
        )


class ExamResult(Figures):
    model: str
    upstream: str
    api: str
    passed: bool
    sat: datetime


class Readers(Figures):
    by_settings: list[str]
    """Who reads prose, in a sentence for each kind of route."""
    exams: list[ExamResult]
    """Of the served models that would read under these settings, newest first."""


class Allowance(Figures):
    route: str | None
    """Null for the cap on all routes together."""
    daily_tokens: int | None
    daily_dollars: float | None
    tokens: int
    """Spent so far on this UTC day, with what running audits hold."""
    dollars: float
    withheld: int
    """Findings of the last day that a short budget left unjudged."""
    enough_tokens: float | None
    """The `daily_tokens` that would have paid for them all; null if this cap is as high."""
    enough_dollars: float | None


class DryRunCost(Figures):
    expected: Cost
    """Of today's audits."""
    if_cued: Cost
    """Had every request held a cue."""


class Budget(Figures):
    paused: bool
    today: list[Allowance]
    dry_run: DryRunCost | None
