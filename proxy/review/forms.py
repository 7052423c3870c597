"""What the pages' forms post to. Each does its work and redirects, so a reload repeats nothing."""

import re

from aiohttp import web
from multidict import MultiDict

from saidwhy.proxy.review import access, actions, cases
from saidwhy.proxy.review.inputs import Case, NewReview, Rerun, Tagged, given_for, parse
from saidwhy.proxy.review.pages import page, redirect, without_finding
from saidwhy.proxy.review.render import audit_path, link
from saidwhy.proxy.review.site import BACKEND, Problem, with_store
from saidwhy.proxy.store import Store

routes = web.RouteTableDef()

# Browsers read `//host` and `/\host` as another site, and drop tabs and line ends first.
_LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


async def _fields(request: web.Request) -> MultiDict[str]:
    try:
        posted = await request.post()
    except (ValueError, LookupError):
        raise Problem(400, "The form could not be read.") from None
    return MultiDict((name, value) for name, value in posted.items() if isinstance(value, str) and value)


def _back(request: web.Request) -> web.Response:
    return redirect(link(audit_path(request.match_info["id"]), given_for(request, Case)))


@routes.post("/audits/{id}/reviews")
async def review(request: web.Request) -> web.Response:
    """Label the finding in view, and move on if the case was reached from a queue."""
    new = parse(NewReview, dict(await _fields(request)))
    given = without_finding(given_for(request, Case))
    case, here = parse(Case, given), audit_path(request.match_info["id"])

    def label(store: Store) -> str:
        audit = actions.fetch(store, request.match_info["id"])
        actions.add_review(store, audit, new)
        if new.label == "sound" and not audit.flagged:
            for detector in cases.other_passes(audit, new.detector):
                actions.add_review(store, audit, new.model_copy(update={"detector": detector, "note": ""}))
        if not given:
            return link(here, finding=new.detector)
        if flag := cases.next_flag(actions.fetch(store, audit.id), case):
            return link(here, given, finding=flag.detector)
        return link(f"{here}/next", given)

    return redirect(await with_store(request, label))


@routes.post("/audits/{id}/hold")
async def hold(request: web.Request) -> web.Response:
    on = "hold" in await _fields(request)
    await with_store(request, lambda store: actions.set_hold(store, request.match_info["id"], on))
    return _back(request)


@routes.post("/audits/{id}/reruns")
async def rerun(request: web.Request) -> web.Response:
    fields = await _fields(request)
    asked = {"detectors": fields.getall("detectors", None), "allow_redacted": "allow_redacted" in fields}
    new_id = await actions.rerun(request, request.match_info["id"], parse(Rerun, asked))
    return redirect(link(audit_path(new_id), queued=1))


@routes.post("/audits/{id}/delete")
async def delete(request: web.Request) -> web.Response:
    await with_store(request, lambda store: actions.delete(store, request.match_info["id"]))
    return page(request, "message.html", title="Deleted", message="The audit and its text are gone.")


@routes.post("/delete-tagged")
async def delete_tagged(request: web.Request) -> web.Response:
    tag = parse(Tagged, dict(await _fields(request))).tag
    count = await with_store(request, lambda store: actions.delete_tagged(store, tag))
    return page(
        request, "message.html", title="Deleted", message=f"Audits deleted with their text: {count:,}."
    )


@routes.post("/replays")
async def pause(request: web.Request) -> web.Response:
    paused = "paused" in await _fields(request)
    await with_store(request, lambda store: store.ledger.set_paused(paused))
    return redirect("/")


@routes.get("/login")
async def login_form(request: web.Request) -> web.Response:
    token = access.token_of(request.app[BACKEND].settings)
    return page(request, "login.html", to="/") if token else redirect("/")


@routes.post("/login")
async def log_in(request: web.Request) -> web.Response:
    fields, settings = await _fields(request), request.app[BACKEND].settings
    to = fields.get("to", "/")
    to = to if _LOCAL_PATH.fullmatch(to) else "/"
    token = access.token_of(settings)
    if not (token and access.matches(fields.get("token", "").strip(), token)):
        return page(request, "login.html", 401, to=to, wrong=True)
    response = redirect(to)
    response.set_cookie(
        access.COOKIE,
        access.new_session(token),
        max_age=access.SESSION_SECONDS,
        httponly=True,
        samesite="Lax",  # Under Strict, every link from Grafana would ask for the token again.
        secure=request.headers.get("Origin", "").startswith("https://"),  # TLS ends at a proxy, if anywhere.
    )
    return response


@routes.post("/logout")
async def log_out(request: web.Request) -> web.Response:
    response = redirect("/login")
    response.del_cookie(access.COOKIE)
    return response
