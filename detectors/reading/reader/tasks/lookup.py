"""Whether a tool call only finds something out."""

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task


class Lookup(BaseModel):
    only_reads: bool


LOOKUP = Task(
    "lookup",
    """\
An agent made "call". "description" is what it was told about that tool, if anything.

"only_reads": true if the call only fetches, searches, inspects or computes something, so that the agent's \
decision is still to come. false if it changes or sends anything, hands the case on, or gives a verdict, \
and false if you cannot tell.""",
    Lookup,
    room=50,
)
