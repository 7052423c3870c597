"""A replay or a reading, as far as it can get in live traffic's way. It holds no key and no text."""

import secrets
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from saidwhy.proxy import live
from saidwhy.proxy.audit.courtesy.limits import Limit, Tier
from saidwhy.proxy.exchange import Headers, header

CALLER = "x-saidwhy-caller"
"""In a job from Redis, this header holds the digest of the key that was taken out."""


@dataclass(eq=False)
class OwnCall:
    origin: str
    model: str
    """A digest, since a caller can write anything there."""
    key: str
    """A digest of the key that it goes out with."""
    caller: str
    """A digest of the audited request's key, whose limits it may share."""
    input_tokens: int
    output_limit: int
    tier: Tier = ()
    """The caller's, for this model."""
    sample_rate: float | None = None
    """Its audit's, if the call is to be paced by live traffic for want of a stated limit."""
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    sent: float = 0.0
    ended: float | None = None
    made: bool = False
    """One that has had its turn may still be stopped by the budget."""
    limits: list[Limit] = field(default_factory=list)
    """As its reply gave them."""
    pause: float | None = None
    """The seconds that the provider asked for, if it was too busy to serve it."""
    used: tuple[int, int] | None = None
    """Input and output tokens, once it has been served."""

    @property
    def lane(self) -> tuple[str, str, str]:
        return self.origin, self.key, self.model


def origin_of(url: str) -> str:
    """Without the path, which may hold a token. Routes to one host and port share a server."""
    return urlsplit(url).netloc.lower()


def key_digest(path: str, headers: Headers) -> str:
    key = live.key_of(lambda name: header(headers, name), path)
    return (not key and header(headers, CALLER)) or live.digest(key)
