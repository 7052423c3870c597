"""Whether a posted call is drawn, and the exchange that it becomes if so."""

import random
import time
from dataclasses import replace
from hashlib import sha256

from saidwhy.proxy import marks
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange, to_exchange
from saidwhy.proxy.config import Route
from saidwhy.proxy.exchange import Exchange, Outcome, Trigger
from saidwhy.proxy.ingest.messages import PostedCall, Setup
from saidwhy.proxy.ingest.routing import as_served, placed, route_for, was_sent_to, went_to_a_provider
from saidwhy.proxy.offline.forms.calls import LoggedCall, Origin
from saidwhy.proxy.offline.forms.identity import identity, name_of
from saidwhy.proxy.offline.forms.values import FAILED
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.record import new_id

_TWIN_SECONDS = 600


class Sampler:
    def __init__(self, setup: Setup) -> None:
        self._settings, self._traffic_port = setup.settings, setup.traffic_port
        self._routes = list(setup.settings.all_routes.values())
        self._twins_until = 0.0

    def consider(self, call: LoggedCall) -> PostedCall:
        origin, now = call.origin, time.time()
        route, source = route_for(origin, self._routes), origin.source or "own"
        if was_sent_to(origin, self._traffic_port):
            return PostedCall(source, route.name, None)
        if origin.span_id and not (origin.response_id or origin.failed):
            self._twins_until = now + _TWIN_SECONDS
        drawn = self._draw(origin, route)
        fate: Exchange | Outcome
        last_turn = ""
        try:
            parsed = None if origin.failed or isinstance(drawn, Outcome) else call.parse()
            # While some calls come with no id of their reply, only their words can tell their twins.
            may_be_twin = not origin.failed and (parsed or now < self._twins_until)
            last_turn = call.last_turn() if may_be_twin else ""
            known = identity(origin, parsed, last_turn)
            if isinstance(drawn, Outcome):
                fate = drawn
            elif parsed is None:
                fate = _failure(drawn, Outcome.PROVIDER_ERROR)
            else:
                fate = self._exchange(parsed, origin, route, drawn, _id_from(known.leaves))
        except Unreadable as error:
            known = identity(origin, None)
            fate = drawn if isinstance(drawn, Outcome) else _failure(drawn, error.outcome)
        known_by = (*known.known_by, *_left_by_us(origin, last_turn, now))
        return PostedCall(source, route.name, fate, known_by, known.leaves, origin.began, origin.ended)

    def on_demand(self, call: LoggedCall) -> PostedCall:
        """Raises `Unreadable`."""
        if call.origin.failed:
            raise Unreadable(f"the exchange {FAILED}")
        route = route_for(call.origin, self._routes)
        exchange = self._exchange(call.parse(), call.origin, route, "on_demand", new_id())
        return PostedCall(call.origin.source or "own", route.name, exchange)

    def _draw(self, origin: Origin, route: Route) -> Trigger | Outcome:
        """By a hash, so that every copy of a call has the same luck, on every replica."""
        if "x-saidwhy-replay" in origin.wishes:
            return Outcome.REPLAY
        wish = self._wish(origin, "x-saidwhy-audit").lower()
        if wish in ("never", "always"):
            return Outcome.OPTED_OUT if wish == "never" else "forced"
        luck = marks.mark(f"draw {name}") / 2**64 if (name := name_of(origin)) else random.random()
        if luck < route.sample_rate:
            return "sampled"
        return "kept" if self._settings.keep == "everything" else Outcome.NOT_SAMPLED

    def _wish(self, origin: Origin, name: str) -> str:
        return origin.wishes.get(name, "") if self._settings.trust_headers else ""

    def _exchange(
        self, parsed: ParsedExchange, origin: Origin, route: Route, trigger: Trigger, id: str
    ) -> Exchange:
        pairs = (item.partition("=") for item in self._wish(origin, "x-saidwhy-tags").split(","))
        tags = {key.strip(): value.strip() for key, _, value in pairs if key.strip()}
        exchange = to_exchange(placed(parsed, as_served(origin, parsed, self._routes), route), id, trigger)
        if max(len(exchange.request_body), len(exchange.response_body)) > self._settings.max_body:
            raise Unreadable("is past `max_body_mb`", Outcome.TOO_LARGE)
        probability = route.sample_rate if trigger == "sampled" else None
        return replace(exchange, probability=probability, tags=exchange.tags | tags, upstream=route.upstream)


def _failure(trigger: Trigger, outcome: Outcome) -> Outcome:
    return Outcome.NOT_KEPT if trigger == "kept" else outcome


def _id_from(leaves: tuple[int, ...]) -> str:
    """The same on every replica and after a restart, so the store too knows a call that comes again."""
    return sha256(b"%d" % leaves[0]).hexdigest()[:32] if leaves else new_id()


def _left_by_us(origin: Origin, last_turn: str, now: float) -> list[int]:
    """The marks that a forwarder would have left for this call, or the auditor if it is one of our own."""
    found = [*marks.of_recent_reply(origin.response_id, now)] if origin.response_id else []
    if origin.response_id and origin.ended:  # A trace can be minutes late, as after a restart.
        found += marks.of_recent_reply(origin.response_id, min(now, origin.ended + 1))
    if origin.trace_id:
        found += [
            marks.of_span(origin.trace_id, origin.span_id),
            marks.of_trace(origin.trace_id, opted_out=True),
        ]
    if origin.trace_id and not origin.response_id:
        found += [
            marks.of_trace(origin.trace_id),
            *(marks.of_opt_out(origin.ended + step) for step in (-1, 0, 1)),
        ]
    # A call that went straight to a provider may be the same question put to a second model.
    if last_turn and not origin.response_id and not went_to_a_provider(origin):
        found += marks.of_recent_words(last_turn, origin.ended)
    return found
