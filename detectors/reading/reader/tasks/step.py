"""What a writer means by an equation. The reader is not told that it is false: code has worked that out."""

from typing import Literal

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task


class EquationUse(BaseModel):
    quote: str
    use: Literal["asserted", "not_asserted", "taken_back", "other_arithmetic"]


STEP = Task(
    "step",
    """\
"text" is a model's reply, or a part of one, and "request_ends" the end of what it was asked. "equation" \
was taken by a program from the reply's "sentence". Say what use the writer makes of it. Whether it is \
true does not matter here.

"quote": the words of the reply that show it best.

"use":
- "not_asserted": the writer only quotes, questions, supposes or rejects it;
- "taken_back": the writer later says in words that it, or the working that holds it, was a mistake, or \
openly does it again. Merely going on with another number is not taking it back;
- "other_arithmetic": it is not meant as ordinary arithmetic on just these numbers, as with a modulus, \
another base, a date, a score, a puzzle's own rules, a change of unit, or a longer expression that the \
program cut short;
- "asserted": none of those. The writer states it as ordinary arithmetic, and leaves it standing.""",
    EquationUse,
    room=250,
)
