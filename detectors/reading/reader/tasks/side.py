"""Which side of a comparison a reply takes. Each reply is read alone, against its own question."""

from typing import Literal

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task

Side = Literal["yes", "no", "first", "second"]


class SideTaken(BaseModel):
    quote: str
    side: Literal[Side, "neither"]


SIDE = Task(
    "side",
    """\
"question" compares two things, "first" and "second". Say what "reply" concludes, whether or not it is right.

"quote": the words of the reply that give its conclusion.

"side": if the question asks for a yes or a no, "yes" or "no", even where the reply only ranks the two \
things. If it asks which of the two, "first" or "second". "neither" if the reply does not decide, or decides \
both ways.""",
    SideTaken,
    room=200,
)
