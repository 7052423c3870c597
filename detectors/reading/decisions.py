"""What an experiment compares. For an agent, that may be prose in one reply and a tool call in the next."""

from contextlib import suppress

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive, NotApplicable
from saidwhy.detectors.reading.actions import without_lookups
from saidwhy.detectors.reading.answers import agreement, read_answer, read_prose, same_answer, served_answer
from saidwhy.detectors.reading.reader.asking import why_no_reader
from saidwhy.detectors.reading.syntax.calls import NO_CALL, calls_in


async def served_decision(case: Case) -> Answer:
    """As `served_answer`. But an agent that declines, or whose prose nobody can read, chose not to act."""
    try:
        return await served_answer(case)
    except NotApplicable as gap:
        if gap.reason == "reply_refused" and _forgoes_tools(case, case.reply):
            return NO_CALL
        raise
    except Inconclusive:
        if _forgoes_tools(case, case.reply) and await why_no_reader(case):
            return NO_CALL
        raise


async def read_decision(case: Case, reply: Reply) -> Answer | None:
    """What a replay decides. None rather than a guess."""
    answer = await read_answer(case, reply)
    if answer == NO_CALL:
        # Its words may promise the very thing that the served call does.
        with suppress(Inconclusive):
            return await read_prose(case, reply.text) or NO_CALL
    if answer is None and _forgoes_tools(case, reply):
        is_in_a_call = case.options.answer_field and case.reply.tool_calls
        return NO_CALL if is_in_a_call or await served_decision(case) == NO_CALL else None
    return answer


async def same_decision(case: Case, a: Answer, b: Answer, *, guessing: bool = True) -> bool | None:
    """None if no reader can tell. Words are never a call, unless a reader finds that they decide the same."""
    if NO_CALL in (a, b):
        return a == b or not (calls_in(a) or calls_in(b) or case.options.answer_field)
    if bool(calls_in(a)) == bool(calls_in(b)):
        return await same_answer(case, *await without_lookups(case, a, b), guessing=guessing)
    with suppress(Inconclusive):
        return bool(await agreement(case, a, b))
    return False


def _forgoes_tools(case: Case, reply: Reply) -> bool:
    is_prose = reply.finish == "stop" and bool(reply.text.strip()) and not reply.tool_calls
    return is_prose and bool(case.form.tools) and not case.form.must_call
