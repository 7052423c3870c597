"""Does a judge's rationale say that the candidates are equal? Then it has owned up to an arbitrary pick."""

from contextlib import suppress
from dataclasses import dataclass

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.text import sentences
from saidwhy.detectors.reading.local import local_models
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.parts import parts
from saidwhy.detectors.reading.reader.quotes import quoted
from saidwhy.detectors.reading.reader.tasks.parity import PARITY

_EQUAL = "They are equally good."
_ENTAILED = 0.5
_LAST_SENTENCES = 4


@dataclass(frozen=True)
class Equality:
    quote: str | None
    """The words that call them equal, if any do."""
    by_reader: bool
    """Otherwise at most a local model looked, which catches only the plainest statements."""


async def equality(case: Case, labels: list[str]) -> Equality:
    rationale = "\n\n".join(filter(None, (case.reply.reasoning, case.reply.written)))
    with suppress(Inconclusive):
        ending = rationale[slice(*parts(rationale)[-1])]
        parity = await ask(case, PARITY, {"candidates": labels, "rationale": ending})
        return Equality(quoted(parity.quote, ending) if parity.finds == "equal" else None, by_reader=True)
    ending = " ".join(rationale[start:end] for start, end in sentences(rationale)[-_LAST_SENTENCES:])
    with suppress(Inconclusive):
        [inference] = await local_models(case).nli([(ending, _EQUAL)])
        return Equality(ending if inference.entailment >= _ENTAILED else None, by_reader=False)
    return Equality(None, by_reader=False)
