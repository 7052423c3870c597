"""Factors, in the API and on their page."""

from aiohttp import web

from saidwhy.proxy.factor import FactorLabel, FactorList, RouteFactor
from saidwhy.proxy.review import factor_chart
from saidwhy.proxy.review.inputs import Input, Text, given_for, parse, parse_known, posted
from saidwhy.proxy.review.openapi import Operation
from saidwhy.proxy.review.render import link
from saidwhy.proxy.review.responses import page, redirect, view
from saidwhy.proxy.review.site import TurnedDown, with_store
from saidwhy.proxy.store import Store

routes = web.RouteTableDef()


class OfRoute(Input):
    route: Text | None = None


class FactorReview(Input):
    label: FactorLabel


async def list_factors(request: web.Request, query: OfRoute) -> FactorList:
    """List the fields that recur in prompts, with how far each moves decisions and how often it is cited.

    A route has a study for each model, prompt and log. The latest comes first.
    """
    return await with_store(request, lambda store: store.factors.listing(query.route))


async def review_factor(request: web.Request, id: str, body: FactorReview) -> RouteFactor:
    """Label a `hidden` or `idle` factor. `confirmed` opens its problem, and `false_alarm` withdraws it."""
    if not (factor := await with_store(request, lambda store: store.factors.review(id, body.label))):
        raise TurnedDown(404, "No hidden or idle factor has this id.")
    return factor


OPERATIONS = (
    Operation("GET", "/api/factors", list_factors, FactorList, query=OfRoute),
    Operation("POST", "/api/factors/{id}/reviews", review_factor, RouteFactor, body=FactorReview, status=201),
)


@view(routes, "/factors")
def show_factors(request: web.Request, store: Store) -> web.Response:
    route = parse(OfRoute, given_for(request, OfRoute)).route
    found, studied = store.factors.listing(route), store.factors.routes()
    return page(request, "factors.html", found=found, route=route, routes=studied, layout=factor_chart)


@routes.post("/factors/{id}/reviews")
async def label_factor(request: web.Request) -> web.Response:
    review = parse_known(FactorReview, await posted(request))
    factor = await review_factor(request, request.match_info["id"], review)
    return redirect(link("/factors", route=factor.route))
