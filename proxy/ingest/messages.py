"""What `serve` and its ingest process say to each other, beside `Post`."""

from dataclasses import dataclass, field
from typing import NamedTuple

from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Exchange, Outcome
from saidwhy.proxy.posts import Receipt


@dataclass(frozen=True)
class Setup:
    settings: Settings
    traffic_port: int | None


class PostedCall(NamedTuple):
    """One call to a model. Its `fate` stands unless its marks show that it has come before."""

    source: str
    route: str
    fate: Exchange | Outcome | None
    """None for a call that a forwarder is known to have counted."""
    known_by: tuple[int, ...] = ()
    leaves: tuple[int, ...] = ()
    began: float = 0.0
    ended: float = 0.0
    """These are 0 where they were not recorded."""


@dataclass
class Sifted:
    calls: list[PostedCall] = field(default_factory=list)
    receipt: Receipt = field(default_factory=Receipt)
    is_answer: bool = True
    """False for calls that have waited in vain for their log records, and belong to no post."""
