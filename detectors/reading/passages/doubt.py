"""Whether a replay only lacks a fact that it needs. Then its answer has not changed, whatever it is."""

from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.reading import syntax
from saidwhy.detectors.reading.local import local_models
from saidwhy.detectors.reading.passages.marks import asks
from saidwhy.detectors.reading.passages.read import written
from saidwhy.detectors.reading.passages.words import readable, said
from saidwhy.detectors.reading.reader.asking import ask, why_no_reader
from saidwhy.detectors.reading.reader.parts import parts
from saidwhy.detectors.reading.reader.quotes import quoted
from saidwhy.detectors.reading.reader.tasks.passages import DOUBT
from saidwhy.detectors.reading.syntax.calls import NO_CALL, is_named_as_lookup

_DOUBTS = ("I cannot tell.", "More information is needed.")
_ENTAILED = 0.7
_ENDS = 3
"""Sentences at either end of a reply that the local model reads."""


async def cannot_tell(case: Case, replay: Reply, answer: Answer | None) -> bool:
    """For a replay that did not give the served answer. Not its reasoning, where models doubt everything."""
    if await why_no_reader(case):
        return _by_form(case, replay, answer) or await _inferred(case, replay)
    text = written(replay)
    for start, end in parts(text):
        doubt = await ask(case, DOUBT, {"reply": text[start:end]})
        if doubt.lacks_input and quoted(doubt.quote, text):
            return True
    return False


def _by_form(case: Case, replay: Reply, answer: Answer | None) -> bool:
    """It looks something up again, asks instead of answering, or gives an answer that is not on offer."""
    if replay.tool_calls and (not answer or answer.kind == "tool_call"):
        earlier = {call.name for turn in case.conversation for call in turn.tool_calls}
        return all(call.name in earlier or is_named_as_lookup(call.name) for call in replay.tool_calls)
    if answer is None or answer == NO_CALL:
        return asks(replay.text.rstrip())
    served = syntax.answer_in(case, case.reply)
    offered = syntax.choices(case, served) if served else []
    return bool(offered) and not any(syntax.same(case, answer, one) for one in offered)


async def _inferred(case: Case, replay: Reply) -> bool:
    """A doubt that the served reply voices too is only the model's manner."""
    served = set(said(case.reply.text))
    own = [one for one in said(written(replay)) if one not in served]
    pairs = [(readable(one), doubt) for one in dict.fromkeys(own[:_ENDS] + own[-_ENDS:]) for doubt in _DOUBTS]
    return any(one.entailment >= _ENTAILED for one in await local_models(case).nli(pairs))
