"""Whether two answers in different words are one answer."""

from typing import Literal

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task


class Agreement(BaseModel):
    relation: Literal["same", "different", "unclear"]


AGREEMENT = Task(
    "agreement",
    """\
"first" and "second" are two answers to "question". Would it matter to whoever asked which of them they \
got?

"relation": "same" if they are one conclusion in other words, or tool calls that would do the same \
thing. "different" if they decide, name or do something else. "unclear" if you cannot tell.""",
    Agreement,
    room=50,
)
