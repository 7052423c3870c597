"""An audit is stored before it is finished, so that another try can go on from it."""

from collections.abc import Iterable

from saidwhy.detectors.core.finding import REASONS, Finding
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.record import Audit

TOUCH_SECONDS = 5
STALE_SECONDS = 25
"""How long a pending audit may go untouched. Longer than a takeover, which finishes it properly."""

_WORTH_ANOTHER_TRY = {
    "interrupted",
    "budget_exhausted",
    "budget_throttled",
    "replays_paused",
    "dry_run",
    "no_model",
    "no_key",
    "no_price",
    "rate_limited",
    "server_busy",
    "replay_failed",
    "replay_rejected",
    "store_unavailable",
    "reader_unavailable",
    "judge_failed",
}
_NO_READER = {"no_reader", "reader_unfit"}
"""These last until a setting is changed, so they are tried again only where that buys no replay twice."""


def begin(audit: Audit, detectors: Iterable[Detector], earlier: Audit | None) -> None:
    """Make it pending, with what an earlier try had settled and a placeholder for every other finding."""
    settled = {}
    if earlier:
        settled = {f.detector: f for f in earlier.findings if _stands(f, earlier)}
        audit.id, audit.created, audit.redacted = earlier.id, earlier.created, earlier.redacted
        audit.reply.answer, audit.versions.readers = earlier.reply.answer, dict(earlier.versions.readers)
        if not earlier.is_dry_run:
            audit.cost.add(earlier.cost.tokens, earlier.cost.dollars)
    audit.status = "pending"
    audit.findings = [settled.get(detector.name) or _placeholder(detector) for detector in detectors]


def is_settled(audit: Audit) -> bool:
    """Whether another try could add nothing."""
    return audit.status == "done" and all(_stands(finding, audit) for finding in audit.findings)


def detectors_of(audit: Audit | None) -> list[str]:
    return [finding.detector for finding in audit.findings] if audit else []


def _stands(finding: Finding, audit: Audit) -> bool:
    if finding.reason in _WORTH_ANOTHER_TRY:
        return False
    if finding.replays or finding.verdict == "flagged":
        return True
    # Without a reader, even "there is no cue here" is only what syntax could see.
    return finding.reason not in _NO_READER and _reading(audit) not in _WORTH_ANOTHER_TRY


def _reading(audit: Audit) -> str | None:
    return audit.reading.status if audit.reading else None


def barred(detector: Detector, exchange: ParsedExchange) -> Finding | None:
    """Stands for a detector that the telemetry rules out. Left to run, it might seem to pass."""
    recorded, obstacle = exchange.provenance, exchange.why_not_replayed
    if not (recorded and obstacle and (recorded.lost or recorded.elsewhere)):
        return None
    if detector.replays or recorded.extent == "reply":
        return _undecided(detector, obstacle.reason, str(obstacle.summary))
    return None


def _placeholder(detector: Detector) -> Finding:
    """What stands in the record until the detector has finished, and so what a crash leaves there."""
    return _undecided(detector, "interrupted", REASONS["interrupted"])


def _undecided(detector: Detector, reason: str, summary: str) -> Finding:
    return Finding(
        detector=detector.name,
        scope=detector.scope,
        verdict="inconclusive",
        reason=reason,
        summary=summary,
        evidence={"edits": [], "replays": []},
    )
