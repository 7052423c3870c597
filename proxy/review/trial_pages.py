"""The pages on which a fix is written, priced and tried."""

from hashlib import sha256

from aiohttp import web

from saidwhy.proxy import trial as words
from saidwhy.proxy.fixes.suggestion import shared_system, suggest
from saidwhy.proxy.review import problems, trials
from saidwhy.proxy.review.inputs import Batch, parse, parse_known, posted
from saidwhy.proxy.review.responses import page, redirect, view
from saidwhy.proxy.review.site import BACKEND, TurnedDown, with_store
from saidwhy.proxy.review.trials import Proposal
from saidwhy.proxy.store import Store

routes = web.RouteTableDef()


@view(routes, "/problems/{id}/fix")
def show_form(request: web.Request, store: Store) -> web.Response:
    """It opens on the suggestion, or on an earlier trial's fix."""
    earlier = store.trials.get(request.query.get("from", ""))
    fix = earlier.fix if earlier else suggest(store, problems.fetch(store, request.match_info["id"]))
    return _form(request, store, Proposal.model_construct(**dict(fix)), is_suggested=not earlier)


@routes.post("/problems/{id}/fix")
async def price_or_run(request: web.Request) -> web.Response:
    """A fix runs only if it is the very one whose cost was shown."""
    form = await posted(request)
    names = [name for name in form.get("leave_out", "").split(",") if name.strip()]
    system = form.get("system", "") if "replace" in form else None
    asked = parse_known(Proposal, {**form, "leave_out": names, "system": system})
    if "run" in form and form.get("priced") == _digest(asked):
        trial = await trials.start(
            request, request.match_info["id"], asked, parse(Batch, {"batch": form["run"]}).batch
        )
        return redirect(f"/trials/{trial.id}")
    return await with_store(request, lambda store: _form(request, store, asked, was_changed="run" in form))


@view(routes, "/trials/{id}")
def show_trial(request: web.Request, store: Store) -> web.Response:
    trial = trials.fetch(store, request.app[BACKEND].settings, request.match_info["id"])
    rows = [
        (case, store.audits.get(case.audit_id), case.result and store.audits.get(case.id))
        for case in trial.cases
    ]
    problem = store.problems.get(trial.problem)
    response = page(request, "trial.html", trial=trial, rows=rows, problem=problem, words=words)
    if trial.status == "running":
        response.headers["Refresh"] = "3"
    return response


@routes.post("/trials/{id}/stop")
async def stop(request: web.Request) -> web.Response:
    return redirect(f"/trials/{(await trials.stop_trial(request, request.match_info['id'])).id}")


def _form(
    request: web.Request, store: Store, asked: Proposal, is_suggested: bool = False, was_changed: bool = False
) -> web.Response:
    problem = problems.fetch(store, request.match_info["id"])
    try:
        plan, mistake = trials.prepare(store, request.app[BACKEND].settings, problem.id, asked)[1], None
    except TurnedDown as refusal:  # What was typed stays on the page.
        plan, mistake = None, str(refusal).removeprefix("`leave_out`: ")
    return page(
        request,
        "fix.html",
        problem=problem,
        asked=asked,
        plan=plan,
        mistake=mistake,
        priced=_digest(asked),
        served_system=shared_system(store, problem),
        is_suggested=is_suggested and asked.fix != words.Fix(),
        was_changed=was_changed,
        earlier=store.trials.of_problem(problem.id),
        words=words,
        most=trials.MOST_CASES,
    )


def _digest(asked: Proposal) -> str:
    return sha256(asked.model_dump_json().encode()).hexdigest()
