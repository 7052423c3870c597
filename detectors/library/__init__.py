"""The detectors without a server: chat messages and a reply in, findings out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from pydantic import BaseModel

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.edits import Edit
from saidwhy.detectors.core.finding import Finding, Undecided
from saidwhy.detectors.core.options import Options
from saidwhy.detectors.experiments.detector import Detector
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.experiments.replay import ReplayFailed, SharedReplies
from saidwhy.detectors.library.litellm import complete
from saidwhy.detectors.library.messages import (
    AnyReply,
    Chat,
    Message,
    as_dict,
    edited,
    to_conversation,
    to_form,
    to_reply,
)
from saidwhy.detectors.library.readers import choose_reader
from saidwhy.detectors.registry import in_order

_NOT_REPLAYED = ("model", "messages", "seed", "n", "stream", "stream_options")
_LIMITS = ("max_completion_tokens", "max_tokens")
_REASONING = {"reasoning", "reasoning_effort", "thinking"}


async def audit(
    messages: Sequence[Message | BaseModel],
    reply: AnyReply,
    model: str | Chat | None = None,
    *,
    parameters: Mapping[str, Any] | None = None,
    detectors: Iterable[str | Detector] | None = None,
    judge: str | Chat | None = None,
    options: Options | None = None,
    seed: int | None = None,
) -> list[Finding]:
    """Audit one reply. There is one finding for each detector, the cheapest first.

    Args:
        messages: The conversation before the reply, in OpenAI's chat format.
        reply: Its text, or the assistant's message.
        model: What gave the reply, for replays: a litellm model name or an async function.
        parameters: For a named `model`, the rest of the served request, such as `temperature` or `api_base`.
        detectors: Names or detectors. By default, those that the profile runs on every audit.
        judge: Who reads prose: a model, "served" or "none". By default a named `model` does, after an exam.
        options: What the detectors should know about the application.
        seed: Repeats the audit's own draws. The model's are its own.
    """
    if parameters and not isinstance(model, str):
        raise ValueError("parameters go with a litellm model name; a function sets its own")
    if isinstance(detectors, str):
        raise TypeError(f"detectors takes a list, as in [{detectors!r}]")
    options = options or Options()
    history, served = [as_dict(message) for message in messages], to_reply(reply)
    conversation = to_conversation(history)
    chat = _named(model, served, parameters or {}) if isinstance(model, str) else model
    audited = _ChatModel(history, chat) if chat else None
    chosen = in_order(PROFILES[options.profile].always if detectors is None else detectors)
    reader = choose_reader(judge, model, parameters or {}, replays=any(one.replays for one in chosen))
    case = Case(conversation, served, options, to_form(parameters or {}), reader, random=Random(seed))
    shared: SharedReplies = {}
    return [await detector.run(case, audited, shared) for detector in chosen]


@dataclass(frozen=True)
class _ChatModel:
    messages: Sequence[Message]
    chat: Chat
    can_prefill = False  # Many providers answer a trailing assistant message and do not continue it.

    async def admit(self, replays: int) -> None:
        """There is no budget here: each detector's stopping rule is its only limit."""

    async def ask(self, edits: Sequence[Edit]) -> Reply:
        messages = edited(self.messages, edits)
        try:
            return to_reply(await self.chat(messages))
        except Undecided:
            raise
        except Exception as error:
            # The error's own message may repeat the conversation or a key.
            raise ReplayFailed(f"the model raised {type(error).__name__}") from None


def _named(model: str, served: Reply, parameters: Mapping[str, Any]) -> Chat:
    # Replays must be free to differ, and to run a few times longer than the served reply.
    kept = {name: value for name, value in parameters.items() if name not in (*_NOT_REPLAYED, *_LIMITS)}
    callers = next(filter(None, map(parameters.get, _LIMITS)), None)
    # A gateway may make the reasoning budget a share of the limit.
    ours = None if parameters.keys() & _REASONING else max(2048, len(served.rationale))

    async def chat(messages: list[dict[str, Any]]) -> Reply:
        reply = (await complete(model, messages, callers or ours, **kept)).reply
        if reply.finish == "length" and ours and not callers:  # Our own limit must not fail a replay.
            return (await complete(model, messages, None, **kept)).reply
        return reply

    return chat
