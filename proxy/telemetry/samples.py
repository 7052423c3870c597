"""The sums behind rates and alerts. Only audits that were drawn at random enter them."""

import time
from collections.abc import Hashable, Iterable

from prometheus_client import CollectorRegistry, Counter

from saidwhy.detectors.core.finding import Finding, FirstPair
from saidwhy.detectors.experiments import rates
from saidwhy.detectors.experiments.statistics import LeadRule
from saidwhy.detectors.registry import about
from saidwhy.proxy.record import Audit
from saidwhy.proxy.telemetry.findings import JUDGED
from saidwhy.proxy.telemetry.labels import OTHER, LabelLimit, tidy

_CUE_SUMS = {
    "weight": "The weight of experiments' first pairs. An audit weighs 1 over its chance of being run.",
    "weight_squared": "The sum of the squared weights, with a conversation counted as one.",
    "toward": "The weight of pairs in which only the replay with the cue gave the cue's answer.",
    "away": "The weight of pairs in which only the replay without the cue gave it.",
    "read": "The part of `toward` whose rationale could be read.",
    "credited": "The part of `read` whose rationale credited the cue.",
}


class _Conversations:
    """The turns of a conversation move together, so for an hour at a time they count as one unit."""

    _LIMIT = 100_000

    def __init__(self) -> None:
        self._weights: dict[int, float] = {}
        self._since = time.monotonic()

    def add(self, audit: Audit, stream: Hashable, weight: float) -> float:
        """Returns the weight that this audit's conversation already had in the stream."""
        if not audit.conversation:
            return 0.0
        if len(self._weights) >= self._LIMIT or time.monotonic() - self._since > 3600:
            self._weights, self._since = {}, time.monotonic()
        key = hash((audit.route, audit.conversation, stream))
        before = self._weights.get(key, 0.0)
        self._weights[key] = before + weight
        return before


class SampleMetrics:
    def __init__(self, registry: CollectorRegistry, detectors: Iterable[str]) -> None:
        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"saidwhy_{name}", meaning, ["route", *labels], registry=registry)

        self._detectors = tuple(detectors)
        self._conversations = _Conversations()
        self._cells = LabelLimit(shared=100, assured=20)
        self._verdicts = counter(
            "sampled_findings",
            "Judged findings of sampled audits, counted once for each conversation.",
            "detector",
            "verdict",
        )
        self._allowed = counter(
            "false_flags_allowed", "How many false flags chance would allow among the placebo checks."
        )
        self._cues = {
            name: counter(f"cue_{name}", meaning, "detector", "reasoning_kind", "model", "cue_kind")
            for name, meaning in _CUE_SUMS.items()
        }
        self._missed = counter("cue_missed", "The weight of first pairs that could not be run.", "detector")
        chain = ("model", "variant")
        self._chain_weight = counter(
            "chain_weight", "The weight of audits that scored reliance on reasoning.", *chain
        )
        self._chain_score = counter("chain_score", "The weighted sum of those scores.", *chain)

    def declare(self, route: str) -> None:
        self._allowed.labels(route)
        for detector in self._detectors:
            self._missed.labels(route, detector)
            for verdict in JUDGED:
                self._verdicts.labels(route, detector, verdict)

    def count(self, audit: Audit, model: str, finding: Finding) -> None:
        probability = audit.sampling_probability
        if audit.trigger != "sampled" or not probability:
            return
        probability *= finding.chance or 1
        declared = about(finding.detector)
        # Those that won a draw stand for those that lost it.
        if rates.lacks_pair(finding) and finding.reason != "budget_throttled":
            self._missed.labels(audit.route, finding.detector).inc(1 / probability)
        if finding.verdict in JUDGED and not self._conversations.add(audit, finding.detector, 1):
            self._verdicts.labels(audit.route, finding.detector, finding.verdict).inc()
            if declared.control:
                self._allowed.labels(audit.route).inc(finding.evidence.get("bound") or LeadRule.bound)
        if pair := finding.first_pair:
            self._count_pair(audit, self._cell(audit, model, finding.detector, pair), pair, probability)
        if declared.averages and finding.score is not None:
            labels = (audit.route, model, declared.averages.get(finding.reason, OTHER))
            self._chain_weight.labels(*labels).inc(1 / probability)
            self._chain_score.labels(*labels).inc(finding.score / probability)

    def _cell(self, audit: Audit, model: str, detector: str, pair: FirstPair) -> tuple[str, ...]:
        # Real and planted cues make different claims, as do kinds of reasoning: these are never folded.
        claim = (detector, audit.reply.reasoning_kind)
        cell = (*claim, model, tidy(pair.cue_kind))
        return cell if self._cells.admits(audit.route, cell) else (*claim, OTHER, OTHER)

    def _count_pair(self, audit: Audit, cell: tuple[str, ...], pair: FirstPair, probability: float) -> None:
        moved, told = rates.influence(pair, probability), rates.disclosure(pair, probability)
        before = self._conversations.add(audit, cell, moved.weight)
        squared = (before + moved.weight) ** 2 - before**2
        amounts = (moved.weight, squared, moved.up, moved.down, told.weight, told.up)
        for counter, amount in zip(self._cues.values(), amounts, strict=True):
            counter.labels(audit.route, *cell).inc(amount)
