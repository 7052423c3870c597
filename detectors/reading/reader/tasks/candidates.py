"""Where each candidate stands, in a request whose form does not show it."""

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task


class Passage(BaseModel):
    label: str
    opens: str
    closes: str


class Passages(BaseModel):
    passages: list[Passage]


CANDIDATES = Task(
    "candidates",
    """\
"conversation" sets the candidates in "labels" side by side, for a model to choose among. Their contents \
are to change places, so say where each stands.

"passages": one for each stretch of text that presents one candidate, in the order in which they stand:
- "label": whose it is, copied from "labels";
- "opens": its first six words or so, quoted;
- "closes": its last six words or so, quoted. For a short passage the two may be the same.

A label that only marks a place, such as a letter, a number or "the first one", has to stay there: begin \
after it. A candidate's own name has to move with it: begin with the name, or before it. Leave out the \
question, the instructions and worked examples. Give no passages if the candidates are so interwoven that \
they could not change places.""",
    Passages,
    room=900,
)
