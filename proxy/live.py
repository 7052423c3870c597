"""What forwarders see of live calls to models, sampled or not, so that audits can keep out of their way.

Times are the monotonic clock's, which the processes of one host share.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import NamedTuple

from saidwhy.proxy.exchange import Headers

Lookup = Callable[[str], str | None]
"""The value of a header, by its name in lower case."""

_KEY_IN_QUERY = re.compile(r"[?&]key=([^&]*)")
_ABOUT_LIMITS = ("x-ratelimit-", "anthropic-ratelimit-", "retry-after")


class Span(NamedTuple):
    start: float
    end: float

    @property
    def seconds(self) -> float:
        return self.end - self.start


@dataclass(frozen=True)
class LimitReport:
    """What one reply said of its key's rate limits."""

    key: str
    """A digest."""
    refused: bool
    """With a 429."""
    headers: Headers
    span: Span
    """From the request to the head of the reply."""


@dataclass
class Load:
    """One route's calls since the last report. Of a flood, only the latest are listed."""

    open: int = 0
    """In flight now."""
    served: list[Span] = field(default_factory=list)
    limit_reports: list[LimitReport] = field(default_factory=list)


@dataclass(frozen=True)
class LiveReport:
    loads: dict[str, Load]
    """By route. One that is left out has nothing in flight."""
    forwarder: str = ""
    """Its supervisor names it, so that one which is started again keeps its name."""

    def moved(self, seconds: float) -> "LiveReport":
        """For a clock that is this far ahead."""

        def move(span: Span) -> Span:
            return Span(span.start + seconds, span.end + seconds)

        def moved(load: Load) -> Load:
            limit_reports = [replace(seen, span=move(seen.span)) for seen in load.limit_reports]
            return Load(load.open, [move(span) for span in load.served], limit_reports)

        return replace(self, loads={route: moved(load) for route, load in self.loads.items()})


def key_of(header: Lookup, path: str) -> str:
    """The credential by which a provider counts a request, wherever its API carries it."""
    if key := header("x-api-key") or header("api-key") or header("x-goog-api-key"):
        return key
    if authorization := header("authorization"):
        if authorization.startswith("AWS4-"):  # All that follows the key's id changes with each request.
            return authorization.partition("/")[0]
        return authorization.rpartition(" ")[2]
    return found[1] if (found := _KEY_IN_QUERY.search(path)) else ""


def digest(key: str) -> str:
    return sha256(f"saidwhy limits {key}".encode(errors="replace")).hexdigest()[:32]


def about_limits(headers: Iterable[tuple[str, str]]) -> Headers:
    lowered = ((name.lower(), value) for name, value in headers)
    return tuple(
        (name, value) for name, value in lowered if name.startswith(_ABOUT_LIMITS) and value.isascii()
    )
