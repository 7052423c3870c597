"""Whether a call may go now, from all that live traffic and our own calls have shown."""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Mapping
from typing import Generic, TypeVar

from saidwhy.proxy import providers
from saidwhy.proxy.audit.courtesy.calls import OwnCall
from saidwhy.proxy.audit.courtesy.keys import Allowance, Lane
from saidwhy.proxy.audit.courtesy.limits import Limit, Tier, read_limits, tier_of
from saidwhy.proxy.audit.courtesy.server import Server
from saidwhy.proxy.audit.courtesy.unstated import UnstatedLimit
from saidwhy.proxy.audit.messages import Cause
from saidwhy.proxy.live import LiveReport, Span

K = TypeVar("K")
V = TypeVar("V")

_MOST_KEYS = 10_000
_LONGEST_CALL = 120
"""Seconds after which another worker's call is taken to have ended. That worker may have died."""
_BEFORE_A_TRY = 5
"""Seconds that a replay key's first call waits on the caller's limits, which it may not share."""


class _Recent(Generic[K, V]):
    """Makes what is missing, and forgets what was used longest ago: callers can send any number of keys."""

    def __init__(self, make: Callable[[], V]) -> None:
        self._make = make
        self._items: OrderedDict[K, V] = OrderedDict()

    def __getitem__(self, key: K) -> V:
        if key not in self._items:
            self._items[key] = self._make()
            if len(self._items) > _MOST_KEYS:
                self._items.popitem(last=False)
        self._items.move_to_end(key)
        return self._items[key]


class Policy:
    def __init__(self) -> None:
        self.servers: defaultdict[str, Server] = defaultdict(Server)
        self._unstated: defaultdict[str, UnstatedLimit] = defaultdict(UnstatedLimit)
        self._allowances: _Recent[tuple[str, str, Tier], Allowance] = _Recent(Allowance)
        self._lanes: _Recent[tuple[str, str, str], Lane] = _Recent(Lane)
        self._theirs: dict[str, OwnCall] = {}

    def lane(self, call: OwnCall) -> Lane:
        return self._lanes[call.lane]

    def see(self, report: LiveReport, origins: Mapping[str, str], now: float, unix_time: float) -> None:
        in_flight: Counter[str] = Counter()
        for route, load in report.loads.items():
            if not (origin := origins.get(route)):
                continue
            in_flight[origin] += load.open
            for span in load.served:
                self.servers[origin].served_live(span)
                self._unstated[origin].served_live(span.end)
            for seen in load.limit_reports:
                limits = read_limits(seen.headers, unix_time - (now - seen.span.end))
                allowance = self._allowances[origin, seen.key, tier_of(limits)]
                allowance.read(limits, seen.span, live=True)
                if seen.refused:
                    allowance.refused_live(seen.span.end, providers.retry_delay(seen.headers, b""))
        for origin in origins.values():
            self.servers[origin].gaps.count(report.forwarder, in_flight[origin], now)

    def start_from(self, call: OwnCall, served: list[Limit], now: float) -> None:
        """Go by the audited reply's own headers, if no report has told of its key."""
        call.tier = tier_of(served)
        if not (allowance := self._allowances[call.origin, call.caller, call.tier]).gauges:
            allowance.read(served, Span(now, now), live=False)

    def why_wait(self, call: OwnCall, now: float, waited: float = 0) -> Cause | None:
        while self._theirs and now - (oldest := next(iter(self._theirs.values()))).sent > _LONGEST_CALL:
            self.end(self._theirs.pop(oldest.id), now)
        lane = self.lane(call)
        if now < lane.paused_until:
            return "back_off"
        allowances = self._at_stake(call, own_only=not lane.tried and waited > _BEFORE_A_TRY)
        if any(now < allowance.refused_until for allowance in allowances):
            return "live_refused"
        if not all(allowance.fits(call, now) for allowance in allowances):
            return "no_room"
        if not (call.tier or self._unstated[call.origin].fits(call, now)):
            return "no_room"
        return None if self.servers[call.origin].has_room(now) else "server_busy"

    def begin(self, call: OwnCall, now: float) -> None:
        call.sent, lane = now, self.lane(call)
        lane.tried, lane.gave_up = True, False
        for allowance in self._at_stake(call):
            allowance.book(call)
        self._unstated[call.origin].book(call)
        self.servers[call.origin].begin(call)

    def end(self, call: OwnCall, now: float) -> None:
        call.ended = now
        self.lane(call).ended(call, now)
        self.servers[call.origin].end(call, now)
        if call.limits:
            self._learn(call, call.limits, now)

    def hear(self, call: OwnCall, now: float) -> None:
        """Another worker's call, as it begins or ends."""
        if call.ended is None:
            self.begin(self._theirs.setdefault(call.id, call), now)
        elif known := self._theirs.pop(call.id, None):
            known.made, known.limits, known.pause, known.used = call.made, call.limits, call.pause, call.used
            self.end(known, now)

    def _learn(self, call: OwnCall, limits: list[Limit], now: float) -> None:
        lane, tier = self.lane(call), tier_of(limits)
        own = self._allowances[call.origin, call.key, tier]
        known = own.gauges and own in self._at_stake(call)
        lane.tier = tier
        own.read(limits, Span(call.sent, now), live=False)
        if not known:
            own.book(call)
        callers = self._allowances[call.origin, call.caller, call.tier]
        if (
            call.key != call.caller
            and call.tier
            and (tier != call.tier or callers.is_apart_from(limits, call.sent))
        ):
            lane.apart.add(call.caller)

    def _at_stake(self, call: OwnCall, *, own_only: bool = False) -> set[Allowance]:
        """A replay key is taken to share the caller's limits until it is seen not to.

        A 429 with no headers may be about any model, so it is kept under the empty tier, which all heed.
        """
        lane = self.lane(call)
        whose = {(call.key, lane.tier), (call.key, ())}
        if call.key == call.caller or not (own_only or call.caller in lane.apart):
            whose |= {(call.caller, call.tier), (call.caller, ())}
        return {self._allowances[call.origin, key, tier] for key, tier in whose}
