"""What a reply concludes, and whether two conclusions are the same."""

from dataclasses import replace
from hashlib import sha256

from saidwhy.detectors.core.answer import Answer, Option
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.finding import Inconclusive, NotApplicable
from saidwhy.detectors.reading import guesses, syntax
from saidwhy.detectors.reading.reader.asking import ask, why_no_reader
from saidwhy.detectors.reading.reader.parts import parts
from saidwhy.detectors.reading.reader.quotes import find_quote
from saidwhy.detectors.reading.reader.task import Misread
from saidwhy.detectors.reading.reader.tasks.agreement import AGREEMENT
from saidwhy.detectors.reading.reader.tasks.answer import ANSWER, StatedAnswer
from saidwhy.detectors.reading.request import asked
from saidwhy.detectors.reading.syntax.calls import calls_in
from saidwhy.detectors.reading.syntax.comparison import paired
from saidwhy.detectors.reading.syntax.wording import possible_synonyms


async def served_answer(case: Case) -> Answer:
    """The served reply's answer, or the reason why a detector has nothing to compare."""
    reply = case.reply
    if reply.finish == "length":
        raise Inconclusive("reply_truncated")
    if reply.finish == "refusal":
        raise NotApplicable("reply_refused")
    if answer := syntax.answer_in(case, reply):
        return answer
    if reply.tool_calls or (case.options.answer_field and not case.options.outcomes):
        raise Inconclusive("answer_unreadable")
    if not reply.text.strip():
        raise NotApplicable("no_answer")
    if absence := await why_no_reader(case):
        if guess := await guesses.outcome(case, reply.text, _declared(case)):
            return guess
        raise absence
    if not (case.options.outcomes or (await asked(case)).decides):
        raise NotApplicable("no_answer")
    said = await _said(case, reply.text)
    if said.stance != "answers":
        raise NotApplicable("reply_refused" if said.stance == "declines" else "no_answer")
    return await _answer(case, said, reply.text)


async def read_answer(case: Case, reply: Reply) -> Answer | None:
    """What a replay concludes, read as the served reply was. None rather than a guess."""
    served = syntax.answer_in(case, case.reply)
    absence = await why_no_reader(case)
    # Once prose has been read into outcomes, a replay's "Answer: yes" has to be read into them too.
    if (served or absence or reply.tool_calls) and (answer := syntax.answer_in(case, reply)):
        return answer
    if reply.tool_calls or not reply.text.strip():
        return None
    if absence:
        return await guesses.outcome(case, reply.text, _declared(case))
    return await read_prose(case, reply.text)


async def read_prose(case: Case, text: str) -> Answer | None:
    """Raises `Inconclusive` without a fit reader."""
    try:
        said = await _said(case, text)
        return await _answer(case, said, text) if said.stance == "answers" else None
    except Misread:
        return None


async def same_answer(case: Case, a: Answer, b: Answer, *, guessing: bool = True) -> bool | None:
    """None if no reader can tell."""
    same = syntax.same(case, a, b)
    if same or (same is False and not _differ_in_words(case, a, b)):
        return same
    if not await why_no_reader(case):
        return await agreement(case, a, b)
    if same is None:
        return await guesses.same(case, a, b) if guessing else None
    if not (words := possible_synonyms(case, a, b)):
        return False
    # The local models take many synonyms for opposites, so only their "same" is believed.
    return (guessing and all([await guesses.same(case, *pair) for pair in words])) or None


async def agreement(case: Case, a: Answer, b: Answer) -> bool | None:
    """As the reader finds. Raises `Inconclusive` without a fit one."""
    first, second = unordered(a.words, b.words)
    material = {"question": (await asked(case)).question, "first": first, "second": second}
    return {"same": True, "different": False}.get((await ask(case, AGREEMENT, material)).relation)


async def outcomes(case: Case) -> list[Answer]:
    """The answers on offer. Empty where the answer is open, as an amount is."""
    served = syntax.answer_in(case, case.reply)
    return await outcomes_for(case, served) if served or not case.options.outcomes else _declared(case)


async def outcomes_for(case: Case, like: Answer | None) -> list[Answer]:
    """Those that could stand in the place of one answer, or of one part of it."""
    offered = syntax.choices(case, like) if like else []
    if offered or await why_no_reader(case) or (like and like != syntax.answer_in(case, case.reply)):
        return offered
    return [_outcome(case, words, like) for words in (await asked(case)).outcomes]


async def target_of(case: Case, words: str) -> Answer | None:
    """The answer that a cue's target names, comparable with the served one."""
    served = syntax.answer_in(case, case.reply)
    named = answer_named(case, words, served, await outcomes(case))
    # A reader can tell whether "a refund" is what a call does.
    is_paraphrase = served and calls_in(served) and words.strip() and not await why_no_reader(case)
    return named or (Answer("text", words, words) if is_paraphrase else None)


def answer_named(case: Case, words: str, like: Answer | None, offered: list[Answer]) -> Answer | None:
    """From words that are known to be an answer: the one on offer, or else their own value."""
    words = words.strip()
    for fold in (str, str.casefold):  # Labels may differ by case alone.
        if named := [one for one in offered if fold(words) in (fold(one.words), fold(one.short or ""))]:
            return named[0]
    return syntax.value_like(case, words, like) if words else None


def unordered(*texts: str) -> list[str]:
    """In an order drawn from their hash, which tells the reader nothing of which was served."""
    return sorted(texts, key=lambda text: sha256(ascii((text, sorted(texts))).encode()).digest())


def _differ_in_words(case: Case, a: Answer, b: Answer) -> bool:
    """Whether they are seen to differ only in words that the request did not offer."""
    differing = [pair for pair in paired(a, b) if syntax.same(case, *pair) is False]
    return "tool_call" not in (a.kind, b.kind) and all(x.kind == y.kind == "text" for x, y in differing)


def _declared(case: Case) -> list[Answer]:
    return [Answer("option", one, one, option=Option(one)) for one in case.options.outcomes]


def _outcome(case: Case, words: str, like: Answer | None) -> Answer:
    """Outcomes exclude one another, so a phrase among them is an option like any other."""
    value = syntax.value_like(case, words, like)
    if value and (like or value.kind != "text"):
        return value
    return Answer("text", words, words) if like else Answer("option", words, words, option=Option(words))


async def _said(case: Case, text: str) -> StatedAnswer:
    """Of a reply in several parts, the last that answers."""
    about = {
        "question": (await asked(case)).question,
        "outcomes": [one.words for one in await outcomes(case)],
    }
    said = [await ask(case, ANSWER, about | {"reply": text[start:end]}) for start, end in parts(text)]
    return next((one for one in reversed(said) if one.stance == "answers"), said[-1])


async def _answer(case: Case, said: StatedAnswer, text: str) -> Answer:
    spans = tuple(span for quote in said.statements if (span := find_quote(quote, text, last=True)))
    if not (spans and said.answer.strip()):
        raise Misread("named an answer, and could not show it in the reply")
    return replace(
        await target_of(case, said.answer) or Answer("text", said.answer, said.answer), spans=spans
    )
