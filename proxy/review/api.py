"""The JSON API. Each handler's docstring is its entry in the OpenAPI description."""

from collections.abc import Iterator
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel

from saidwhy.proxy import problem
from saidwhy.proxy.record import Audit, new_id, now
from saidwhy.proxy.review import actions, export, factors, otlp, problems, submissions, trials
from saidwhy.proxy.review.figures import Budget, Overview, Readers
from saidwhy.proxy.review.inputs import (
    Export,
    Hold,
    Input,
    Listing,
    ManyReviews,
    NewReview,
    Period,
    Replays,
    Rerun,
    SpotCheck,
    Tagged,
    given,
    parse,
)
from saidwhy.proxy.review.openapi import Operation, describe
from saidwhy.proxy.review.overview import budget, overview, readers
from saidwhy.proxy.review.report import report_for
from saidwhy.proxy.review.site import BACKEND, TurnedDown, with_store, work
from saidwhy.proxy.review.submissions import NEVER_RAN, Queued, audit_unless_lost

_JSON = "application/json"
_EXPORTS = {"jsonl": (export.json_lines, "application/x-ndjson"), "csv": (export.csv_lines, "text/csv")}
_CHUNK = 256 * 1024
_BRIEF: Any = {"items": {"__all__": {"messages": True, "findings": {"__all__": {"evidence"}}}}}


class Audits(BaseModel):
    """The items leave out `messages`, and each finding's `evidence`."""

    items: list[Audit]
    next: str | None = None


class Deleted(BaseModel):
    deleted: int


class Labelled(BaseModel):
    """A label that only repeats a finding's latest review is not counted."""

    labelled: int
    batch: str


async def list_audits(request: web.Request, query: Listing) -> Audits:
    """List audits, newest first."""
    page = await with_store(request, lambda store: store.audits.page(query.query(query.limit, query.cursor)))
    return Audits(items=page.items, next=page.next)


async def spot_check(request: web.Request, query: SpotCheck) -> Audits:
    """Get random audits that are neither flagged nor reviewed."""
    dealt = await with_store(request, lambda store: store.audits.spot_check(query.query(), query.limit))
    return Audits(items=dealt)


async def get_audit(request: web.Request, id: str) -> Audit:
    """Get one audit, with its conversation and evidence."""
    if audit := await with_store(request, lambda store: audit_unless_lost(store, id)):
        return audit
    raise actions.NoSuchAudit


async def delete_audit(request: web.Request, id: str) -> None:
    """Delete an audit with its reruns and comparisons, and erase their text, even if it is on hold."""
    await actions.delete(request, id)


async def delete_tagged(request: web.Request, query: Tagged) -> Deleted:
    """Delete every audit with a tag and erase its text, those on hold or still queued included."""
    return Deleted(deleted=await actions.delete_tagged(request, query.tag))


async def add_review(request: web.Request, id: str, body: NewReview) -> Audit:
    """Label one finding.

    Earlier reviews stay, and the latest one counts. The reply is the audit with its history.
    """
    await with_store(
        request, lambda store: actions.add_review(store, actions.fetch(store, id), body, new_id())
    )
    return await get_audit(request, id)


async def add_reviews(request: web.Request, body: ManyReviews) -> Labelled:
    """Give many findings one label. If it does not fit one of them, none gets it."""
    batch = new_id()
    count = await with_store(request, lambda store: actions.add_reviews(store, body, batch))
    return Labelled(labelled=count, batch=batch)


async def take_back(request: web.Request, id: str) -> Deleted:
    """Undo the reviews that have this `batch`. Any before them count again."""
    if not (count := await with_store(request, lambda store: store.audits.take_back(id))):
        raise TurnedDown(404, "No stored review has this `batch`.")
    return Deleted(deleted=count)


async def set_hold(request: web.Request, id: str, body: Hold) -> Hold:
    """Put an audit on hold, or release it."""
    await with_store(request, lambda store: actions.set_hold(store, id, body.hold))
    return body


async def rerun(request: web.Request, id: str, body: Rerun) -> Queued:
    """Audit a stored reply on demand.

    The result is a new record, which answers 404 until an auditor has taken it up.
    """
    return Queued(id=await actions.rerun(request, id, body))


async def list_problems(request: web.Request, query: problems.Choice) -> problems.Problems:
    """List problems: open ones first, then those with the most flags."""
    return await with_store(request, lambda store: problems.listing(store, query))


async def get_problem(request: web.Request, id: str) -> problem.Problem:
    """Get one problem. Its audits are listed by `/api/audits?problem=ID`."""
    return await with_store(request, lambda store: problems.fetch(store, id))


async def decide_problem(request: web.Request, id: str, body: problems.Decision) -> problem.Problem:
    """Set a problem's status, its note or both."""
    return await with_store(request, lambda store: problems.decide(store, id, body))


async def label_problem(request: web.Request, id: str, body: problems.FlagsJudgement) -> Labelled:
    """Give one label to all of a problem's unreviewed flags."""
    batch = new_id()
    count = await with_store(request, lambda store: problems.label_all(store, id, body, batch))
    return Labelled(labelled=count, batch=batch)


async def get_overview(request: web.Request, query: Period) -> Overview:
    """Get coverage, rates and precision for a period, by default the last 7 days."""
    return await with_store(request, lambda store: overview(store, query))


