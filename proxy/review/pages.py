"""The pages that only read. A view is wholly described by its URL."""

from aiohttp import web

from saidwhy.detectors import registry
from saidwhy.proxy.record import Audit, now
from saidwhy.proxy.review import actions, cases, walk
from saidwhy.proxy.review.evidence import Evidence
from saidwhy.proxy.review.inputs import (
    MOST_COUNTED,
    AuditView,
    Counted,
    Filters,
    Listing,
    Period,
    Selection,
    SpotCheck,
    given_for,
    parse,
)
from saidwhy.proxy.review.overview import DEFAULT_PERIOD, budget, overview, readers
from saidwhy.proxy.review.responses import page, redirect, view
from saidwhy.proxy.review.site import BACKEND
from saidwhy.proxy.store import Store

routes = web.RouteTableDef()

_REFRESH = {"Refresh": "3"}
_PROBLEMS_SHOWN = 5


@view(routes, "/")
def show_overview(request: web.Request, store: Store) -> web.Response:
    given = given_for(request, Period)
    period = parse(Period, given)
    if store.stats.is_empty():
        return page(request, "welcome.html")
    backend, figures = request.app[BACKEND], overview(store, period)
    return page(
        request,
        "overview.html",
        given=given,
        last=None if period.since else period.last or DEFAULT_PERIOD,
        overview=figures,
        problems=store.problems.page(period.route, "open", _PROBLEMS_SHOWN),
        open_problems=sum(store.problems.counts(period.route, "open").values()),
        doubts=store.factors.awaiting_review(period.route),
        left=walk.left(store, Filters(route=period.route)),
        waiting=backend.waiting() if figures.until > now() else 0,
        budget=budget(store, backend.settings),
        readers=readers(store, backend.settings),
        routes=route_names(request, store),
    )


def route_names(request: web.Request, store: Store) -> list[str]:
    return sorted(
        {*store.stats.names("route"), *(route.name for route in request.app[BACKEND].settings.routes)}
    )


@view(routes, "/review")
def go_to_first(request: web.Request, store: Store) -> web.Response:
    given = given_for(request, AuditView)
    return redirect(walk.first_url(store, parse(AuditView, given), given))


@view(routes, "/audits")
def show_queue(request: web.Request, store: Store) -> web.Response:
    listing = parse(Listing, given_for(request, Listing))
    found = store.audits.page(listing.query(listing.limit, listing.cursor))
    return _list_page(
        request,
        store,
        "queue.html",
        listing,
        found.items,
        next_cursor=found.next,
        problem=listing.problem and store.problems.get(listing.problem),
        total=store.audits.count(listing.query(), MOST_COUNTED),
        counted=parse(Counted, given_for(request, Counted)).counted,
    )


@view(routes, "/spot-check")
def show_spot_check(request: web.Request, store: Store) -> web.Response:
    wanted = parse(SpotCheck, given_for(request, SpotCheck))
    return _list_page(
        request, store, "spot_check.html", wanted, store.audits.spot_check(wanted.query(), wanted.limit)
    )


def _list_page(
    request: web.Request, store: Store, template: str, filters: Selection, audits: list[Audit], **more: object
) -> web.Response:
    given = given_for(request, Filters if isinstance(filters, Filters) else Selection)
    rows = cases.rows(audits, cases.pinned(store, parse(AuditView, given)))
    names = {
        "route": store.stats.names("route"),
        "model": store.stats.names("model"),
        "detector": {name: registry.about(name).title for name in registry.names()},
    }
    return page(request, template, given=given, filters=filters, rows=rows, names=names, **more)


@view(routes, "/audits/{id}")
def show_audit(request: web.Request, store: Store) -> web.Response:
    given = given_for(request, AuditView)
    case = parse(AuditView, given)
    if "queued" in request.query and store.audits.status(request.match_info["id"]) is None:
        message = (
            "It will appear here when an auditor has taken it up. If it never does, the overview says why."
        )
        response = page(request, "message.html", 202, title="The audit is queued", message=message)
        response.headers.update(_REFRESH)
        return response
    audit = actions.fetch(store, request.match_info["id"])
    finding = cases.shown(audit, cases.pinned(store, case))
    problem_id = finding and store.problems.of_audit(audit.id).get(finding.detector)
    response = page(
        request,
        "audit.html",
        given=walk.of_queue(given),
        list_url=walk.list_url(given),
        left=walk.left(store, case),
        case=case,
        audit=audit,
        state=cases.state(audit),
        finding=finding,
        findings=cases.by_weight(audit),
        evidence=Evidence.of(finding),
        problem=problem_id and store.problems.get(problem_id),
        choices=actions.labels_for(finding) if finding else (),
        detectors=registry.names(),
    )
    if audit.status == "pending":
        response.headers.update(_REFRESH)
    return response


@view(routes, "/audits/{id}/next")
def go_to_next(request: web.Request, store: Store) -> web.Response:
    given = given_for(request, AuditView)
    return redirect(walk.next_url(store, request.match_info["id"], parse(AuditView, given), given))


@view(routes, "/audits/{id}/previous")
def go_to_previous(request: web.Request, store: Store) -> web.Response:
    given = given_for(request, AuditView)
    return redirect(walk.previous_url(store, request.match_info["id"], parse(AuditView, given), given))
