"""Which finding of an audit a person is shown."""

from typing import NamedTuple

from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.registry import about
from saidwhy.proxy.record import Audit
from saidwhy.proxy.review.inputs import AuditView
from saidwhy.proxy.store import Store
from saidwhy.proxy.store.counts import BY_WEIGHT, overall_verdict


class Row(NamedTuple):
    audit: Audit
    finding: Finding | None

    @property
    def verdict(self) -> str:
        return self.finding.verdict if self.finding else state(self.audit)


def state(audit: Audit) -> str:
    if audit.status == "pending":
        return "pending"
    return overall_verdict(audit) if audit.findings else "kept"


def pinned(store: Store, case: AuditView) -> AuditView:
    """A problem's queue is about its own detector's flags."""
    detector = case.problem and store.problems.detector_of(case.problem)
    return case.model_copy(update={"detector": detector}) if detector else case


def rows(audits: list[Audit], case: AuditView) -> list[Row]:
    return [Row(audit, shown(audit, case)) for audit in audits]


def by_weight(audit: Audit) -> list[Finding]:
    """Flags first and, among equals, findings about the reply and those that name a cause.

    Of those that reached no verdict, first comes one that something can be done about, and that had
    a lead to follow.
    """

    def rank(finding: Finding) -> tuple[int, ...]:
        declared = about(finding.detector)
        undecided = finding.verdict in ("inconclusive", "not_applicable")
        minor = (not declared.reason(finding.reason).remedy, declared.routine) if undecided else ()
        about_route = finding.scope != "reply"
        return BY_WEIGHT.index(finding.verdict), about_route, *minor, not declared.explains, -finding.replays

    return sorted(audit.findings, key=rank)


def shown(audit: Audit, case: AuditView) -> Finding | None:
    """The finding that was asked for, or else the weightiest of those that the audit is listed for."""
    if audit.status == "pending":
        return None  # Its findings are placeholders.
    query, verdict = case.query(), case.verdict or overall_verdict(audit)

    def misfit(finding: Finding) -> tuple[bool, ...]:
        asked = (finding.detector != case.finding, not query.chooses(audit, finding))
        return *asked, finding.detector != case.detector, finding.verdict != verdict, finding.scope != "reply"

    return min(by_weight(audit), key=misfit, default=None)


def other_passes(audit: Audit, detector: str) -> list[str]:
    """The other detectors that let the reply pass and have no label yet.

    Calling an unflagged reply sound clears them too. Otherwise a detector would be labelled only
    when it had missed something.
    """
    done = {detector, *audit.labels}
    passes = (f.detector for f in audit.findings if f.verdict == "not_flagged" and f.scope == "reply")
    return [name for name in passes if name not in done]


def next_flag(audit: Audit, case: AuditView) -> Finding | None:
    """Another flag on the same reply that nobody has labelled, unless the queue is one detector's."""
    waiting = (finding for finding in by_weight(audit) if finding in audit.unlabelled_flags)
    return None if case.detector or case.problem else next(waiting, None)
