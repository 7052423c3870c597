"""Who reads prose on each route, as far as the settings tell."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from saidwhy.detectors import registry
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.proxy.config import Route, Settings


def replays_on(route: Route, also: Sequence[Detector] = ()) -> bool:
    """Whether any of the route's detectors, or of these others, makes replays."""
    chosen = [*map(registry.load, route.detectors or PROFILES[route.profile].always), *also]
    return any(detector.replays for detector in chosen)


def why_unread(settings: Settings, route: Route, also: Sequence[Detector] = ()) -> str | None:
    """Why these settings give a route no reader, if they do not. `also` are the detectors of one audit."""
    if settings.named_judge:
        return None
    if settings.judge == "none":
        return "`judge` is `none`"
    if route.upstream is None:
        return "there is no upstream, and `judge` names no model"
    if settings.judge is None and not replays_on(route, also):
        return "none of the chosen detectors replays, and `judge` is not `served`"
    return None


def who_reads(settings: Settings, routes: Iterable[Route]) -> list[str]:
    """A sentence for each kind of route among these."""
    names = defaultdict(list)
    for route in routes:
        names[_who(settings, route)].append(route.name)
    return [f"{who} (on {', '.join(its)})" if len(names) > 1 else who for who, its in names.items()]


def _who(settings: Settings, route: Route) -> str:
    if why := why_unread(settings, route):
        return f"no model reads prose: {why}"
    if settings.dry_run:
        return "no model reads prose in a dry run"
    if judge := settings.named_judge:
        return f"the judge {judge.model} reads prose"
    return "each served model reads its own replies, once it has passed the reading exam"
