"""Slows down whoever guesses at a token."""

import math
import time
from collections.abc import Callable
from hashlib import sha256
from ipaddress import ip_network

from saidwhy.proxy.review.site import TurnedDown

MOST, SECONDS = 10, 60
_REMEMBERED = 10_000


class TooManyGuesses(TurnedDown):
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds
        super().__init__(
            429, f"Too many wrong tokens came from this address. Try again in {seconds} seconds."
        )


class Guesses:
    """Each address may offer `MOST` wrong secrets in `SECONDS`.

    The same one again is no new guess, so a script with an old token locks nobody out.
    """

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self.sessions: set[str] = set()
        """Cookies known to be right. They are no guesses, so whoever has signed in is never locked out."""
        self._wrong: dict[str, dict[bytes, float]] = {}

    def judge(self, address: str | None, offered: str, is_right: bool) -> bool:
        """Past the limit it raises even for the right secret, or the limit would hide nothing."""
        network, now = _network(address), self._clock()
        recent = {one: when for one, when in self._wrong.get(network, {}).items() if when > now - SECONDS}
        if len(recent) >= MOST:
            raise TooManyGuesses(math.ceil(min(recent.values()) + SECONDS - now))
        if not is_right:
            recent.setdefault(sha256(ascii(offered).encode()).digest(), now)
            self._wrong.pop(network, None)
            self._wrong[network] = recent
            if len(self._wrong) > _REMEMBERED:
                del self._wrong[next(iter(self._wrong))]
        return is_right


def _network(address: str | None) -> str:
    """One machine often has a whole /64 of IPv6."""
    is_ipv6 = address and ":" in address and "." not in address
    return str(ip_network(f"{address}/64", strict=False)) if is_ipv6 else address or ""
