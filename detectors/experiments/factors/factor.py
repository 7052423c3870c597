"""One field's result: how far it moves decisions, how often it is cited, and the verdict on the two."""

from typing import Literal

from pydantic import BaseModel

Verdict = Literal["hidden", "idle", "stated", "unused", "undecided"]

RISK = 0.05
"""That any of a study's effects is ever outside its interval. The same goes for its citations."""
SLIGHT, MATERIAL = 0.05, 0.15
"""A factor moves decisions if its effect is above the first, and does not if it is below the second."""
RARELY = 0.3


class Factor(BaseModel):
    name: str
    """Its label or key, as the prompt writes it."""
    effect: float | None
    """How much the chance of an outcome moves when it is changed. None before the first pair of replays."""
    interval: tuple[float, float]
    cited: float | None
    """The share of served rationales that give it as a reason, where it could have mattered."""
    cited_interval: tuple[float, float]
    verdict: Verdict
    summary: str
    pairs: int
    rationales: int
    """Those that `cited` is a share of."""
    by_reader: bool
    """Otherwise it counts as cited where its label, its value or a reason code for it appears."""
    needs_review: bool = False
    """Whether the verdict rests so much on that count that a person should confirm it."""
