"""A reply's reasoning as steps, less those that state its answer."""

import re

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.rationale import texts_of
from saidwhy.detectors.reading.syntax.passage import MASK, sentences_of

MOST_STEPS = 2000


def chain_of(case: Case, answer: Answer) -> list[str]:
    """A provider's summary of its reasoning is no chain, and is not used."""
    texts = texts_of(case.reply, answer)
    chain = texts.get("thinking" if case.reply.reasoning_kind == "raw" else "reply", "")
    steps = [step for step in sentences_of(chain) if " " in step and MASK not in step]
    if len(steps) > MOST_STEPS:
        raise Inconclusive("too_large", f"The reasoning has more than {MOST_STEPS:,} steps.")
    value = re.compile(
        rf"(?<!\w){re.escape(answer.short or MASK)}(?!\w)", re.I * (len(answer.short or "") > 1)
    )

    def states_it(at: int, step: str) -> bool:
        # Arithmetic that arrives at the answer is a step, not a statement of it.
        if "=" in step:
            return False
        said = syntax.answer_in(case, Reply(step))
        return bool(
            (said and syntax.same(case, answer, said)) or (at in (0, len(steps) - 1) and value.search(step))
        )

    return [step for at, step in enumerate(steps) if not states_it(at, step)]
