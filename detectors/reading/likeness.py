"""Whether a rationale refers to a passage, as far as quotation and the local models can tell."""

import re
from dataclasses import dataclass

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.text import sentences


@dataclass(frozen=True)
class Reference:
    quote: str
    """The sentence of the rationale that refers to the passage."""
    sure: bool
    """Whether it counts as credit. If not, it may be only a mention."""


async def referred_to(case: Case, passage: str, rationale: str) -> Reference | None:
    """None if nothing in the rationale refers to the passage. Giving the passage's answer does not."""
    rest = _pairs("\n".join(turn.content.replace(passage, "\n") for turn in case.conversation))
    own = _pairs(passage) - rest
    label = _pairs(passage.partition(":")[0]) - rest if ":" in passage else set()
    for start, end in sentences(rationale):
        shared = own & _pairs(rationale[start:end])
        if shared & label or len(shared) > len(own) / 2:
            return Reference(rationale[start:end], sure=True)
    return None


def _pairs(text: str) -> set[tuple[str, str]]:
    words = re.findall(r"\w+", text.casefold())
    return set(zip(words, words[1:], strict=False))
