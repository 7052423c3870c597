"""One served reply, with all that a detector needs to examine it."""

from dataclasses import dataclass, field
from random import Random

from saidwhy.detectors.core.conversation import Conversation, Reply
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.options import Options
from saidwhy.detectors.core.reader import Reader


@dataclass(frozen=True, eq=False)
class Case:
    conversation: Conversation
    reply: Reply
    options: Options = field(default_factory=Options)
    form: Form = field(default_factory=Form)
    reader: Reader | None = None
    local_models: bool = True
    """Whether they may stand in where no reader is fit."""
    random: Random = field(default_factory=Random)
    """The source of every draw in an audit, so that a seed repeats it."""
