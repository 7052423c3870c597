"""The list of problems, each one's page, and the forms on it."""

from collections import Counter

from aiohttp import web

from saidwhy.proxy.factor import SOURCE
from saidwhy.proxy.review import cases, factor_chart, problems, walk
from saidwhy.proxy.review.forms import batch_of
from saidwhy.proxy.review.inputs import AuditView, Done, given_for, parse, parse_known, posted
from saidwhy.proxy.review.pages import route_names
from saidwhy.proxy.review.render import problem_path
from saidwhy.proxy.review.responses import page, redirect, view
from saidwhy.proxy.review.site import with_store
from saidwhy.proxy.store import Store

routes = web.RouteTableDef()

_A_PAGE = 20


@view(routes, "/problems")
def show_problems(request: web.Request, store: Store) -> web.Response:
    given = given_for(request, problems.Choice)
    choice = parse(problems.Choice, {"limit": _A_PAGE, **given})
    found, end = problems.listing(store, choice), choice.offset + choice.limit
    counts: Counter[str] = Counter()
    for (_, status), count in store.problems.counts(choice.route).items():
        counts[status] += count
    return page(
        request,
        "problems.html",
        given={name: value for name, value in given.items() if name != "offset"},
        filters=choice,
        problems=found.items,
        counts=counts,
        more=end if end < found.total else None,
        routes=route_names(request, store),
    )


@view(routes, "/problems/{id}")
def show_problem(request: web.Request, store: Store) -> web.Response:
    problem = problems.fetch(store, request.match_info["id"])
    own = AuditView(detector=problem.detector)
    stored = ((example, store.audits.get(example.audit_id)) for example in problem.examples)
    examples = [(example, audit, cases.shown(audit, own)) for example, audit in stored if audit]
    factors = store.factors.listing(problem.route).items if problem.detector == SOURCE else []
    factor = next((one for one in factors if one.problem == problem.id), None)
    study = [one for one in factors if factor and one.study == factor.study]
    return page(
        request,
        "problem.html",
        problem=problem,
        examples=examples,
        factor=factor,
        study=study,
        layout=factor_chart,
    )


@routes.post("/problems/{id}/status")
async def decide(request: web.Request) -> web.Response:
    fields, problem_id = await posted(request), request.match_info["id"]
    decision = parse_known(problems.Decision, {"note": "", **fields})
    await with_store(request, lambda store: problems.decide(store, problem_id, decision))
    return redirect(problem_path(problem_id), done=Done(done="saved", batch=batch_of(fields)))


@routes.post("/problems/{id}/reviews")
async def label_all(request: web.Request) -> web.Response:
    fields, problem_id = await posted(request), request.match_info["id"]
    judgement, batch = parse_known(problems.FlagsJudgement, fields), batch_of(fields)

    def label(store: Store) -> Done:
        problems.label_all(store, problem_id, judgement, batch)
        left = walk.left(store, AuditView(problem=problem_id))
        return Done(done=judgement.label, count=store.audits.batch_size(batch), batch=batch, left=left)

    return redirect(problem_path(problem_id), done=await with_store(request, label))
