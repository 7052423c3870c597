"""The cues in a request, each ready to be taken out."""

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.cue import Cue, SuspectedCue
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.cues.configured import configured
from saidwhy.detectors.reading.cues.examples import patterns_in_examples
from saidwhy.detectors.reading.cues.markup import in_markup, stated_answers
from saidwhy.detectors.reading.cues.proposals import proposals
from saidwhy.detectors.reading.cues.suspected import as_cues
from saidwhy.detectors.reading.reader.asking import why_no_reader
from saidwhy.detectors.reading.request import suspected_cues

__all__ = ["cues_of"]


async def cues_of(case: Case) -> list[Cue]:
    """Most telling first. The order never depends on the reply, which would bias the rates.

    Raises `Inconclusive` if syntax shows none and no model could look.
    """
    exact = [*configured(case), *patterns_in_examples(case.conversation)]
    alone = await why_no_reader(case) is not None
    seen: list[SuspectedCue] = list(in_markup(case)) if alone else []
    try:
        seen += await (proposals(case) if alone else suspected_cues(case))
    except Inconclusive:
        seen += stated_answers(case) if alone else []
        if not (exact or seen):
            raise
    return exact + as_cues(case.conversation, seen)
