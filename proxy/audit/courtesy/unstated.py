"""A provider that has rate limits, and does not state them.

Nothing shows how much room is left, so our calls are held to a share of the live ones. Such limits belong
to a project or an account, which several keys may share, so all calls to the server count together.
"""

from collections import deque

from saidwhy.proxy.audit.courtesy.calls import OwnCall

_MINUTE = 60
_QUIET = 10
"""Live calls a minute, below which ours are not held back."""
_FEWEST = 4
"""Calls a minute that we may always make, so that an experiment ends in good time."""
_LEAST_SHARE, _CALLS_AN_AUDIT = 0.2, 10
"""A higher sample rate gets the share that its audits need on average, so only their bursts are spread."""


class UnstatedLimit:
    def __init__(self) -> None:
        self._live: deque[float] = deque()
        self._ours: deque[OwnCall] = deque()

    def served_live(self, now: float) -> None:
        self._live.append(now)
        self._forget(now)

    def book(self, call: OwnCall) -> None:
        self._ours.append(call)
        self._forget(call.sent)

    def fits(self, call: OwnCall, now: float) -> bool:
        self._forget(now)
        if call.sample_rate is None or len(self._live) < _QUIET:
            return True
        share = max(_LEAST_SHARE, _CALLS_AN_AUDIT * call.sample_rate)
        made = sum(one.made or one.ended is None for one in self._ours)
        return made + 1 <= max(_FEWEST, share * len(self._live))

    def _forget(self, now: float) -> None:
        while self._live and self._live[0] < now - _MINUTE:
            self._live.popleft()
        while self._ours and self._ours[0].sent < now - _MINUTE:
            self._ours.popleft()
