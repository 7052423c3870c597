"""The pages that only read. A view is wholly described by its URL."""

from collections.abc import Callable, Mapping
from http import HTTPStatus

from aiohttp import web

from saidwhy.detectors import registry
from saidwhy.proxy.record import Audit
from saidwhy.proxy.review import access, actions, cases
from saidwhy.proxy.review.evidence import Evidence
from saidwhy.proxy.review.inputs import Case, Deal, Filters, Listing, Period, Selection, given_for, parse
from saidwhy.proxy.review.overview import DEFAULT_PERIOD, budget, overview, readers
from saidwhy.proxy.review.render import audit_path, link, render
from saidwhy.proxy.review.site import BACKEND, Problem, with_store
from saidwhy.proxy.store import Store

routes = web.RouteTableDef()

_REFRESH = {"Refresh": "3"}


def page(request: web.Request, template: str, status: int = 200, /, **context: object) -> web.Response:
    settings = request.app[BACKEND].settings
    html = render(template, settings=settings, can_log_out=bool(access.token_of(settings)), **context)
    return web.Response(text=html, content_type="text/html", status=status)


def problem_page(request: web.Request, problem: Problem) -> web.Response:
    if problem.status == 401:
        # The form takes the page's place, so a link from an alert still leads to its audit.
        return page(request, "login.html", 401, to=request.raw_path if request.method == "GET" else "/")
    title = HTTPStatus(problem.status).phrase
    return page(request, "message.html", problem.status, title=title, message=str(problem))


def _view(path: str) -> Callable[[Callable[[web.Request, Store], web.Response]], object]:
    """Serve a function that reads the store and renders, all of it off the event loop."""

    def register(view: Callable[[web.Request, Store], web.Response]) -> object:
        async def serve(request: web.Request) -> web.Response:
            return await with_store(request, lambda store: view(request, store))

        return routes.get(path)(serve)

    return register


def redirect(url: str) -> web.Response:
    return web.Response(status=303, headers={"Location": url})


@_view("/")
def show_overview(request: web.Request, store: Store) -> web.Response:
    given = given_for(request, Period)
    period = parse(Period, given)
    if store.stats.is_empty():
        return page(request, "welcome.html")
    settings, figures = request.app[BACKEND].settings, overview(store, period)
    flags = Case(
        route=period.route, since=figures.since, until=figures.until, verdict="flagged", review="unreviewed"
    )
    return page(
        request,
        "overview.html",
        given=given,
        last=None if period.since else period.last or DEFAULT_PERIOD,
        overview=figures,
        waiting=cases.rows(store.audits.page(flags.query(3)).items, flags),
        budget=budget(store, settings),
        readers=readers(store, settings),
        routes=sorted({*store.stats.names("route"), *(route.name for route in settings.routes)}),
    )


@_view("/audits")
def show_queue(request: web.Request, store: Store) -> web.Response:
    listing = parse(Listing, given_for(request, Listing))
    found = store.audits.page(listing.query(listing.limit, listing.cursor))
    return _list_page(request, store, "queue.html", listing, found.items, next_cursor=found.next)


@_view("/spot-check")
def show_spot_check(request: web.Request, store: Store) -> web.Response:
    deal = parse(Deal, given_for(request, Deal))
    return _list_page(
        request, store, "spot_check.html", deal, store.audits.spot_check(deal.query(), deal.limit)
    )


def _list_page(
    request: web.Request, store: Store, template: str, filters: Selection, audits: list[Audit], **more: object
) -> web.Response:
    given = given_for(request, Filters if isinstance(filters, Filters) else Selection)
    rows = cases.rows(audits, parse(Case, given))
    names = {
        "route": store.stats.names("route"),
        "model": store.stats.names("model"),
        "detector": registry.names(),
    }
    return page(request, template, given=given, filters=filters, rows=rows, names=names, **more)


@_view("/audits/{id}")
def show_audit(request: web.Request, store: Store) -> web.Response:
    given = given_for(request, Case)
    case = parse(Case, given)
    if "queued" in request.query and store.audits.status(request.match_info["id"]) is None:
        message = (
            "It will appear here when an auditor has taken it up. If it never does, the overview says why."
        )
        response = page(request, "message.html", 202, title="The audit is queued", message=message)
        response.headers.update(_REFRESH)
        return response
    audit = actions.fetch(store, request.match_info["id"])
    finding = cases.shown(audit, case)
    response = page(
        request,
        "audit.html",
        given=without_finding(given),
        case=case,
        audit=audit,
        state=cases.state(audit),
        finding=finding,
        findings=cases.by_weight(audit),
        evidence=Evidence.of(finding),
        labels=cases.latest_labels(audit),
        choices=actions.labels_for(finding) if finding else (),
        detectors=registry.names(),
    )
    if audit.status == "pending":
        response.headers.update(_REFRESH)
    return response


@_view("/audits/{id}/next")
def go_to_next(request: web.Request, store: Store) -> web.Response:
    given = without_finding(given_for(request, Case))
    case = parse(Case, given)
    if audit := cases.next_audit(store, request.match_info["id"], case):
        return redirect(link(audit_path(audit.id), given))
    return redirect(link("/spot-check" if case.spot else "/audits", given, spot=None, listed=None))


def without_finding(given: Mapping[str, str]) -> dict[str, str]:
    """The parameters that say which queue a case was reached from."""
    return {name: value for name, value in given.items() if name != "finding"}
