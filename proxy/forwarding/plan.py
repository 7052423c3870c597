"""What a forwarder is told, and what it answers."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class RoutePlan:
    name: str
    upstream: str | None = field(repr=False)  # Its path may hold a token.
    """None answers 404."""
    sample_rate: float
    path: str | None = None
    """The request's path starts with this."""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    """The request has each of these, with exactly this value."""
    named_only: bool = False
    """Reached only through `X-Saidwhy-Route`."""


@dataclass(frozen=True)
class Plan:
    """A forwarder's first message. A later one replaces it for new requests."""

    routes: tuple[RoutePlan, ...]
    """The first that matches wins, and the last takes whatever is left."""
    auditable: re.Pattern[str]
    """Found in the path of a POST to an API that the auditor reads."""
    trust_headers: bool
    keep_everything: bool
    max_body: int
    """Bytes of request, or of reply, past which an exchange is not copied."""
    drain_seconds: float
    tick_seconds: float = 1
    """How often stalled connections are looked for. Their limits are counted in these ticks."""


@dataclass(frozen=True)
class Ready:
    """From a forwarder: it accepts requests."""


@dataclass(frozen=True)
class Shortage:
    """From a forwarder: it has run out of file descriptors, or has enough again."""

    short: bool


@dataclass(frozen=True)
class Drain:
    """To a forwarder: stop accepting, let open streams finish, report and exit."""


_VERSION = r"/v\d+(?:(?:alpha|beta)\d*)?"
_ENDS_IN_VERSION = re.compile(rf"(?<!/){_VERSION}(/openai)?$")  # Not a host called `v1`.
_OPENS_WITH_VERSION = re.compile(rf"({_VERSION})(?:/openai)?(?=[/?]|$)")


def upstream_url(upstream: str, raw_path: str) -> str:
    """Append a path and query, as sent, to an upstream. Where both name a version, the upstream's wins."""
    base = upstream.rstrip("/")
    if (ending := _ENDS_IN_VERSION.search(base)) and (opening := _OPENS_WITH_VERSION.match(raw_path)):
        return base + raw_path[opening.end(0 if ending[1] else 1) :]
    return base + raw_path
