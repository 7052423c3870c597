"""What a request tells about reasoning that the reply may not show."""

import re

from saidwhy.proxy.providers.api import has
from saidwhy.proxy.providers.declared import at
from saidwhy.proxy.providers.hosts import known_provider
from saidwhy.proxy.providers.prompts import Prompt

_TOKENS_BY_EFFORT = {"none": 0, "minimal": 0, "low": 500, "medium": 2000, "high": 6000}
"""Guesses, for a reply that came with no counts."""
_THINKS_UNASKED = re.compile(
    r"(^|/)(o\d|gpt-5(?![.]|-chat)|gemini-(2\.5|[3-9])(?!.*-lite)|grok-[4-9](?!.*non-reasoning))"
    r"|(?<!non)[-:](thinking|reasoning)\b"
)


def likely_reasoning(prompt: Prompt, model: str) -> int:
    """Tokens."""
    effort = _effort(prompt) or ("medium" if _THINKS_UNASKED.search(model) else "none")
    return _TOKENS_BY_EFFORT.get(effort, _TOKENS_BY_EFFORT["high"])


def limit_sets_reasoning(prompt: Prompt, upstream: str) -> bool:
    """OpenRouter, and gateways that speak as it does, turn an effort into a share of the output limit."""
    body = prompt.body
    if at(body, "reasoning", "max_tokens") or at(body, "reasoning", "enabled") is False:
        return False
    if _effort(prompt) == "none":
        return False
    if (prompt.api == "openai-chat" and has(body, "reasoning")) or prompt.model.endswith(":thinking"):
        return True
    translated = known_provider(upstream) == "openrouter" or prompt.model.startswith(
        ("anthropic/", "google/")
    )
    return translated and has(body, "reasoning", "reasoning_effort", "include_reasoning")


def _effort(prompt: Prompt) -> str:
    return str(prompt.body.get("reasoning_effort") or at(prompt.body, "reasoning", "effort") or "")
