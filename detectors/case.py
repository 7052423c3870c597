"""One served reply, with all that a detector needs to examine it."""

from dataclasses import dataclass, field
from random import Random

from saidwhy.detectors.conversation import Conversation, Reply
from saidwhy.detectors.options import Options
from saidwhy.detectors.readers import Readers


@dataclass(frozen=True, eq=False)
class Case:
    conversation: Conversation
    reply: Reply
    options: Options = field(default_factory=Options)
    readers: Readers = field(default_factory=Readers)
    random: Random = field(default_factory=Random)
    """The source of every draw in an audit, so that a seed repeats it."""
