"""What a person can do to an audit, with the rules for it. Pages and API both come through here."""

from collections import defaultdict
from collections.abc import Sequence

from aiohttp import web

from saidwhy.detectors import registry
from saidwhy.detectors.core.finding import Finding
from saidwhy.proxy.record import Audit, Label, Review
from saidwhy.proxy.review.backend import Refused
from saidwhy.proxy.review.inputs import ManyReviews, NewReview, Rerun
from saidwhy.proxy.review.site import BACKEND, TurnedDown, with_store, work
from saidwhy.proxy.store import Store


class NoSuchAudit(TurnedDown):
    def __init__(self) -> None:
        super().__init__(404, "There is no such audit. It may have been deleted, or dropped by retention.")


def labels_for(finding: Finding) -> Sequence[Label]:
    return ("confirmed", "false_alarm") if finding.verdict == "flagged" else ("sound", "missed")


def fetch(store: Store, audit_id: str) -> Audit:
    if (audit := store.audits.get(audit_id)) is None:
        raise NoSuchAudit
    return audit


def add_review(store: Store, audit: Audit, new: NewReview, batch: str, also: Sequence[str] = ()) -> None:
    """`also` names more detectors that get the same label, without the note."""
    given = [new, *(new.model_copy(update={"detector": detector, "note": ""}) for detector in also)]
    store.audits.add_reviews({audit.id: [_checked(audit, one, batch) for one in given]})
    if store.audits.status(audit.id) is None:
        raise NoSuchAudit


def add_reviews(store: Store, many: ManyReviews, batch: str) -> int:
    """If the label does not fit one of the findings, none gets it."""
    by_audit = defaultdict(list)
    for one in dict.fromkeys(many.findings):
        new = NewReview(**many.model_dump(exclude={"findings"}), detector=one.detector)
        by_audit[one.id].append(_checked(fetch(store, one.id), new, batch))
    return store.audits.add_reviews(by_audit)


def _checked(audit: Audit, new: NewReview, batch: str) -> Review:
    findings = {finding.detector: finding for finding in audit.findings}
    if audit.status == "pending":
        raise TurnedDown(409, "This audit is still running, so it cannot be reviewed yet.")
    if not (finding := findings.get(new.detector)):
        raise TurnedDown(400, f"`detector`: this audit has findings from {', '.join(findings) or 'none'}.")
    if new.label not in (labels := labels_for(finding)):
        raise TurnedDown(400, f"`label`: this finding is {finding.verdict}, so use {' or '.join(labels)}.")
    return Review(**new.model_dump(), batch=batch)


def set_hold(store: Store, audit_id: str, hold: bool) -> None:
    if not store.audits.set_hold(audit_id, hold):
        raise NoSuchAudit


async def delete(request: web.Request, audit_id: str) -> int:
    """Counts it and its reruns."""
    count = await with_store(request, lambda store: store.audits.delete(audit_id))
    await request.app[BACKEND].purge()
    if not count:
        raise NoSuchAudit
    return count


async def delete_tagged(request: web.Request, tag: str) -> int:
    """Counts those that were stored."""
    name, _, value = tag.partition("=")
    count = await with_store(request, lambda store: store.audits.delete_tagged(name, value))
    await request.app[BACKEND].purge()
    return count


async def rerun(request: web.Request, audit_id: str, asked: Rerun) -> str:
    """Queue an audit of a stored reply, and return the id that its record will have."""
    if not set(asked.detectors or ()) <= set(await work(request, registry.names)):
        raise TurnedDown(400, f"`detectors`: choose from {', '.join(registry.names())}.")
    source = await with_store(request, lambda store: fetch(store, audit_id))
    if source.redacted and not asked.allow_redacted:
        raise TurnedDown(
            409,
            "This record is redacted, so a rerun would replay other words than the caller sent. "
            "Ask for it with `allow_redacted` if that is what you want.",
        )
    try:
        return await request.app[BACKEND].rerun(source, asked.detectors)
    except Refused as refusal:
        raise TurnedDown(503, str(refusal)) from None
