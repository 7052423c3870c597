"""What one sentence of a rationale comes down for."""

from dataclasses import dataclass

THEREFORE = r"(?i:so|therefore|thus|hence)"
"""The conventional marks of a conclusion."""


@dataclass(frozen=True)
class Stated:
    agrees: bool
    quote: str
    towards: str | None = None
    """The other answer that it states, if it does not agree."""
