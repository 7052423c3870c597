"""Whether two sets of tool calls are one decision. An agent may look things up on its way to any."""

from contextlib import suppress

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.reading.reader.asking import ask
from saidwhy.detectors.reading.reader.tasks.lookup import LOOKUP
from saidwhy.detectors.reading.syntax.calls import calls_in, is_named_as_lookup, joined


async def without_lookups(case: Case, a: Answer, b: Answer) -> tuple[Answer, Answer]:
    """Two answers that share an action, less the lookups beside it. Any other two, as they are."""
    first, second = calls_in(a), calls_in(b)
    if a.short == b.short or not _names(first) & _names(second):
        return a, b
    first, second = [[one for one in own if not await only_looks(case, one)] for own in (first, second)]
    return (joined(first), joined(second)) if first and second else (a, b)


async def may_yet_agree(case: Case, a: Answer, b: Answer) -> bool:
    """Of two answers that differ: whether that may be only because one looks something up first."""
    first, second = calls_in(a), calls_in(b)
    shared = _names(first) & _names(second)
    if shared and shared in (_names(first), _names(second)):
        extra = [await only_looks(case, one) for one in first + second if one.short not in shared]
        return bool(extra) and False not in extra
    earlier = {call.name for turn in case.conversation for call in turn.tool_calls}

    async def defers(calls: list[Answer]) -> bool:
        # With no better sign, a tool that has already been used may be one that only looks.
        looks = [(await only_looks(case, one), one.short in earlier) for one in calls]
        return bool(calls) and all(used if known is None else known for known, used in looks)

    return await defers(first) != await defers(second)


async def only_looks(case: Case, call: Answer) -> bool | None:
    """By the convention of its name, or else as the reader finds. None if neither can say."""
    if is_named_as_lookup(call.short or ""):
        return True
    description = next((tool.description for tool in case.form.tools if tool.name == call.short), "")
    with suppress(Inconclusive):
        return (await ask(case, LOOKUP, {"call": call.words, "description": description})).only_reads
    return None


def _names(calls: list[Answer]) -> set[str | None]:
    return {call.short for call in calls}
