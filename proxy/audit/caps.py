"""Which caps a call is booked against."""

from dataclasses import replace
from typing import Literal

from saidwhy.proxy.config import Route, Settings
from saidwhy.proxy.store.ledger import Cap

Share = Literal["always", "occasional"]

DRY_RUN = Cap("dry_run")
"""Where a dry run books what it would have spent."""

_SHARES: dict[Share, float] = {"always": 2 / 3, "occasional": 1 / 3}
_READING_SHARE, _READING_BURST = 0.5, 0.4


def user_caps(settings: Settings, route: Route, paced: bool) -> list[Cap]:
    """What every call on this route spends under."""
    return [_overall_cap(settings, paced), _route_cap(route, paced)]


def reading_caps(settings: Settings, route: Route, paced: bool) -> list[Cap]:
    """Readings find most for their tokens, so they go first. Half the budget is the most that they take."""
    overall, own = user_caps(settings, route, paced)
    if not paced:
        return [overall, own]
    share = replace(_part_of(settings, "reading", _READING_SHARE), burst=_READING_BURST)
    return [replace(overall, overdraws=True), own, share]


def share_cap(settings: Settings, share: Share) -> Cap:
    """A profile's occasional detectors have a third of the budget, so that neither kind starves the other."""
    return _part_of(settings, share, _SHARES[share])


def limits(settings: Settings) -> list[Cap]:
    """The caps that the user set."""
    routes = [r for r in settings.routes if r.daily_tokens is not None or r.daily_dollars is not None]
    return [_overall_cap(settings, paced=True), *(_route_cap(route, paced=True) for route in routes)]


def _part_of(settings: Settings, name: str, part: float) -> Cap:
    dollars = settings.daily_dollars
    return Cap(f"share:{name}", int(settings.daily_tokens * part), dollars and dollars * part, paced=True)


def _overall_cap(settings: Settings, paced: bool) -> Cap:
    return Cap("all", settings.daily_tokens, settings.daily_dollars, paced)


def _route_cap(route: Route, paced: bool) -> Cap:
    return Cap(f"route:{route.name}", route.daily_tokens, route.daily_dollars, paced)
