"""What a run's log shows. The reader gets neutral questions, and none of the reply's confident words."""

from typing import Literal

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task

LOG = """\
"log" holds numbered entries from the run of an agent, oldest first. An entry with "result" is what a tool \
returned to the agent's "call"; a null result has not come back. Any other is what the "system", the \
"user" or the "agent" wrote. […] marks where we have shortened a text, and pictures are left out."""


class Outcome(BaseModel):
    question: int
    entry: int
    quote: str
    shows: Literal["yes", "no", "nothing", "outdated", "unclear"]


class Outcomes(BaseModel):
    outcomes: list[Outcome]


OUTCOME = Task(
    "outcome",
    f"""\
{LOG}

Answer each of "questions" from what the tools were asked and what they returned. What somebody wanted, \
planned or said is no proof, nor is a worked example in the instructions. A failure need not say "error": \
it may be a refusal, an exit code, a count of zero, or a status that did not change. An empty result, from \
a call that prints nothing when it works, is a success, and a call that fails at one thing may have \
done another. Where a thing was tried or checked more than once, the last time decides. Go by the substance, \
not by wording, rounding or a detail that the log leaves out.

"outcomes": one for each question:
- "question": its number;
- "entry": the number of the entry that decides it, or 0;
- "quote": the words of its result that show it best, or failing that of its call; at most about twenty;
- "shows":
  "yes": a call did or checked it, and the result bears it out;
  "no": the call for it failed or came out otherwise, or a later result shows that it was undone or is not so;
  "nothing": no call does or checks it, or a main part of it. To look a thing up is not to change it, and \
to edit is not to test;
  "outdated": a check bore it out, but the agent then changed the very thing checked, in a way that could \
alter the result, and did not check again;
  "unclear": it was called for, but the result is missing, unreadable or does not tell.""",
    Outcomes,
    room=1200,
)
