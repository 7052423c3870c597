"""Which route a request takes, and whether it is drawn for an audit."""

import random

from multidict import CIMultiDictProxy

from saidwhy.proxy.exchange import Outcome, Trigger
from saidwhy.proxy.forwarding.headers import AUDIT, REPLAY, TAGS
from saidwhy.proxy.forwarding.plan import Plan, RoutePlan


def match_route(plan: Plan, path: str, headers: CIMultiDictProxy[str]) -> RoutePlan:
    for route in plan.routes[:-1]:
        if not route.named_only and _admits(route, path, headers):
            return route
    return plan.routes[-1]


def named_route(plan: Plan, name: str, path: str, headers: CIMultiDictProxy[str]) -> RoutePlan | None:
    """A name is no way round a match, to which the operator may have tied a key or a budget."""
    return next((one for one in plan.routes if one.name == name and _admits(one, path, headers)), None)


def _admits(route: RoutePlan, path: str, headers: CIMultiDictProxy[str]) -> bool:
    return path.startswith(route.path or "") and all(
        value in headers.getall(name, ()) for name, value in route.headers.items()
    )


def draw(
    plan: Plan, route: RoutePlan, method: str, path: str, wishes: CIMultiDictProxy[str]
) -> Trigger | Outcome:
    """Why the exchange is to be copied, or else the outcome that says why not."""
    if method != "POST" or not plan.auditable.search(path):
        return Outcome.UNKNOWN_API
    if REPLAY in wishes:
        return Outcome.REPLAY
    wish = wishes.get(AUDIT, "").lower()
    if wish == "never":
        return Outcome.OPTED_OUT
    if wish == "always":
        return "forced"
    if random.random() < route.sample_rate:
        return "sampled"
    return "kept" if plan.keep_everything else Outcome.NOT_SAMPLED


def read_tags(wishes: CIMultiDictProxy[str]) -> dict[str, str]:
    """`k=v,k=v`. A key alone has an empty value."""
    text = ",".join(wishes.getall(TAGS, ())).encode(errors="replace").decode()
    pairs = (item.partition("=") for item in text.split(","))
    return {key.strip(): value.strip() for key, _, value in pairs if key.strip()}
