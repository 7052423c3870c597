"""A model call as a log or a trace recorded it: first what is cheap to know, then the whole exchange."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.offline.forms import chat, native
from saidwhy.proxy.offline.forms.dialects import in_dialect
from saidwhy.proxy.offline.forms.parameters import GROUPS, misfits
from saidwhy.proxy.offline.forms.turns import as_chat
from saidwhy.proxy.offline.forms.usage import logged_usage
from saidwhy.proxy.offline.forms.values import decoded, fields, first
from saidwhy.proxy.provenance import EXTENTS, Extent, Provenance
from saidwhy.proxy.providers import storable
from saidwhy.proxy.providers.bodies import Json, expecting
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.places import json_text, listed
from saidwhy.proxy.tenancy import TENANT, narrowed

FULLER_SOURCE = (
    "send these calls through the proxy, or trace them with OpenInference, which keeps whole bodies"
)


@dataclass(frozen=True)
class Origin:
    """All that routing and sampling go by. An empty field was not recorded."""

    source: str = ""
    """Empty for saidwhy's own forms."""
    service: str = ""
    address: str = ""
    """A host, a host and port, or a URL. It is compared with the upstream, and never called."""
    provider: str = ""
    model: str = ""
    alias: str = ""
    """The name under which the gateway that recorded it offers the model."""
    response_id: str = ""
    request_id: str = ""
    trace_id: str = ""
    span_id: str = ""
    caller: str = ""
    """What a gateway knows the caller's key by."""
    began: float = 0.0
    ended: float = 0.0
    failed: bool = False
    wishes: Mapping[str, str] = field(default_factory=dict)
    """The call's `X-Saidwhy-*` headers, named in lower case."""


class Loss(NamedTuple):
    extent: Extent
    what: str
    mend: str


@dataclass(repr=False)  # No repr: it holds text.
class Rebuilt:
    line: Json
    """In the chat or the native form."""
    losses: list[Loss] = field(default_factory=list)
    dialect: str = ""
    """The provider whose own API was called, where `line` had to be written as Chat."""

    def lose(self, extent: Extent, what: str, mend: str) -> None:
        self.losses.append(Loss(extent, what, mend))

    def lose_text(self, mend: str, *, turns: bool, reply: bool) -> None:
        """Blanks stand for what is lost, so that the call still gets a record which says so."""
        if turns:
            self.line["messages"] = [{"role": "user", "content": ""}]
            self.lose("turns", "the messages", mend)
        if reply:
            self.line["response"] = ""
            self.lose("reply", "the reply", mend)

    def drop_misfits(self) -> None:
        """The call was served, so a parameter that no provider would take was spoilt by its tracer."""
        for holder in (self.line, *(fields(self.line.get(group)) for group in GROUPS)):
            for name in misfits(holder):
                del holder[name]
                self.lose("detail", f"the true value of `{name}`", FULLER_SOURCE)

    def answer(
        self, message: Json, finish: Any, *, id: str, model: str, input_tokens: int, output_tokens: int
    ) -> None:
        """Give it a reply from the pieces that a span keeps apart."""
        self.line["response"] = {
            "id": id,
            "model": model,
            "choices": [{"message": as_chat(message), "finish_reason": text(finish).lower() or None}],
            "usage": {"prompt_tokens": input_tokens, "completion_tokens": output_tokens},
        }

    @property
    def last_turn(self) -> str:
        """Its text, found without reading the whole request."""
        asked = decoded(first(self.line, "messages", "input"))
        turns = listed(first(asked, "messages", "input") if isinstance(asked, dict) else asked) or [""]
        content = at(turns[-1], "content") or turns[-1]
        return content if isinstance(content, str) else "".join(text(at(p, "text")) for p in listed(content))

    def holds(self, placeholder: str, key: str = "messages") -> bool:
        return placeholder in json_text(self.line.get(key))


@dataclass(frozen=True, repr=False)
class LoggedCall:
    origin: Origin
    parse: Callable[[], ParsedExchange]
    """Does the dear part of the reading, which most calls never need. Raises `Unreadable`."""
    last_turn: Callable[[], str] = str
    """Of a span, by which another tracer's record of the same call is known. Raises `Unreadable`."""


def assemble(origin: Origin, rebuilt: Rebuilt, logged: Json | None = None) -> ParsedExchange:
    """`logged` is the line before it was rewritten, which may count the tokens better."""
    line = rebuilt.line
    if origin.source:
        rebuilt.drop_misfits()
    with expecting("in a form that saidwhy reads"):
        prompt, served = native.read(line) if native.is_native(line) else chat.read(line)
        prompt = in_dialect(prompt, rebuilt.dialect)
        served = replace(served, usage=served.usage.filled(logged_usage(logged or line)))
    request_id = origin.request_id or origin.response_id or origin.span_id
    exchange = ParsedExchange.of(prompt, served, request_id=request_id or None)
    if origin.trace_id:
        exchange = exchange.with_fields(trace_id=origin.trace_id)
    if origin.span_id:
        exchange = replace(exchange, headers=(("traceparent", f"00-{origin.trace_id}-{origin.span_id}-01"),))
    tags = origin.wishes.get("x-saidwhy-tags", "")
    if origin.caller or tags:
        tenant = narrowed(origin.caller, (item.partition("=")[::2] for item in tags.split(",")))
        exchange = replace(exchange, headers=(*exchange.headers, (TENANT, tenant)))
    if not origin.source:
        return exchange
    if not prompt.model and origin.span_id:
        rebuilt.lose("detail", "the model's name", "export the application's traces as well as its logs")
    if exchange.reply.tool_calls and not prompt.form.offers_tools:
        rebuilt.lose("detail", "the tools", FULLER_SOURCE)
    return replace(exchange, provenance=_provenance(origin.source, rebuilt.losses))


def text(value: Any) -> str:
    """A name or an id, whatever the sender put in its place."""
    return storable(str(value)) if isinstance(value, str | int) else ""


def _provenance(source: str, losses: list[Loss]) -> Provenance:
    mends: dict[str, dict[str, None]] = {}
    for loss in losses:
        mends.setdefault(loss.mend, {})[loss.what] = None
    said = (f"The telemetry lacks {' and '.join(things)}: {mend}." for mend, things in mends.items())
    extent = max((loss.extent for loss in losses), key=EXTENTS.index, default=None)
    return Provenance(source, extent, " ".join(said))
