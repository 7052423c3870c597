"""Which finding of an audit a person is shown, and which case comes after it."""

from saidwhy.detectors.core.finding import Finding
from saidwhy.detectors.registry import about
from saidwhy.proxy.record import Audit, Label
from saidwhy.proxy.review.inputs import Case
from saidwhy.proxy.store import Store
from saidwhy.proxy.store.counts import BY_WEIGHT, overall_verdict


def state(audit: Audit) -> str:
    if audit.status == "pending":
        return "pending"
    return overall_verdict(audit) if audit.findings else "kept"


def rows(audits: list[Audit], case: Case) -> list[tuple[Audit, str, Finding | None, dict[str, Label]]]:
    return [(audit, state(audit), shown(audit, case), latest_labels(audit)) for audit in audits]


def by_weight(audit: Audit) -> list[Finding]:
    """Flags first and, among equals, findings about the reply and those that name a cause."""

    def rank(finding: Finding) -> tuple[int, bool, bool, int]:
        explains = about(finding.detector).explains
        about_route = finding.scope != "reply"
        return BY_WEIGHT.index(finding.verdict), about_route, not explains, -finding.replays

    return sorted(audit.findings, key=rank)


def shown(audit: Audit, case: Case) -> Finding | None:
    """The finding that was asked for, or else the weightiest of those that the queue was filtered by."""
    if audit.status == "pending":
        return None  # Its findings are placeholders.
    verdict = case.verdict or overall_verdict(audit)

    def misfit(finding: Finding) -> tuple[bool, ...]:
        named = (finding.detector != case.finding, finding.detector != case.detector)
        return *named, finding.verdict != verdict, finding.scope != "reply"

    return min(by_weight(audit), key=misfit, default=None)


def latest_labels(audit: Audit) -> dict[str, Label]:
    return {review.detector: review.label for review in audit.reviews}


def other_passes(audit: Audit, detector: str) -> list[str]:
    """The other detectors that let the reply pass and have no label yet.

    Calling an unflagged reply sound clears them too. Otherwise a detector would be labelled only
    when it had missed something.
    """
    done = {detector, *latest_labels(audit)}
    passes = (f.detector for f in audit.findings if f.verdict == "not_flagged" and f.scope == "reply")
    return [name for name in passes if name not in done]


def next_flag(audit: Audit, case: Case) -> Finding | None:
    """Another flag on the same reply that nobody has labelled, unless the queue is one detector's."""
    labels = latest_labels(audit)
    waiting = (f for f in by_weight(audit) if f.verdict == "flagged" and f.detector not in labels)
    return None if case.detector else next((f for f in waiting if f.scope == "reply"), None)


def next_audit(store: Store, audit_id: str, case: Case) -> Audit | None:
    if case.spot:
        others = (audit for audit in store.audits.spot_check(case.query(), 2) if audit.id != audit_id)
        return next(others, None)
    query = case.query(cursor=store.audits.cursor_after(audit_id))
    return next(iter(store.audits.page(query).items), None)
