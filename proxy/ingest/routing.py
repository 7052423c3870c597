"""Which route takes a call that the proxy did not see, and whether that route's upstream may be sent it."""

from collections.abc import Iterable
from dataclasses import replace
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.config import Route
from saidwhy.proxy.offline.forms.calls import Origin
from saidwhy.proxy.provenance import Provenance
from saidwhy.proxy.providers import with_model
from saidwhy.proxy.providers.apis import APIS
from saidwhy.proxy.providers.hosts import known_provider, standard_name

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_USUAL_PORTS = {"http": 80, "https": 443}
_VENDORS = ("openai", "anthropic", "gcp.gemini")
"""Each speaks only its own API, and Chat. A gateway or a cloud may speak any."""
_TO_SET = "To send it there all the same, give a route `match.service` or `match.model` for it."


def route_for(origin: Origin, routes: Iterable[Route]) -> Route:
    """The last route takes whatever is left."""
    *own, default = routes
    return next((route for route in own if _names(route, origin)), default)


def placed(exchange: ParsedExchange, origin: Origin, route: Route) -> ParsedExchange:
    """On this route, and barred from its upstream unless that is where the call was made."""
    exchange = exchange.with_fields(route=route.name)
    if why := _why_elsewhere(origin, exchange.prompt.api, route):
        provenance = exchange.provenance or Provenance(origin.source)
        return replace(exchange, provenance=replace(provenance, elsewhere=why))
    if origin.alias and not (_is_host(origin, route.upstream) or known_provider(route.upstream)):
        # The upstream is not the provider, so it is the gateway.
        return replace(exchange, prompt=with_model(exchange.prompt, origin.alias), served_by=None)
    return exchange


def as_served(origin: Origin, exchange: ParsedExchange, routes: Iterable[Route]) -> Origin:
    """A record of our own export names no host, but it names the route that served it."""
    if not exchange.about.get("rerun_of"):
        return origin
    served = next((route.upstream for route in routes if route.name == exchange.about["route"]), None)
    return replace(origin, address=served or "")


def was_sent_to(origin: Origin, port: int | None) -> bool:
    """Whether the call was made to this port of the caller's own machine."""
    return port is not None and _endpoint(origin.address) == (_LOOPBACK[0], port)


def went_to_a_provider(origin: Origin) -> bool:
    """Whether its recorded host is a known provider's, and so not a proxy's."""
    host, _ = _endpoint(origin.address)
    return bool(host and ":" not in host and known_provider(f"//{host}"))


def _names(route: Route, origin: Origin) -> bool:
    if not (match := route.match) or not match.takes_ingested:
        return False
    return match.service in (None, origin.service) and fnmatchcase(origin.model, match.model or "*")


def _why_elsewhere(origin: Origin, api: str, route: Route) -> str | None:
    """It names no host, since the sender wrote that."""
    if route.upstream is None:
        return f"Not replayed: the route `{route.name}` has no upstream. Set `upstream`."
    if _names(route, origin):
        return None
    ours = f"the upstream of the route `{route.name}`"
    if origin.address:
        if _is_host(origin, route.upstream):
            return None
        return f"Not replayed: the call was made to another host than {ours}. {_TO_SET}"
    if origin.provider:
        if standard_name(origin.provider) == known_provider(route.upstream):
            return None
        return f"Not replayed: the call names no host, and its provider is not known to be {ours}. {_TO_SET}"
    if origin.source:
        return (
            f"Not replayed: the call names no host or provider, so it may not have gone to {ours}. {_TO_SET}"
        )
    # One of our own forms. Its sender wrote it for this upstream, unless it is in another vendor's API.
    vendor = known_provider(route.upstream)
    if vendor in _VENDORS and api != "openai-chat" and APIS[api].provider != vendor:
        return f"Not replayed: the call is in the API of another provider than {ours}. {_TO_SET}"
    return None


def _is_host(origin: Origin, upstream: str | None) -> bool:
    (host, port), (our_host, our_port) = _endpoint(origin.address), _endpoint(upstream or "")
    return host == our_host and port in (None, our_port)


def _endpoint(address: str) -> tuple[str | None, int | None]:
    try:
        url = urlsplit(address if "//" in address else f"//{address}")
        host = _LOOPBACK[0] if url.hostname in _LOOPBACK else url.hostname
        return host, url.port or _USUAL_PORTS.get(url.scheme)
    except ValueError:
        return None, None
