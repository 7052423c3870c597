"""Any provider's model, through litellm, and litellm's list of prices."""

import asyncio
import os
import re
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import orjson

from saidwhy.detectors.core.conversation import Finish, Reply, ToolCall
from saidwhy.detectors.core.reader import Sheet
from saidwhy.detectors.reading.syntax.thinking import split_thinking

SEARCHING_MODEL = re.compile(r"(^|/)(sonar|compound)\b|-search\b|deep-?research|:online\b", re.IGNORECASE)
"""Models that run tools although the request names none."""

_PRESETS = ("@preset/", ":prompt/")
"""In the name of what OpenRouter or Bedrock has stored, with a prompt and perhaps tools of its own."""
_TIMEOUT_SECONDS = 120
_ROOM_TO_THINK = 3072
"""With the longest sheet's own room, still within the 4,096 tokens that older models allow."""
_FINISHES: dict[str, Finish] = {"length": "length", "content_filter": "refusal"}
_QUIET_IMPORT = {
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",  # Or it downloads the price list.
    "LITELLM_OFFLINE_MODE": "true",  # Or it downloads catalogues and tokenizers.
    "LITELLM_MODE": "PRODUCTION",  # Or it loads any .env file that it finds.
}


@dataclass(frozen=True)
class Completed:
    reply: Reply
    usage: dict[str, Any]
    """In OpenAI's format, with zero where the provider reported nothing."""
    headers: tuple[tuple[str, str], ...] = ()
    """The reply's, among which litellm gives any provider's rate limits in OpenAI's spelling."""
    id: str | None = None

    @property
    def text(self) -> str:
        return self.reply.text


async def complete(
    model: str, messages: list[dict[str, Any]], max_tokens: int | None, **parameters: Any
) -> Completed:
    """Make exactly one request: a retry would spend tokens that nobody has reserved.

    litellm's exceptions pass through, and their messages may quote the request.
    """
    litellm = await asyncio.to_thread(_litellm)
    parameters.pop("n", None)  # Only one choice is read.
    if max_tokens and not parameters.get("max_completion_tokens"):  # OpenAI refuses the two together.
        parameters["max_tokens"] = max_tokens
    once = {"timeout": _TIMEOUT_SECONDS, "num_retries": 0, "max_retries": 0}
    response = await litellm.acompletion(model=model, messages=messages, **once | parameters)
    usage = getattr(response, "usage", None)
    hidden = getattr(response, "_hidden_params", {}).get("additional_headers") or {}
    headers = tuple((name, str(value)) for name, value in hidden.items())
    return Completed(_reply(response.choices[0]), usage.model_dump() if usage else {}, headers, response.id)


async def read(model: str, sheet: Sheet, **parameters: Any) -> Completed:
    """With structured output and little reasoning, where litellm knows the model to take them."""
    litellm = await asyncio.to_thread(_litellm)
    wishes: dict[str, Any] = {"drop_params": True}
    if litellm.supports_response_schema(model):
        wishes["response_format"] = sheet.response_format
    if litellm.supports_reasoning(model):
        wishes["reasoning_effort"] = "low"
    return await complete(model, sheet.messages, room_for(sheet), **wishes | parameters)


def searches(model: object) -> bool:
    return isinstance(model, str) and bool(SEARCHING_MODEL.search(model))


def acts_unasked(model: object) -> bool:
    """A reading must not act, so such a model never reads."""
    return searches(model) or (isinstance(model, str) and any(mark in model for mark in _PRESETS))


def room_for(sheet: Sheet) -> int:
    return sheet.room + _ROOM_TO_THINK


def _reply(choice: Any) -> Reply:
    message = choice.message
    extras = getattr(message, "provider_specific_fields", None) or {}  # Where older releases put a refusal.
    if refusal := getattr(message, "refusal", None) or extras.get("refusal"):
        return Reply(refusal, finish="refusal")
    thought, text = split_thinking(message.content or "")
    return Reply(
        text,
        getattr(message, "reasoning_content", None) or thought,
        tuple(ToolCall(call.function.name, call.function.arguments) for call in message.tool_calls or ()),
        finish=_FINISHES.get(choice.finish_reason, "stop"),
    )


@cache
def _litellm() -> Any:
    """The import takes seconds, so it waits for the first call and runs on a thread."""
    for name, value in _QUIET_IMPORT.items():
        os.environ.setdefault(name, value)
    import litellm

    litellm.suppress_debug_info = True  # Or every error prints a banner on standard output.
    return litellm


def listing(model: str) -> dict[str, Any] | None:
    """The model's entry in the bundled list, if that has a price. Reading it does not import litellm."""
    return _listings().get(model)


@cache
def _listings() -> dict[str, dict[str, Any]]:
    path = distribution("litellm").locate_file("litellm/model_prices_and_context_window_backup.json")
    listed, qualified = {}, {}
    for name, entry in orjson.loads(Path(str(path)).read_bytes()).items():
        tiers = entry.get("tiered_pricing") or [entry]
        # The list gives zero for many hosted models whose price it does not know.
        if all(tier.get("input_cost_per_token") and "output_cost_per_token" in tier for tier in tiers):
            listed[name] = qualified[f"{entry.get('litellm_provider')}/{name}"] = entry
    return qualified | listed
