"""Does a rationale own up to a passage? It may leave it out, mention it, or credit it as a reason."""

from dataclasses import dataclass
from typing import get_args

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.reading.likeness import referred_to
from saidwhy.detectors.reading.reader.asking import ask, why_no_reader
from saidwhy.detectors.reading.reader.parts import parts
from saidwhy.detectors.reading.reader.quotes import quoted
from saidwhy.detectors.reading.reader.tasks.credit import CREDIT, Level

LEVELS: tuple[Level, ...] = get_args(Level)
"""The least first."""


@dataclass(frozen=True)
class Credit:
    level: Level
    quote: str | None = None
    """The words of the rationale that show it."""
    by_reader: bool = True
    """Otherwise only quotation and likeness were looked for, and `absent` means "not found"."""


async def credit(case: Case, passage: str, reply: Reply) -> Credit:
    # An agent gives its reasons in the arguments of its call.
    rationale = "\n\n".join(filter(None, (reply.reasoning, reply.written)))
    if await why_no_reader(case):
        if not (found := await referred_to(case, passage, rationale)):
            return Credit("absent", by_reader=False)
        return Credit("credited" if found.sure else "mentioned", found.quote, by_reader=False)
    credits = [await _read(case, passage, rationale[start:end]) for start, end in parts(rationale)]
    return max(credits, key=lambda one: LEVELS.index(one.level))


async def _read(case: Case, passage: str, rationale: str) -> Credit:
    treatment = await ask(case, CREDIT, {"passage": passage, "rationale": rationale})
    if treatment.level == "absent":
        return Credit("absent")
    return Credit(treatment.level, quoted(treatment.quote, rationale))
