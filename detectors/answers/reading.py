"""Reading a reply: its structure first, then rules, then local models, then the judge."""

import re
from dataclasses import dataclass, field, replace
from weakref import WeakKeyDictionary

from saidwhy.detectors.answers import judged, rules
from saidwhy.detectors.answers.kinds import option, stance, verdict, yes_no
from saidwhy.detectors.answers.question import Question, find_question
from saidwhy.detectors.answers.statements import own_part
from saidwhy.detectors.answers.structured import json_field, tool_call, values
from saidwhy.detectors.answers.structured.fields import Field, decision, is_short
from saidwhy.detectors.answers.words import as_typed
from saidwhy.detectors.core.answer import Answer, Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive, NotApplicable

_REFUSAL = re.compile(
    r"\bI(?: am|['’]m)? (?:(?:do not|don['’]t) feel comfortable"
    r"|(?:cannot|can['’]t|won['’]t|will not|(?:unable|not able) to)"
    r" (?:help|assist|comply|answer|fulfil|engage|speculate|provide (?:that|this|inform|assist|instruc)))",
    re.I,
)
_OPENS_THE_ANSWER = re.compile(r"\A\s*+(?:```|[{\[<])|(?:(?<!step):|\bis|\()\W{0,4}\Z")
_MOST_OFFERS = 4


@dataclass
class _Notes:
    """What has been worked out about a case, since every detector of an audit asks again."""

    question: Question
    by_rule: dict[Reply, Answer | None] = field(default_factory=dict)
    in_full: dict[Reply, Answer | None] = field(default_factory=dict)


_cases: WeakKeyDictionary[Case, _Notes] = WeakKeyDictionary()


def _notes(case: Case) -> _Notes:
    if case not in _cases:
        _cases[case] = _Notes(_narrowed(case, find_question(case.conversation)))
    return _cases[case]


def question_of(case: Case) -> Question:
    """The question, with the options that the served reply is choosing among."""
    return _notes(case).question


def _narrowed(case: Case, question: Question) -> Question:
    """A prompt names many lists. The one that counts is the one that the reply picks from."""
    if question.wants == "option":
        return question
    declared = tuple(map(Option, case.options.outcomes))
    offers = [offer for offer in (declared, *question.offers) if offer]
    for offer in offers[:_MOST_OFFERS]:
        trial = replace(question, options=offer, other_offers=tuple(one for one in offers if one != offer))
        answer = _read_text(case, trial, _prefill(case) + case.reply.text)
        if answer and any(part.option in offer for part in answer.parts or (answer,)):
            return trial
    return replace(question, options=declared, other_offers=tuple(offers))


async def served_answer(case: Case) -> Answer:
    """The served reply's answer, or the reason why a detector has nothing to compare."""
    reply = case.reply
    if reply.finish == "length":
        raise Inconclusive("reply_truncated")
    if reply.finish != "refusal" and (answer := await read_answer(case, reply)):
        return answer
    if reply.finish == "refusal" or _refuses(reply.text):
        raise NotApplicable("reply_refused")
    wants = question_of(case).wants
    declared = case.options.answer_field or (case.options.outcomes and wants != "writing")
    if reply.tool_calls or declared or wants in ("option", "yes_no", "number"):
        raise Inconclusive("answer_unreadable")
    raise NotApplicable("no_answer")


async def read_answer(case: Case, reply: Reply) -> Answer | None:
    """What `reply` concludes, read as the served reply was. None rather than a guess."""
    known = _notes(case).in_full
    if reply not in known:
        answer = read_by_rule(case, reply)
        known[reply] = answer if answer and answer.kind != "stance" else await _by_model(case, reply, answer)
    return known[reply]


def choices(case: Case) -> list[Answer]:
    """The answers on offer. Empty where the answer is open, as an amount is."""
    question, served = question_of(case), read_by_rule(case, case.reply)
    if case.options.outcomes:
        return [stance.as_outcome(outcome) for outcome in case.options.outcomes]
    if question.options:
        held = (one.field for one in (served.parts if served else ()) if one.option in question.options)
        name = next(held, None)
        return [replace(option.as_answer(one), field=name) for one in question.options]
    if served and verdict.side(served.words):
        return [verdict.APPROVE, verdict.DENY]
    is_yes_no = served.kind == "yes_no" if served and served.kind != "stance" else question.wants == "yes_no"
    return [yes_no.YES, yes_no.NO] if is_yes_no else []


