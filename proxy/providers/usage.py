"""The tokens of one call, counted the same way for every provider."""

from dataclasses import astuple, dataclass, replace
from typing import Any

from saidwhy.proxy.providers.declared import at


@dataclass(frozen=True)
class Usage:
    """No model answers for nothing, so an `input` or an `output` of 0 was not counted."""

    input: int = 0
    """Cached tokens included."""
    output: int = 0
    """Hidden reasoning included."""
    cache_read: int = 0
    """The part of `input` that was read from a prompt cache."""
    cache_write: int = 0
    """The part of `input` that was written to one."""
    long_write: int = 0
    """The part of `cache_write` that is kept for an hour or more, at a higher price."""

    @property
    def tokens(self) -> int:
        return self.input + self.output

    def __mul__(self, calls: int) -> "Usage":
        """Price one call and multiply that: a long context's rate goes by the single call."""
        return Usage(*(count * calls for count in astuple(self)))

    def filled(self, other: "Usage") -> "Usage":
        """With the other's input or output, where this one's was not counted."""
        return replace(self if self.input else other, output=self.output or other.output)


def whole_number(value: Any) -> int | None:
    """A count or a limit, if it is one that a database can hold."""
    return int(value) if type(value) in (int, float) and 0 <= value < 2**31 else None


def count(usage: Any, *paths: str) -> int:
    """The first count under any of these dotted paths."""
    return next(filter(None, (whole_number(at(usage, *path.split("."))) for path in paths)), 0)


def openai_usage(usage: Any, input: str = "prompt_tokens", output: str = "completion_tokens") -> Usage:
    """OpenAI's counts, with what its dialects and gateways add to them."""
    sent, written, details = count(usage, input), count(usage, output), f"{input}_details"
    reasoning = count(usage, f"{output}_details.reasoning_tokens", "reasoning_tokens")
    # xAI and Gemini leave reasoning out of the output, which shows in the total or in its size.
    written += reasoning if reasoning > written else 0
    return Usage(
        sent,
        max(written, count(usage, "total_tokens") - sent if sent and output in usage else 0),
        count(
            usage,
            f"{details}.cached_tokens",
            "prompt_cache_hit_tokens",  # DeepSeek
            "cached_tokens",  # Moonshot, Together
            "cache_read_input_tokens",  # LiteLLM
        ),
        count(
            usage,
            f"{details}.cache_write_tokens",
            f"{details}.cache_creation_input_tokens",  # Qwen
            "cache_creation_input_tokens",  # LiteLLM
        ),
        count(usage, f"{details}.cache_creation_token_details.ephemeral_1h_input_tokens"),  # LiteLLM
    )
