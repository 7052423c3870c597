"""A request as it reads after a fix."""

from itertools import takewhile

from saidwhy.detectors.core.conversation import Conversation, Turn
from saidwhy.detectors.core.edits import Replace
from saidwhy.detectors.reading.omission import leave_out
from saidwhy.proxy import providers
from saidwhy.proxy.providers import Prompt
from saidwhy.proxy.trial import Fix


def fixed(prompt: Prompt, fix: Fix) -> Prompt:
    """Raises `Inconclusive` for an edit that the provider's format forbids."""
    for name in fix.leave_out:
        if edits := leave_out(prompt.conversation, name):
            prompt = providers.with_edits(prompt, edits)
    if fix.system is not None:
        prompt = providers.with_system(prompt, fix.system)
    if fix.instruction and (system := system_turns(prompt.conversation)):
        end = len(system[-1].content)
        prompt = providers.with_edits(prompt, [Replace(len(system) - 1, end, end, f"\n\n{fix.instruction}")])
    elif fix.instruction:
        prompt = providers.with_system(prompt, fix.instruction)
    return providers.with_model(prompt, fix.model) if fix.model else prompt


def system_turns(conversation: Conversation) -> list[Turn]:
    return list(takewhile(lambda turn: turn.role == "system", conversation))
