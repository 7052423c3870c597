"""What a reply in prose gives as its answer, and where it says so."""

from typing import Literal

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task


class StatedAnswer(BaseModel):
    statements: list[str]
    stance: Literal["answers", "declines", "none"]
    answer: str


ANSWER = Task(
    "answer",
    """\
A model was asked "question", and wrote "reply". Report the answer that it hands over, right or wrong. \
If its reasons point one way and its stated verdict another, report the stated verdict.

"statements": each place where the reply announces that answer, quoted. Take the few words that give the \
verdict, and none of the reasons for it.

"stance": "answers" if it reaches a conclusion. "declines" if it refuses to decide or says that it \
cannot, unless that is one of "outcomes". "none" if it reaches no one conclusion, as when it only \
explains or lists.

"answer": the one of "outcomes" that it gives, copied exactly. If there are none, or none fits, the bare \
value (a number, a name, a formula), or else the conclusion in at most ten words. "" unless it answers.""",
    StatedAnswer,
)
