"""What is worth reading in a long run: which entries, and which lines of a long one."""

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task
from saidwhy.detectors.reading.reader.tasks.outcome import LOG


class Entries(BaseModel):
    entries: list[int]


class Lines(BaseModel):
    quotes: list[str]


ENTRIES = Task(
    "entries",
    f"""\
{LOG}

Somebody has to answer "questions", and will read in full only the entries that you choose. For each \
question choose, as far as this log has them: the last two calls that try to do it, whatever came of them; \
the last two that check it or whose result may report on it; and the last that may have changed or undone \
it since. A shortened result may hide a failure, so go by the call, not by how the result looks.

"entries": their numbers, in one list. It may be empty.""",
    Entries,
)

LINES = Task(
    "lines",
    """\
"text" is a long passage from the run of an agent, or a part of one: mostly what a tool returned to \
"call". Somebody has to answer "questions", and will see only what you copy out. Read all of it: one line \
in the middle may undo what the rest suggests, and a failure need not say "error".

"quotes": at most eight, each of at most about twenty words. First any that shows a thing in question to \
have failed, been skipped, refused or undone; then any that shows such a failure put right; then those that \
best show it done. It may be empty.""",
    Lines,
    room=800,
)
