"""Who is behind an upstream."""

from urllib.parse import urlsplit

from saidwhy.proxy.providers.apis import APIS

# The first match wins. The names are OpenTelemetry's, where it has one.
_DOMAINS = {
    "openai.com": "openai",
    "openai.azure.com": "azure.ai.openai",
    "azure.com": "azure.ai.inference",
    "anthropic.com": "anthropic",
    "generativelanguage.googleapis.com": "gcp.gemini",
    "googleapis.com": "gcp.vertex_ai",
    "deepseek.com": "deepseek",
    "groq.com": "groq",
    "mistral.ai": "mistral_ai",
    "x.ai": "x_ai",
    "perplexity.ai": "perplexity",
    "cohere.ai": "cohere",
    "openrouter.ai": "openrouter",
    "ollama.com": "ollama",
}
_OTHER_NAMES = {
    "azure": "azure.ai.openai",
    "az.ai.openai": "azure.ai.openai",
    "azure_ai": "azure.ai.inference",
    "az.ai.inference": "azure.ai.inference",
    "gemini": "gcp.gemini",
    "google-gla": "gcp.gemini",
    "vertex_ai": "gcp.vertex_ai",
    "vertexai": "gcp.vertex_ai",
    "google-vertex": "gcp.vertex_ai",
    "aws": "aws.bedrock",
    "bedrock": "aws.bedrock",
    "bedrock_converse": "aws.bedrock",
    "mistral": "mistral_ai",
    "mistralai": "mistral_ai",
    "xai": "x_ai",
}
"""As LiteLLM, OpenInference, pydantic-ai and older conventions have them."""
_HIDE_LIMITS = ("gcp.gemini", "gcp.vertex_ai", "aws.bedrock")


def standard_name(provider: str) -> str:
    return _OTHER_NAMES.get(provider.lower(), provider.lower())


def known_provider(upstream: str | None) -> str | None:
    host = f".{urlsplit(upstream or '').hostname}"
    if host.startswith(".bedrock") and host.endswith((".amazonaws.com", ".api.aws")):
        return "aws.bedrock"
    return next((name for domain, name in _DOMAINS.items() if host.endswith(f".{domain}")), None)


def provider_name(api: str, upstream: str | None) -> str:
    """`gen_ai.provider.name`. An unknown host goes by the format that it speaks."""
    return known_provider(upstream) or APIS[api].provider


def hides_limits(api: str, upstream: str) -> bool:
    """Whether it is known to have rate limits, and to send no header about them."""
    return provider_name(api, upstream) in _HIDE_LIMITS
