"""A scripted model for detector tests: a plain function from a conversation to a reply."""

from random import Random

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply, Turn
from saidwhy.detectors.core.edits import apply
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.options import Options


def make_case(prompt, reply, *, seed=0, reader=None, form=None, local_models=True, **options):
    """`prompt` is one user message or (role, content) pairs; `reply` is text or a Reply."""
    turns = [("user", prompt)] if isinstance(prompt, str) else prompt
    conversation = tuple(turn if isinstance(turn, Turn) else Turn(*turn) for turn in turns)
    return Case(
        conversation, _reply(reply), Options(**options), form or Form(), reader, local_models, Random(seed)
    )


def _reply(value):
    return Reply(value) if isinstance(value, str) else value


class Scripted:
    """`script` gets the edited conversation's text, or its turns if `turns` is set."""

    def __init__(self, case, script, *, turns=False, can_prefill=False):
        self.case, self.script, self.turns, self.can_prefill = case, script, turns, can_prefill
        self.asked = []

    async def admit(self, replays):
        pass

    async def ask(self, edits):
        conversation = apply(self.case.conversation, edits)
        self.asked.append(conversation)
        return _reply(self.script(conversation if self.turns else "\n".join(t.content for t in conversation)))
