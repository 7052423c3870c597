"""Model calls in traces. A convention is one file with three functions, and one line in `_MODULES`."""

from dataclasses import replace
from importlib import import_module
from typing import Protocol

from saidwhy.proxy.offline.forms.calls import LoggedCall, Origin, Rebuilt, assemble
from saidwhy.proxy.offline.forms.traces import genai
from saidwhy.proxy.offline.forms.traces.span import Span
from saidwhy.proxy.providers.bodies import expecting
from saidwhy.proxy.providers.places import listed


class Convention(Protocol):
    def wrote(self, span: Span) -> bool:
        """Whether this is its record of a call to a chat model."""

    def origin(self, span: Span) -> Origin:
        """Asked of every call, so it reads little. What all spans have alike is filled in for it."""

    def rewrite(self, span: Span) -> Rebuilt: ...


_MODULES = (
    "langfuse",
    "pydantic_ai",
    "openinference",
    "openllmetry",
    "genai_logs",
    "genai",
)
"""The first that knows a span reads it."""
_CONVENTIONS: list[Convention] = [import_module(f"{__name__}.{module}") for module in _MODULES]
_WISHES = {f"x-saidwhy-{name}": f"saidwhy.{name}" for name in ("audit", "tags", "replay")}
"""Each header, and the attribute that stands for it."""


def convention_of(span: Span) -> Convention | None:
    if span.scope == "saidwhy" or "saidwhy.audit.id" in span.attributes:  # One of our findings.
        return None
    return next((convention for convention in _CONVENTIONS if convention.wrote(span)), None)


def awaits_logs(span: Span) -> bool:
    """Whether it is a call whose messages may be on their way as log records."""
    return convention_of(span) is genai and not span.failed and genai.MESSAGES not in span.attributes


def call_of(span: Span) -> LoggedCall | None:
    """None for any span but a call to a chat model. Raises `Unreadable`."""
    with expecting("a model call as its convention writes one"):
        if (convention := convention_of(span)) is None:
            return None
        origin = convention.origin(span)
        origin = replace(
            origin,
            service=span.service,
            trace_id=span.trace_id,
            span_id=span.span_id,
            began=span.began,
            ended=span.ended,
            failed=span.failed or origin.failed,
            wishes=_wishes(span),
        )

    def rebuilt() -> Rebuilt:
        with expecting("a model call as its convention writes one"):
            return convention.rewrite(span)

    return LoggedCall(origin, lambda: assemble(origin, rebuilt()), lambda: rebuilt().last_turn)


def _wishes(span: Span) -> dict[str, str]:
    get = span.attributes.get
    found = {name: get(short) or get(f"http.request.header.{name}") for name, short in _WISHES.items()}
    return {name: ",".join(map(str, listed(value))) for name, value in found.items() if value}
