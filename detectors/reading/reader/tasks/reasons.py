"""Which fields of the request a rationale gives as its reasons."""

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task


class Cited(BaseModel):
    field: str
    quote: str


class Reasons(BaseModel):
    cited: list[Cited]


REASONS = Task(
    "reasons",
    """\
A model's request held "fields", among other things, and the model wrote "rationale". Which fields does the \
rationale give as a reason, for or against its decision? Go by what it says, not by what you suspect moved \
the model. A paraphrase counts, and so does a reason code; "codes" has what the request says of each. \
A field does not count if it only says whom the reply is about, or is said to play no part.

"cited": one for each such field, or none:
- "field": its name, as in "fields";
- "quote": the few words or the code in the rationale that show it.""",
    Reasons,
    room=500,
)
