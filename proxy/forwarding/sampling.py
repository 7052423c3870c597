"""Which route a request takes, and whether it is drawn for an audit."""

import random
from collections.abc import Callable
from functools import lru_cache

from saidwhy.proxy.exchange import Outcome, Trigger
from saidwhy.proxy.forwarding.headers import AUDIT_KEY, REPLAY_KEY, TAGS_KEY
from saidwhy.proxy.forwarding.message import Message, text
from saidwhy.proxy.forwarding.plan import Plan, RoutePlan

_WISHES: dict[bytes, Trigger | Outcome] = {b"never": Outcome.OPTED_OUT, b"always": "forced"}


def match_route(plan: Plan, request: Message) -> RoutePlan:
    for route in plan.routes[:-1]:
        if not route.named_only and _admits(route, request):
            return route
    return plan.routes[-1]


def named_route(plan: Plan, name: bytes, request: Message) -> RoutePlan | None:
    """A name is no way round a match, to which the operator may have tied a key or a budget."""
    return next((one for one in plan.routes if one.name == text(name) and _admits(one, request)), None)


def _admits(route: RoutePlan, request: Message) -> bool:
    return text(request.start).startswith(route.path or "") and all(
        value in map(text, request.all(name.lower().encode())) for name, value in route.headers.items()
    )


def draw(plan: Plan, route: RoutePlan, request: Message) -> Trigger | Outcome:
    """Why the exchange is to be copied, or else the outcome that says why not."""
    if request.method != b"POST" or not _auditable(plan.auditable.search, request.start):
        return Outcome.UNKNOWN_API
    if plan.trust_headers and REPLAY_KEY in request.values:
        return Outcome.REPLAY
    if plan.trust_headers and (wish := request.values.get(AUDIT_KEY)) and wish.lower() in _WISHES:
        return _WISHES[wish.lower()]
    if random.random() < route.sample_rate:
        return "sampled"
    return "kept" if plan.keep_everything else Outcome.NOT_SAMPLED


@lru_cache(64)
def _auditable(search: Callable[[str], object], target: bytes) -> bool:
    return bool(search(text(target).partition("?")[0]))


def read_tags(request: Message) -> dict[str, str]:
    """`k=v,k=v`. A key alone has an empty value."""
    tags = text(b",".join(request.all(TAGS_KEY))).encode(errors="replace").decode()
    pairs = (item.partition("=") for item in tags.split(","))
    return {key.strip(): value.strip() for key, _, value in pairs if key.strip()}
