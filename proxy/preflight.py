"""What a run needs beyond well-formed settings: somewhere to send requests, the right keys, its readers."""

import logging
import os
from collections.abc import Iterable
from urllib.parse import urlsplit

from saidwhy.detectors.reading.local import shared_models
from saidwhy.proxy.config import DEFAULT_ROUTE, REPLAY_KEY, Route, Settings, local_url
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.forwarding.egress import proxy_for
from saidwhy.proxy.readership import who_reads
from saidwhy.proxy.telemetry.backends import BACKENDS

log = logging.getLogger(__name__)


def check_upstreams(settings: Settings) -> None:
    if not _upstreams(settings):
        raise UserError("no upstream is set: pass --upstream URL")
    for route in settings.routes:
        if not settings.route(route.name).upstream:
            raise UserError(f"the route `{route.name}` has no upstream, and there is none to inherit")
    for upstream in _upstreams(settings):
        proxy_for(upstream)  # It refuses a proxy that cannot be used.


def check_no_loop(settings: Settings) -> None:
    """Our default port is also llama.cpp's. Forwarding to ourselves would go round until sockets ran out."""

    def address(url: str) -> tuple[str | None, int | None]:
        parts = urlsplit(url)
        return "127.0.0.1" if parts.hostname == "localhost" else parts.hostname, parts.port

    if address(local_url(settings.host, settings.port)) in map(address, _upstreams(settings)):
        raise UserError(
            f"an upstream is on port {settings.port}, where saidwhy would listen: pass another --port"
        )


def check_keys(settings: Settings) -> None:
    """A named key that is missing must not quietly become the caller's."""
    routes = settings.all_routes.values()
    if unread := next((route for route in routes if route.replay_key == ""), None):
        raise UserError(f"the file that {unread.replay_key_env}_FILE names is empty, or cannot be read")
    named = {route.replay_key_env for route in routes if not route.replay_key} - {REPLAY_KEY}
    judge = settings.named_judge
    for variable in filter(None, [*named, judge.api_key_env if judge else None]):
        if not os.environ.get(variable):
            shown = variable if variable.isupper() else "give the variable's name there, not the key"
            raise UserError(f"a variable named by `replay_key_env` or `api_key_env` is not set: {shown}")
    check_key_stays_home(settings)
    for name in settings.scores_to:
        proxy_for(BACKENDS[name]().url)


def check_key_stays_home(settings: Settings) -> None:
    """One provider's key must not reach another merely because a route inherited it."""
    routes = settings.all_routes
    sharing = [own for own in settings.routes if routes[own.name].replay_key_env == settings.replay_key_env]
    inheriting = [own.name for own in sharing if "replay_key_env" not in own.model_fields_set]
    naming = [own.name for own in sharing if own.name not in inheriting]
    homes = (_host(routes[name].upstream) for name in (DEFAULT_ROUTE, *naming, *inheriting))
    home = next(filter(None, homes), None)
    for name in inheriting:
        if routes[name].replay_key and (host := _host(routes[name].upstream)) != home:
            raise UserError(
                f"the route `{name}` would send {host} the replay key for {home}: "
                "give it a `replay_key_env` of its own, or `null` for none"
            )


def say_who_reads(settings: Settings, routes: Iterable[Route]) -> None:
    for sentence in who_reads(settings, routes):
        log.info("%s", sentence)
    if not settings.local_models or settings.named_judge:
        return
    if missing := shared_models().missing:
        names = " and ".join(missing)
        log.warning("local models are missing: where no model is fit to read, %s will be downloaded", names)
    if not shared_models().installed:
        log.warning("the `local` extra is not installed: where no model is fit to read, most cues are missed")


def _upstreams(settings: Settings) -> list[str]:
    return [route.upstream for route in settings.all_routes.values() if route.upstream]


def _host(url: str | None) -> str | None:
    return urlsplit(url or "").hostname
