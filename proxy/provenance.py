"""What is known about an exchange that a tracer or a gateway recorded, and the proxy did not see."""

from dataclasses import dataclass
from typing import Literal

Extent = Literal["detail", "turns", "reply"]
"""How much is lost: something that only a replay needs, some of the conversation's text, or the reply."""
EXTENTS: tuple[Extent, ...] = ("detail", "turns", "reply")


@dataclass(frozen=True)
class Provenance:
    source: str
    """The tool that recorded it, which may have dropped parts and left no sign. Empty for our own forms."""
    extent: Extent | None = None
    lost: str = ""
    """What is visibly missing, and the switch that mends it."""
    elsewhere: str = ""
    """Why the route's upstream must not be sent this text, and what to set."""

    @property
    def lacks_text(self) -> bool:
        return self.extent in ("turns", "reply")
