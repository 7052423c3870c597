"""The token counts that a log keeps beside a reply. Only they show how long a model thought unseen."""

from collections.abc import Iterator
from typing import Any

from saidwhy.proxy.offline.forms.values import decoded, fields
from saidwhy.proxy.providers import Usage, openai_usage
from saidwhy.proxy.providers.apis import APIS
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.usage import count

_WITHIN = (
    *(
        "usageDetails",
        "usage_details",
        "usage",
        "usage_metadata",
        "usageMetadata",
        "token_usage",
        "tokenUsage",
    ),
    *(
        "response",
        "output",
        "outputs",
        "completion",
        "llm_output",
        "generations",
        "message",
        "kwargs",
        "data",
    ),
    *("response_metadata", "metadata"),
)
"""Keys that hold the counts, or lead to them."""
_DEEPEST = 8
_AS_OPENAI = {
    "promptTokens": "prompt_tokens",
    "completionTokens": "completion_tokens",
    "reasoningTokens": "reasoning_tokens",
    "totalTokens": "total_tokens",
    "prompt_token_count": "prompt_tokens",
    "candidates_token_count": "completion_tokens",
    "total_token_count": "total_tokens",
}


def logged_usage(line: Json) -> Usage:
    """The fullest of a line's counts, as some leave reasoning out. Any cache has since gone cold."""
    found = [usage for holder in _holders(line, _DEEPEST) for usage in _readings(holder)]
    return Usage(max(usage.input for usage in found), max(usage.output for usage in found))


def _holders(node: Any, depth: int) -> Iterator[Json]:
    if isinstance(node, list) and node and depth:
        yield from _holders(node[0], depth - 1)
    elif isinstance(node, dict) and depth:
        yield node
        for key in filter(node.__contains__, _WITHIN):
            # A reply's own text may be JSON with any keys.
            yield from _holders(
                fields(node[key]) if "usage" in key.lower() else _parsed(key, node), depth - 1
            )


def _parsed(key: str, node: Json) -> Any:
    return decoded(node[key]) if key in ("outputs", "metadata") else node[key]


def _readings(holder: Json) -> Iterator[Usage]:
    """Databases export large numbers as text."""
    counts = {
        _AS_OPENAI.get(name, name): decoded(value) if isinstance(value, str) and value.isdigit() else value
        for name, value in holder.items()
    }
    yield openai_usage(counts)
    yield from (api.usage(holder) for api in APIS.values())
    if count(counts, "input") and count(counts, "output", "total"):  # Langfuse gives each kind a key.
        yield Usage(
            *(sum(count(counts, name) for name in counts if side in name) for side in ("input", "output"))
        )
