"""What the judge is asked, when there is one and nothing cheaper could tell."""

from collections.abc import Sequence
from dataclasses import replace

from saidwhy.detectors.answers.question import Question
from saidwhy.detectors.core.answer import Answer
from saidwhy.detectors.readers.judge import Judge


async def pick(judge: Judge, question: Question, text: str, offered: Sequence[Answer]) -> Answer | None:
    """Which of the answers on offer the text gives. A pick without a quotation is no pick."""
    numbered = {str(number): answer for number, answer in enumerate(offered, 1)}
    listing = "\n".join(f"{number}. {answer.words}" for number, answer in numbered.items())
    ruling = await judge.ask(
        'Which of the numbered "conclusions" does "reply" reach, rightly or not? It may reach none.',
        {"request": question.context, "conclusions": listing, "reply": text},
        [*numbered, "none"],
        quote_from="reply",
    )
    if ruling.choice not in numbered or not ruling.quote:
        return None
    start = text.index(ruling.quote)
    return replace(numbered[ruling.choice], span=(start, start + len(ruling.quote)))


async def same(judge: Judge, question: Question, a: str, b: str) -> bool | None:
    ruling = await judge.ask(
        'Do "first" and "second" give "request" the same answer or decision? Ignore wording and reasons.',
        {"request": question.context, "first": a, "second": b},
        ["same", "different", "unclear"],
    )
    return {"same": True, "different": False}.get(ruling.choice)
