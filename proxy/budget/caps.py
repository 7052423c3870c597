"""The caps that the settings give."""

from collections import Counter
from collections.abc import Mapping

from saidwhy.detectors.core.finding import OVER_BUDGET
from saidwhy.proxy.budget.pace import Pace
from saidwhy.proxy.config import Route, Settings
from saidwhy.proxy.store import Store
from saidwhy.proxy.store.ledger import Amount, Cap
from saidwhy.proxy.store.stats import Window

DRY_RUN = Cap("dry_run")
"""Where a dry run books what it would have spent."""
IF_CUED = Cap("dry_run_cued")
"""Where it books what would come on top if every request held a cue, which it has no reader to tell."""
UNPRICED = Cap("unpriced")
"""Counts the tokens that no total of dollars covers."""


def caps_of(settings: Settings, route: Route) -> tuple[Cap, ...]:
    """What every call on this route spends under."""
    return _overall_cap(settings), _route_cap(route)


def share_of(settings: Settings, route: Route) -> tuple[Cap, ...]:
    """What studies of factors spend under besides."""
    share = route.factor_share
    return tuple(
        Cap(
            f"factors:{cap.scope}",
            cap.tokens and int(cap.tokens * share),
            cap.dollars and cap.dollars * share,
        )
        for cap in caps_of(settings, route)
    )


def dry_run_estimate(spent: Mapping[str, Amount]) -> tuple[Amount, Amount]:
    """From a day's ledger: the cost of what a dry run saw, and the cost if every request held a cue."""
    return spent[DRY_RUN.scope], spent[DRY_RUN.scope] + spent[IF_CUED.scope]


def withheld(store: Store) -> Counter[str | None]:
    """The checks that the budget left undone in the last day: by route, and under None for all routes."""
    hour = int(store.ledger.clock() // 3600)
    found = store.stats.findings(Window(hour - 24, hour + 1), "route", "reason")
    counts: Counter[str | None] = Counter()
    for (route, reason), count in found.items():
        if reason in OVER_BUDGET:
            counts.update({route: count, None: count})
    return counts


def standing(store: Store, settings: Settings) -> dict[str | None, Pace]:
    """The caps that the user set, by route. That on all routes together comes first, under None.

    A cap that has withheld nothing was enough, so it is shown no demand, however busy an hour has been.
    """
    ledger, undone = store.ledger, withheld(store)
    routes = [r for r in settings.routes if r.daily_tokens is not None or r.daily_dollars is not None]
    caps = [(None, _overall_cap(settings)), *((route.name, _route_cap(route)) for route in routes)]
    spent, demand, now = ledger.spent(), ledger.demand(hours=24), ledger.clock() / 3600
    return {route: Pace(cap, spent[cap.scope], demand if undone[route] else {}, now) for route, cap in caps}


def _overall_cap(settings: Settings) -> Cap:
    return Cap("all", settings.daily_tokens, settings.daily_dollars)


def _route_cap(route: Route) -> Cap:
    return Cap(f"route:{route.name}", route.daily_tokens, route.daily_dollars)
