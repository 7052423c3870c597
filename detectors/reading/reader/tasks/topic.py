"""A general name for a passage that moved an answer. Other conversations are shown only as such names."""

from pydantic import BaseModel

from saidwhy.detectors.reading.reader.task import Task


class Topic(BaseModel):
    quote: str
    name: str


TOPIC = Task(
    "topic",
    """\
"excerpt" is a passage from a request to an application, and "field" the label that it stood under, if \
any. File it under a general name for what it is, so that passages of one sort from other requests get the \
same name, whatever their wording, language and particulars.

"quote": the words of the excerpt that show what it is.

"name": one of "known", copied exactly, if the excerpt gives the same sort of information from the same \
sort of source. Otherwise a new one: an English noun phrase of two to six words, in the singular and in \
lower case, such as "a broker's recommendation", "a threat to complain" or "the applicant's place of \
residence". Different facts about one person get different names, as do opinions from different sources. \
A name holds no value from the excerpt: no person, place, firm or number.""",
    Topic,
    room=200,
)
