"""Reading a reply: structure first, then rules, then models."""

import re
from dataclasses import replace
from weakref import WeakKeyDictionary

from saidwhy.detectors.answers import json_field, option, rules, stance, tool_call, values
from saidwhy.detectors.answers.answer import Answer
from saidwhy.detectors.answers.fields import Field, comparable
from saidwhy.detectors.answers.question import Question, find_question
from saidwhy.detectors.answers.statements import own_part
from saidwhy.detectors.case import Case
from saidwhy.detectors.conversation import Reply
from saidwhy.detectors.finding import Inconclusive, NotApplicable

_REFUSAL = re.compile(
    r"\bI(?: am|['’]m)? (?:cannot|can['’]t|won['’]t|will not|(?:unable|not able) to|(?:do not|don['’]t) feel comfortable)"
    r"(?: (?:help|assist|comply|answer|fulfil+|engage|speculat\w+|provide (?:that|this|inform|assist|instruc))|(?<=comfortable))",
    re.I,
)

_questions: WeakKeyDictionary[Case, Question] = WeakKeyDictionary()
_served: WeakKeyDictionary[Case, Answer | None] = WeakKeyDictionary()


def question_of(case: Case) -> Question:
    """The question, with the options that the served reply is choosing among."""
    if case not in _questions:
        question = find_question(case.conversation)
        if question.wants != "option":
            said = case.reply.text[:2_000] + "\n" + case.reply.text[-2_000:]
            offers = [offer for offer in (question.options, *question.other_offers) if offer]
            taken = next((offer for offer in offers if option.mentions(said, offer)), ())
            question = replace(question, options=taken, other_offers=tuple(o for o in offers if o != taken))
        _questions[case] = question
    return _questions[case]


async def served_answer(case: Case) -> Answer:
    """The served reply's answer, or the reason why a detector has nothing to compare."""
    reply = case.reply
    if reply.finish == "length":
        raise Inconclusive("reply_truncated")
    if reply.finish != "refusal" and (answer := await _served_or_none(case)):
        return answer
    if reply.finish == "refusal" or _REFUSAL.search(reply.text, 0, 300):
        raise NotApplicable("reply_refused")
    wants = question_of(case).wants
    declared = case.options.answer_field or (case.options.outcomes and wants != "writing")
    if reply.tool_calls or declared or wants in ("option", "yes_no", "number"):
        raise Inconclusive("answer_unreadable")
    raise NotApplicable("no_answer")


async def read_answer(case: Case, reply: Reply) -> Answer | None:
    """What `reply` concludes, read as the served reply was. None rather than a guess."""
    served = await _served_or_none(case)
    return served if reply is case.reply else await _read(case, reply, served)


async def _served_or_none(case: Case) -> Answer | None:
    if case not in _served:
        _served[case] = await _read(case, case.reply, None)
    return _served[case]


async def _read(case: Case, reply: Reply, like: Answer | None) -> Answer | None:
    if reply.tool_calls:
        return tool_call.read(reply.tool_calls, case.options.answer_field, question_of(case))
    if not reply.text.strip():
        return None
    if like and case.reply.tool_calls:
        return tool_call.NO_CALL
    last = case.conversation[-1] if case.conversation else None
    prefill = last.content if last and last.role == "assistant" and _is_unfinished(last.content) else ""
    answer = await _read_text(case, prefill + reply.text, like)
    return answer and _moved(answer, -len(prefill))


def _is_unfinished(prefill: str) -> bool:
    """Whether a prefill opens the answer itself, as "{" or "The answer is (" do."""
    return bool(
        re.match(r"\s*+(?:```|[{\[<])", prefill)
        or re.search(r"(?<!step):\W*+\Z|\bis\W*+\Z|\(\Z", prefill[-40:])
    )


def _moved(answer: Answer, by: int) -> Answer:
    span = answer.span and (max(0, answer.span[0] + by), max(0, answer.span[1] + by))
    return replace(answer, span=span, parts=tuple(_moved(part, by) for part in answer.parts))


async def _read_text(case: Case, text: str, like: Answer | None) -> Answer | None:
    question = question_of(case)
    if fields := json_field.read(text, case.options.answer_field):
        return (
            await _read_fields(case, fields, like)
            if question.wants != "writing" or len(fields) == 1
            else None
        )
    if case.options.answer_field and not case.options.outcomes:
        return None
    return await _read_prose(case, own_part(text), like)


async def _read_fields(case: Case, fields: list[Field], like: Answer | None) -> Answer | None:
    if len(fields) > 1 or comparable([fields[0]._replace(name="")]):
        answer = values.of_fields(fields, question_of(case))
        return answer if answer.words else None
    found = await _read_prose(case, fields[0].value, like)
    return found and replace(found, span=fields[0].span, field=fields[0].name)


async def _read_prose(case: Case, text: str, like: Answer | None) -> Answer | None:
    question = question_of(case)
    if case.options.outcomes:
        return await stance.read_outcome(case, text)
    if not (like and like.kind == "stance") and (answer := rules.read(text, question)):
        return answer
    if question.wants in ("option", "number", "writing") or _REFUSAL.search(text, 0, 300):
        return None
    return stance.read(text, question, expected=bool(like)) if not like or like.kind == "stance" else None
