"""Cases for the answer readers, with the local models left out so that rules must do the work."""

from dataclasses import replace

from saidwhy.detectors.answers import read_answer, same_answer, served_answer
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Undecided
from saidwhy.detectors.readers import Readers
from saidwhy.detectors.reading.local import RULES_ONLY, shared_models
from support.needs import missing
from support.scripted import make_case


def rules_case(prompt, reply, judge=None, **options):
    return replace(make_case(prompt, reply, **options), local_models=False)


async def short(prompt, reply, **options):
    """The served answer's short form, or the reason why there is none."""
    try:
        answer = await served_answer(rules_case(prompt, reply, **options))
    except Undecided as undecided:
        return undecided.reason
    return answer.kind if answer.short is None else answer.short


async def agree(prompt, served, replay, **options):
    """Whether a replay gives the served answer; None if either cannot be told."""
    case = rules_case(prompt, served, **options)
    answer = await read_answer(case, Reply(replay) if isinstance(replay, str) else replay)
    return answer and await same_answer(case, await served_answer(case), answer)


def needs_models():
    if not shared_models().installed:
        missing("sentence-transformers")
