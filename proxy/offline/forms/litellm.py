"""LiteLLM's standard logging payload, which is the chat form unless it lacks the text."""

from saidwhy.proxy.offline.forms.values import FAILED
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.places import listed


def wrote(line: Json) -> bool:
    return line.keys() >= {"call_type", "model_parameters"}


def rewrite(line: Json) -> Json:
    if line.get("status") == "failure":
        raise Unreadable(FAILED)
    if any(at(turn, "content") == "redacted-by-litellm" for turn in listed(line.get("messages"))):
        raise Unreadable("has no text: LiteLLM's `turn_off_message_logging` was on")
    return line
