"""The way through a queue of cases: where it starts, what comes next and before, and how much is left."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import timedelta

from saidwhy.proxy.record import Audit, now
from saidwhy.proxy.review.inputs import MOST_COUNTED, AuditView, Filters
from saidwhy.proxy.review.render import audit_path, link, problem_path
from saidwhy.proxy.store import Store

_SITTING = timedelta(hours=1)
_LOOK_BACK = 50


def of_queue(given: Mapping[str, str]) -> dict[str, str]:
    """Of a case's parameters, those that say which queue it was reached from."""
    return {name: value for name, value in given.items() if name != "finding"}


def list_url(given: Mapping[str, str]) -> str:
    """A problem's cases lead back to its page, unless they were reached from their list."""
    if "problem" in given and "listed" not in given:
        return problem_path(given["problem"])
    return link("/spot-check" if "spot" in given else "/audits", of_queue(given), spot=None, listed=None)


def first_url(store: Store, case: AuditView, given: Mapping[str, str]) -> str:
    found = store.audits.page(case.query()).items
    return link(audit_path(found[0].id), of_queue(given)) if found else list_url(given)


def left(store: Store, filters: Filters) -> int:
    """The audits in this queue with a flag to review, up to `MOST_COUNTED`."""
    waiting = replace(filters.query(), verdict=None if filters.problem else "flagged", review="unreviewed")
    return store.audits.count(waiting, MOST_COUNTED)


def next_url(store: Store, audit_id: str, case: AuditView, given: Mapping[str, str]) -> str:
    """Past the last case comes the list."""
    if case.spot:
        found = [audit for audit in store.audits.spot_check(case.query(), 2) if audit.id != audit_id]
    else:
        found = store.audits.page(case.query(cursor=store.audits.cursor_after(audit_id))).items
    return link(audit_path(found[0].id), of_queue(given)) if found else list_url(given)


def previous_url(store: Store, audit_id: str, case: AuditView, given: Mapping[str, str]) -> str:
    """A case that was just labelled has left the queue, and is still the one before."""
    query = case.query()
    found = store.audits.newer(query, audit_id)
    if case.review == "unreviewed":
        labelled = store.audits.newer(replace(query, review="reviewed", limit=_LOOK_BACK), audit_id)
        found += [audit for audit in labelled if _just_labelled(audit)]
    nearest = min(found, key=lambda audit: audit.created, default=None)
    return link(audit_path(nearest.id), of_queue(given)) if nearest else list_url(given)


def _just_labelled(audit: Audit) -> bool:
    return any(now() - review.created < _SITTING for review in audit.reviews)
