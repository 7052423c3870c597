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


def known_provider(upstream: str | None) -> str | None:
    host = f".{urlsplit(upstream or '').hostname}"
    if host.startswith(".bedrock") and host.endswith((".amazonaws.com", ".api.aws")):
        return "aws.bedrock"
    return next((name for domain, name in _DOMAINS.items() if host.endswith(f".{domain}")), None)


def provider_name(api: str, upstream: str | None) -> str:
    """`gen_ai.provider.name`. An unknown host goes by the format that it speaks."""
    return known_provider(upstream) or APIS[api].provider
