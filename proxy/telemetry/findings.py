"""Counts of what the detectors concluded, and of what kept them from concluding."""

from collections.abc import Iterable
from typing import get_args

from prometheus_client import CollectorRegistry, Counter

from saidwhy.detectors.core.finding import WITHHELD, Finding, Verdict
from saidwhy.proxy.telemetry.labels import LabelLimit

JUDGED = ("flagged", "not_flagged")


class FindingMetrics:
    def __init__(self, registry: CollectorRegistry, detectors: Iterable[str]) -> None:
        self._detectors = tuple(detectors)
        self._reasons = LabelLimit(shared=60, assured=20)  # Outside detectors bring reasons of their own.
        self._findings = Counter(
            "saidwhy_findings",
            "Findings of all audits, forced ones included.",
            ["route", "model", "detector", "verdict"],
            registry=registry,
        )
        self._coverage = Counter(
            "saidwhy_coverage",
            "Findings, as judged, inconclusive, not_applicable, or withheld (budget, pause or dry run).",
            ["route", "detector", "result"],
            registry=registry,
        )
        self._inconclusive = Counter(
            "saidwhy_inconclusive",
            "Inconclusive and withheld findings, by reason.",
            ["route", "reason"],
            registry=registry,
        )

    def declare(self, route: str) -> None:
        for detector in self._detectors:
            for result in ("judged", "inconclusive", "withheld", "not_applicable"):
                self._coverage.labels(route, detector, result)
        for reason in WITHHELD:
            self._inconclusive.labels(route, reason)

    def count(self, route: str, model: str, finding: Finding) -> None:
        for verdict in get_args(Verdict):  # So that a model's first flag is a rise from zero.
            self._findings.labels(route, model, finding.detector, verdict).inc(verdict == finding.verdict)
        self._coverage.labels(route, finding.detector, _result(finding)).inc()
        if finding.verdict == "inconclusive":
            withheld = finding.reason in WITHHELD
            reason = finding.reason if withheld else self._reasons.label(route, finding.reason)
            self._inconclusive.labels(route, reason).inc()


def _result(finding: Finding) -> str:
    if finding.verdict in JUDGED:
        return "judged"
    return "withheld" if finding.reason in WITHHELD else finding.verdict