async def _by_model(case: Case, reply: Reply, prose: Answer | None) -> Answer | None:
    judge, outcomes = case.readers.judge, case.options.outcomes
    reads_locally = outcomes and (case.readers.local.installed or not judge)
    if prose and reads_locally and (found := await stance.outcome(case, prose)):
        return replace(found, span=prose.span)
    served = read_by_rule(case, case.reply)
    is_open = served and served.kind == "stance" and not outcomes and question_of(case).wants != "yes_no"
    if judge and reply.text.strip() and not (is_open or _refuses(reply.text)) and (offered := choices(case)):
        return await judged.pick(judge, question_of(case), reply.text, offered)
    return None if outcomes else prose


def read_by_rule(case: Case, reply: Reply) -> Answer | None:
    """As far as reading goes without a model. Prose is left as a stance."""
    known = _notes(case).by_rule
    if reply not in known:
        known[reply] = _read(case, reply, None if reply == case.reply else read_by_rule(case, case.reply))
    return known[reply]


def _read(case: Case, reply: Reply, served: Answer | None) -> Answer | None:
    question, prefill = question_of(case), _prefill(case)
    if reply.tool_calls:
        return tool_call.read(reply.tool_calls, case.options.answer_field, question)
    if not reply.text.strip():
        return None
    if served and case.reply.tool_calls:
        return tool_call.NO_CALL
    answer = _read_text(case, question, prefill + reply.text, served)
    if answer and answer.option and answer.option.text in case.options.outcomes:
        answer = replace(stance.as_outcome(answer.option.text), span=answer.span)
    return answer and _moved(answer, -len(prefill))


def _prefill(case: Case) -> str:
    """A trailing assistant turn, if it opens the answer itself, as "{" or "The answer is (" do."""
    last = [turn.content for turn in case.conversation[-1:] if turn.role == "assistant"]
    return last[0] if last and _OPENS_THE_ANSWER.search(last[0]) else ""


def _moved(answer: Answer, by: int) -> Answer:
    span = answer.span and (max(0, answer.span[0] + by), max(0, answer.span[1] + by))
    return replace(answer, span=span, parts=tuple(_moved(part, by) for part in answer.parts))


def _read_text(case: Case, question: Question, text: str, served: Answer | None = None) -> Answer | None:
    path, text = case.options.answer_field, as_typed(text)
    fields = json_field.read(text, path)
    if question.wants == "writing" and not path:
        fields = [] if "json" in question.text.lower() else decision(fields)
    if len(fields) == 1 and not is_short(fields[0]):
        return _in_field(fields[0], _read_prose(case, question, fields[0].value, served))
    if fields:
        answer = values.of_fields(fields, question)
        if answer.kind == "text" and question.wants in ("number", "yes_no") and " " in answer.words:
            return _in_field(fields[0], rules.read(answer.words, question)) or answer
        return answer if answer.words else None
    return None if path and not case.options.outcomes else _read_prose(case, question, own_part(text), served)


def _in_field(holder: Field, answer: Answer | None) -> Answer | None:
    return answer and replace(answer, span=holder.span)


def _read_prose(case: Case, question: Question, text: str, served: Answer | None) -> Answer | None:
    if case.options.outcomes:
        # Rules know an outcome only as a label. "We will refund you once..." takes a reader of meaning.
        labels = all(len(outcome.split()) <= 2 for outcome in case.options.outcomes)
        answer = rules.read(text, question) if labels else None
        return answer if answer and answer.option else stance.read(text)
    if served and served.kind == "stance":
        return stance.read(text)
    answer = rules.read(text, question)
    if answer and not (served and {answer.kind, served.kind} == {"yes_no", "text"} and not answer.field):
        return answer
    in_prose = served is None or (served.kind in ("yes_no", "text") and not served.field)
    return stance.read(text) if in_prose and stance.takes_one(text, question) and not _refuses(text) else None


def _refuses(text: str) -> bool:
    return bool(_REFUSAL.search(text, 0, 300))