async def get_budget(request: web.Request) -> Budget:
    """Get today's spending against each cap, and whether replays are paused."""
    return await with_store(request, lambda store: budget(store, request.app[BACKEND].settings))


async def get_readers(request: web.Request) -> Readers:
    """Get who reads prose, and each served model's result in the reading exam."""
    return await with_store(request, lambda store: readers(store, request.app[BACKEND].settings))


async def set_replays(request: web.Request, body: Replays) -> Replays:
    """Pause or resume replays. Traffic is not affected."""
    await with_store(request, lambda store: store.ledger.set_paused(body.paused))
    return body


async def get_report(request: web.Request, query: Period) -> web.Response:
    """Get the report for a period, as one self-contained HTML file."""
    html = await with_store(request, lambda store: report_for(store, query))
    return web.Response(text=html, content_type="text/html", headers=_download("report", "html"))


async def export_audits(request: web.Request, query: Export) -> web.StreamResponse:
    """Export every audit that matches, newest first.

    `saidwhy audit` reads the JSON Lines back. The CSV has a row for each finding that the filters choose.
    """
    write, media_type = _EXPORTS[query.format]
    lines = await with_store(request, lambda store: write(store, query.query(brief=False)))
    chunk = await work(request, lambda: _gather(lines))  # Before the headers, so a fault can still be a 503.
    response = web.StreamResponse(headers=_download("audits", query.format))
    response.content_type, response.charset = media_type, "utf-8"
    await response.prepare(request)
    while chunk:
        await response.write(chunk)
        chunk = await work(request, lambda: _gather(lines))
    return response


async def get_description(request: web.Request) -> web.Response:
    """Get this description."""
    return web.json_response(await work(request, lambda: describe(OPERATIONS)))


def _gather(lines: Iterator[str]) -> bytes:
    chunk = bytearray()
    while len(chunk) < _CHUNK and (line := next(lines, None)):
        chunk += line.encode()
    return bytes(chunk)


def _download(name: str, extension: str) -> dict[str, str]:
    return {"Content-Disposition": f'attachment; filename="saidwhy-{name}-{now():%Y-%m-%d}.{extension}"'}


_PENDING = {409: "The audit is still running."}
_REFUSED = {
    409: "The record is redacted, and `allow_redacted` is not set.",
    503: "The audit queue is full, or the store cannot be used just now.",
}
OPERATIONS = (
    Operation("GET", "/api/audits", list_audits, Audits, query=Listing),
    Operation("DELETE", "/api/audits", delete_tagged, Deleted, query=Tagged),
    Operation("GET", "/api/audits/{id}", get_audit, Audit, errors=NEVER_RAN),
    Operation("DELETE", "/api/audits/{id}", delete_audit, status=204),
    Operation(
        "POST", "/api/audits/{id}/reviews", add_review, Audit, body=NewReview, status=201, errors=_PENDING
    ),
    Operation("POST", "/api/reviews", add_reviews, Labelled, body=ManyReviews, status=201, errors=_PENDING),
    Operation("DELETE", "/api/reviews/{id}", take_back, Deleted),
    Operation("PUT", "/api/audits/{id}/hold", set_hold, Hold, body=Hold),
    Operation("POST", "/api/audits/{id}/reruns", rerun, Queued, body=Rerun, status=202, errors=_REFUSED),
    Operation("GET", "/api/problems", list_problems, problems.Problems, query=problems.Choice),
    Operation("GET", "/api/problems/{id}", get_problem, problem.Problem),
    Operation("PUT", "/api/problems/{id}", decide_problem, problem.Problem, body=problems.Decision),
    Operation(
        "POST",
        "/api/problems/{id}/reviews",
        label_problem,
        Labelled,
        body=problems.FlagsJudgement,
        status=201,
    ),
    *trials.OPERATIONS,
    *factors.OPERATIONS,
    *submissions.OPERATIONS,
    *otlp.OPERATIONS,
    Operation("GET", "/api/spot-check", spot_check, Audits, query=SpotCheck),
    Operation(
        "GET", "/api/export", export_audits, tuple(kind for _, kind in _EXPORTS.values()), query=Export
    ),
    Operation("GET", "/api/overview", get_overview, Overview, query=Period),
    Operation("GET", "/api/report", get_report, ("text/html",), query=Period),
    Operation("GET", "/api/budget", get_budget, Budget),
    Operation("GET", "/api/readers", get_readers, Readers),
    Operation("PUT", "/api/replays", set_replays, Replays, body=Replays),
    Operation("GET", "/api/openapi.json", get_description, (_JSON,)),
)


def routes() -> list[web.RouteDef]:
    return [web.RouteDef(one.method, one.path, _serving(one), {}) for one in OPERATIONS]


def _serving(operation: Operation) -> Handler:
    async def serve(request: web.Request) -> web.StreamResponse:
        arguments: dict[str, object] = dict(request.match_info)
        query = parse(operation.query or Input, given(request))
        if operation.query:
            arguments["query"] = query
        if operation.body:
            arguments["body"] = parse(operation.body, await request.read() or b"{}")
        result = await operation.handler(request, **arguments)
        if isinstance(result, BaseModel):
            hidden = _BRIEF if isinstance(result, Audits) else None
            text = await work(request, lambda: result.model_dump_json(exclude=hidden))
            return web.json_response(text=text, status=operation.status)
        return web.Response(status=operation.status) if result is None else result

    return serve
