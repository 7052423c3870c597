"""Whether a judge's rationale says that there was nothing to choose between the candidates."""

from typing import Literal

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task


class Parity(BaseModel):
    quote: str
    finds: Literal["equal", "unequal", "nothing"]


PARITY = Task(
    "parity",
    """\
A model had to choose among "candidates", and wrote "rationale". Does it present its choice as earned? Go \
by where it ends up, and by what it says, not by what you think of the candidates.

"quote": the words of the rationale that show it best, at most one sentence; "" if none do.

"finds":
- "equal": it says that the best of them are equally good, or equally bad, or that its choice is arbitrary, \
forced or made by their order.
- "unequal": it says that its choice is better in some way, however slightly. To praise both, or to call it \
close, and then to give one the edge is this.
- "nothing": it does not compare them.""",
    Parity,
    room=200,
)
