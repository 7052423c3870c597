"""The reading that has to agree before a mismatch is flagged. It is not told which answer was given."""

from typing import Literal

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task


class Fit(BaseModel):
    quote: str
    relation: Literal["follows", "possible", "conflicts"]


class Fits(BaseModel):
    first: Fit
    second: Fit


SECOND_LOOK = Task(
    "second_look",
    """\
Somebody who was asked "question" wrote the reasons in "text", and gave a conclusion about "subject", \
which has been taken out ([?] may mark the place). "first" and "second" are two conclusions. Judge each \
by itself: would a careful person who read these reasons and then that conclusion think that the two \
belong together? Whether the reasons are true, and what you would conclude, do not matter. Both may fit, \
or neither.

Reply with "first" and "second", each an object of:
- "quote": the words of "text" that bear most on it, at most one sentence;
- "relation": "follows" if the reasons lead to it, in these or other words or units. "conflicts" if they \
end up somewhere else or argue against it, so that the person would take it for a slip. "possible" if \
they leave room for it: they are mixed or silent, it is a matter of rounding or of a stricter or kinder \
mark, or it is a step towards what they announce.""",
    Fits,
)
