"""What a provider bills for a call: by `prices`, or else by litellm's list."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from saidwhy.detectors.library.litellm import listing
from saidwhy.proxy.config import Price, Settings
from saidwhy.proxy.providers import Usage

_WRITE, _LONG_WRITE = 1.25, 2
"""Times the input price, where a cache write has no price of its own."""
_LONG_CONTEXT = re.compile(r"input_cost_per_token(_above_(\d+)k_tokens)")
# litellm's prefix for each seller. The first match wins.
_SELLERS = {
    "openai.azure.com": "azure",
    "cognitiveservices.azure.com": "azure",
    "azure.com": "azure_ai",
    "generativelanguage.googleapis.com": "gemini",
    "googleapis.com": "vertex_ai",
    "amazonaws.com": "bedrock",
    "api.aws": "bedrock_mantle",
    "mistral.ai": "mistral",
    "x.ai": "xai",
    "groq.com": "groq",
    "openrouter.ai": "openrouter",
    "deepseek.com": "deepseek",
    "together.xyz": "together_ai",
    "together.ai": "together_ai",
    "fireworks.ai": "fireworks_ai",
    "deepinfra.com": "deepinfra",
    "cerebras.ai": "cerebras",
    "sambanova.ai": "sambanova",
    "nebius.com": "nebius",
    "novita.ai": "novita",
    "vercel.sh": "vercel_ai_gateway",
    "aliyuncs.com": "dashscope",
}
_MAKERS = ("mistral", "xai", "gemini", "deepseek", "moonshot", "zai", "minimax", "dashscope")
_GATEWAYS = ("groq", "openrouter")
"""Their names for a model, such as `openai/gpt-oss-120b`, are the ones that other gateways pass on."""
_OWN_PREFIXES = ("anthropic/", "openai/", "google/", "models/", "x-ai/", "mistralai/", "moonshotai/", "z-ai/")


@dataclass(frozen=True)
class Rates:
    """Dollars a token, for a call with more input tokens than `above`."""

    input: float
    output: float
    cache_read: float
    cache_write: float
    long_write: float
    above: int = -1


@dataclass(frozen=True)
class Tariff:
    tiers: tuple[Rates, ...]
    """From the shortest context to the longest. A call is billed whole at one of them."""

    def dollars(self, usage: Usage) -> float:
        """What the provider bills for one call."""
        rates = self._reached(usage)[-1]
        return (
            max(usage.input - usage.cache_read - usage.cache_write, 0) * rates.input
            + usage.cache_read * rates.cache_read
            + max(usage.cache_write - usage.long_write, 0) * rates.cache_write
            + usage.long_write * rates.long_write
            + usage.output * rates.output
        )

    def most(self, usage: Usage) -> float:
        """What one call within these counts can cost. Only a `long_write` must be foreseen."""
        return max(
            usage.input * max(r.input, r.cache_read, r.cache_write, r.long_write if usage.long_write else 0)
            + usage.output * r.output
            for r in self._reached(usage)
        )

    def _reached(self, usage: Usage) -> list[Rates]:
        return [rates for rates in self.tiers if usage.input > rates.above]


def tariff(
    settings: Settings, model: str, upstream: str | None = None, served_by: str | None = None
) -> Tariff | None:
    """`served_by` is the model that the reply named, which an alias or a deployment hides."""
    if own := settings.prices.get(model) or settings.prices.get(served_by or model):
        return Tariff((_own_rates(own),))
    entry = _entry(model, upstream, served_by)
    return Tariff(tuple(sorted(_tiers(entry), key=lambda rates: rates.above))) if entry else None


def longest_reply(model: str, upstream: str, served_by: str | None) -> int:
    """The tokens that the list says a model can write, or 0."""
    return int(_entry(model, upstream, served_by).get("max_output_tokens") or 0)


def _entry(model: str, upstream: str | None, served_by: str | None) -> dict[str, Any]:
    host = f".{urlsplit(upstream or '').hostname}"
    seller = next((name for domain, name in _SELLERS.items() if host.endswith(f".{domain}")), None)
    models = (served_by, model) if seller == "azure" else (model, served_by)  # A deployment has any name.
    names = (name for each in filter(None, models) for name in _names(each, seller))
    return next(filter(None, map(listing, names)), {})


def _names(model: str, seller: str | None) -> Iterator[str]:
    """Where a model may be listed: by its seller, or else by its maker, whose price gateways pass on."""
    if seller:
        yield f"{seller}/{model}"
    yield model
    yield from (f"{name}/{model}" for name in (*_MAKERS, *_GATEWAYS))
    bare = model.rpartition("/")[2]
    if seller in ("openrouter", "vercel_ai_gateway", "bedrock") or model.startswith(_OWN_PREFIXES):
        yield from (bare, bare.replace(".", "-"), *(f"{maker}/{bare}" for maker in _MAKERS))


def _own_rates(price: Price) -> Rates:
    per_million = (
        price.input,
        price.output,
        price.input if price.cache_read is None else price.cache_read,
        price.input * _WRITE if price.cache_write is None else price.cache_write,
        price.input * _LONG_WRITE if price.long_cache_write is None else price.long_cache_write,
    )
    input, output, read, write, long_write = (rate / 1e6 for rate in per_million)
    return Rates(input, output, read, write, long_write)


def _tiers(entry: dict[str, Any]) -> Iterator[Rates]:
    if ranges := entry.get("tiered_pricing"):
        yield from (_rates(tier, "", int(tier["range"][0]) or -1) for tier in ranges)
        return
    yield _rates(entry, "", -1)
    for found in filter(None, map(_LONG_CONTEXT.fullmatch, entry)):
        yield _rates(entry, found[1], int(found[2]) * 1000)


def _rates(entry: dict[str, Any], suffix: str, above: int) -> Rates:
    input: float = entry[f"input_cost_per_token{suffix}"]
    dearer = input / (entry["input_cost_per_token"] or 1)

    def rate(*names: str) -> float:
        """One that is not listed for a long context rises with the input's."""
        return max(float(entry.get(name + suffix) or (entry.get(name) or 0) * dearer) for name in names)

    write = "cache_creation_input_token_cost"
    return Rates(
        input,
        rate("output_cost_per_token", "output_cost_per_reasoning_token"),
        rate("cache_read_input_token_cost", "input_cost_per_token_cache_hit") or input,
        rate(write) or input,
        rate(f"{write}_above_1hr", f"{write}_above_12hr") or input * _LONG_WRITE,
        above,
    )
