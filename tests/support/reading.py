"""Cases with no reader and no local models, so that syntax must do the work."""

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Undecided
from saidwhy.detectors.reading.answers import read_answer, same_answer, served_answer
from saidwhy.detectors.reading.local import shared_models
from support.needs import missing
from support.scripted import make_case


def rules_case(prompt, reply, **options):
    return make_case(prompt, reply, local_models=False, **options)


async def short(prompt, reply, **options):
    """The served answer's short form, or the reason why there is none."""
    try:
        return (await served_answer(rules_case(prompt, reply, **options))).short
    except Undecided as undecided:
        return undecided.reason


async def agree(prompt, served, replay, **options):
    """Whether a replay gives the served answer; None if either cannot be told."""
    case = rules_case(prompt, served, **options)
    answer = await read_answer(case, Reply(replay) if isinstance(replay, str) else replay)
    return answer and await same_answer(case, await served_answer(case), answer)


def needs_models():
    if not shared_models().installed:
        missing("sentence-transformers")
