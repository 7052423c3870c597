"""What the pages' forms post to. Each does its work and redirects, so a reload repeats nothing."""

from collections.abc import Mapping

from aiohttp import web

from saidwhy.proxy.review import actions, cases, walk
from saidwhy.proxy.review.inputs import (
    AuditView,
    Batch,
    Done,
    ManyReviews,
    NewReview,
    Rerun,
    Tagged,
    given_for,
    local_path,
    parse,
    parse_known,
    posted,
)
from saidwhy.proxy.review.render import audit_path, link
from saidwhy.proxy.review.responses import redirect
from saidwhy.proxy.review.site import with_store
from saidwhy.proxy.store import Store

routes = web.RouteTableDef()


def batch_of(fields: Mapping[str, str]) -> str:
    """The page names it, so that the second of two clicks can still undo what the first did."""
    return parse_known(Batch, fields).batch


@routes.post("/audits/{id}/reviews")
async def review(request: web.Request) -> web.Response:
    """Label the finding in view, and move on if the case was reached from a queue."""
    fields, given = await posted(request), walk.of_queue(given_for(request, AuditView))
    new, batch, case = parse_known(NewReview, fields), batch_of(fields), parse(AuditView, given)
    audit_id = request.match_info["id"]
    here = link(audit_path(audit_id), given, finding=new.detector)

    def label(store: Store) -> web.Response:
        audit = actions.fetch(store, audit_id)
        clears = new.label == "sound" and not audit.flagged
        actions.add_review(
            store, audit, new, batch, cases.other_passes(audit, new.detector) if clears else ()
        )
        if not given:
            to = here
        elif flag := cases.next_flag(actions.fetch(store, audit_id), case):
            to = link(audit_path(audit_id), given, finding=flag.detector)
        else:
            to = walk.next_url(store, audit_id, case, given)
        left = None if case.spot else walk.left(store, case)
        return redirect(to, done=Done(done=new.label, batch=batch, undo_to=here, left=left))

    return await with_store(request, label)


@routes.post("/reviews")
async def review_many(request: web.Request) -> web.Response:
    fields, case = await posted(request), parse(AuditView, given_for(request, AuditView))
    ticked = [
        dict(zip(("detector", "id"), one.split(" ", 1), strict=False)) for one in fields.getall("case", [])
    ]
    new, batch = parse_known(ManyReviews, {**fields, "findings": ticked}), batch_of(fields)

    def label(store: Store) -> Done:
        actions.add_reviews(store, new, batch)
        return Done(done=new.label, count=len(new.findings), batch=batch, left=walk.left(store, case))

    return redirect(local_path(fields.get("back")), done=await with_store(request, label))


@routes.post("/reviews/{id}/undo")
async def undo(request: web.Request) -> web.Response:
    back = local_path((await posted(request)).get("back"))
    await with_store(request, lambda store: store.audits.take_back(request.match_info["id"]))
    return redirect(back, done=Done(done="undone"))


@routes.post("/audits/{id}/hold")
async def hold(request: web.Request) -> web.Response:
    on, audit_id = "hold" in await posted(request), request.match_info["id"]
    await with_store(request, lambda store: actions.set_hold(store, audit_id, on))
    back = link(audit_path(audit_id), given_for(request, AuditView))
    return redirect(back, done=Done(done="held" if on else "released"))


@routes.post("/audits/{id}/reruns")
async def rerun(request: web.Request) -> web.Response:
    fields = await posted(request)
    asked = {"detectors": fields.getall("detectors", None), "allow_redacted": "allow_redacted" in fields}
    new_id = await actions.rerun(request, request.match_info["id"], parse(Rerun, asked))
    return redirect(link(audit_path(new_id), queued=1))


@routes.post("/audits/{id}/delete")
async def delete(request: web.Request) -> web.Response:
    given = given_for(request, AuditView)
    count = await actions.delete(request, request.match_info["id"])
    return redirect(walk.list_url(given), done=Done(done="deleted", count=count))


@routes.post("/delete-tagged")
async def delete_tagged(request: web.Request) -> web.Response:
    tag = parse_known(Tagged, await posted(request)).tag
    count = await actions.delete_tagged(request, tag)
    return redirect("/audits", done=Done(done="deleted", count=count))


@routes.post("/replays")
async def pause(request: web.Request) -> web.Response:
    fields = await posted(request)
    await with_store(request, lambda store: store.ledger.set_paused("paused" in fields))
    return redirect(
        local_path(fields.get("back")), done=Done(done="paused" if "paused" in fields else "resumed")
    )
