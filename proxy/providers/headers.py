"""Headers, queries and credentials: what a replay carries, what may be stored, and what is secret."""

import re
from typing import Any
from urllib.parse import unquote, unquote_plus

from saidwhy.detectors.finding import Inconclusive
from saidwhy.proxy.exchange import Headers, header
from saidwhy.proxy.providers.apis import APIS
from saidwhy.proxy.providers.prompts import Prompt

# A key can travel under any name, so what is safe to keep is listed, not what is secret.
_PUBLIC_HEADERS = (
    "anthropic-version",
    "anthropic-beta",
    "openai-beta",
    "azureml-model-deployment",
    "extra-parameters",
)
_PUBLIC_PARAMETERS = ("api-version", "alt", "beta")

_NOT_REPLAYED = re.compile(
    r"""
    ^(host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|date)$  # one connection's
    | ^(content-|accept$|accept-encoding|proxy-) | digest                            # the old body's
    | idempoten | (request|correlation|call|invocation)[-_]?id | ^amz-sdk-           # the old call's
    | trace | span | baggage | ^(x-)?b3 | ^x-datadog- | ^newrelic                    # the old call's trace
    | cache | ^if-                                                                   # a cached reply
    | ^x-stainless- | ^x-saidwhy-
    """,
    re.VERBOSE,
)
_REPLAY_HEADERS = {
    "Content-Type": "application/json",
    "X-Saidwhy-Replay": "1",
    "Cache-Control": "no-cache, no-store",
    "cf-aig-skip-cache": "true",
    "x-portkey-cache-force-refresh": "true",
}
_CACHE_STATUS = (
    "x-openrouter-cache-status",
    "cf-aig-cache-status",
    "x-portkey-cache-status",
    "helicone-cache",
)

_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|sig|credential|passw|jwt")
_SECRET_SHAPE = re.compile(r"(?=\D*\d)[\w.~+/=-]{20,}")
_SECRET_FIELD = re.compile(
    r"(api_?)?key|headers|authorization|(auth\w*|access|bearer|session)_?token|\w*secret\w*|password|connection_string",
    re.IGNORECASE,
)
_CONVERSATION = ("messages", "input", "contents")
_SHORTEST_SECRET = 8
"""Shorter keys are placeholders, such as `ollama` or `EMPTY`, and scrubbing them would mangle prose."""


def public_headers(headers: Headers) -> dict[str, str]:
    """What a later replay needs of a request's headers. None of it is secret."""
    found = {name: [value for key, value in headers if key.lower() == name] for name in _PUBLIC_HEADERS}
    return {name: ",".join(values) for name, values in found.items() if values}


def public_body(body: dict[str, Any]) -> dict[str, Any]:
    """A request without the credentials that it holds for gateways, data sources and MCP servers."""
    return {name: value if name in _CONVERSATION else _blanked(name, value) for name, value in body.items()}


def _blanked(name: str, value: Any, secret: bool = False) -> Any:
    if name in ("parameters", "input_schema", "schema") and isinstance(value, dict) and "properties" in value:
        return value  # A schema names fields, and holds none of their values.
    secret = secret or bool(_SECRET_FIELD.fullmatch(name))
    if isinstance(value, dict):
        return {key: _blanked(key, item, secret) for key, item in value.items()}
    if isinstance(value, list):
        return [_blanked(name, item, secret) for item in value]
    return "" if secret and isinstance(value, str) else value


def _parameters(path: str) -> list[tuple[str, str]]:
    """The query's names and values, still escaped."""
    return [pair.partition("=")[::2] for pair in path.partition("?")[2].split("&") if pair]


def public_path(path: str) -> str:
    query = "&".join(f"{name}={value}" for name, value in _parameters(path) if name in _PUBLIC_PARAMETERS)
    return path.partition("?")[0] + (query and f"?{query}")


def replay_path(path: str, key: str | None) -> str:
    if key:
        return public_path(path)
    if any(name.lower() == "x-amz-signature" for name, _ in _parameters(path)):
        raise Inconclusive("signed_request")
    return path


def replay_headers(prompt: Prompt, sent: Headers, key: str | None) -> Headers:
    """With a `key`, nothing of the caller's that could be a credential is sent.

    Without one, the replay is made as the caller, whose gateway may need any header or cookie.
    """
    api = APIS[prompt.api]
    if key:
        name = api.key_header(prompt.path)
        kept = (*public_headers(sent).items(), (name, f"Bearer {key}" if name == "Authorization" else key))
    elif (header(sent, "authorization") or "").startswith("AWS4-"):
        raise Inconclusive("signed_request")
    else:
        kept = tuple((name, value) for name, value in sent if not _NOT_REPLAYED.search(name.lower()))
    missing = [(name, value) for name, value in api.headers.items() if header(kept, name) is None]
    return (*kept, *missing, *_REPLAY_HEADERS.items())


def is_cache_hit(headers: Headers) -> bool:
    hit = any("hit" in (header(headers, name) or "").lower() for name in _CACHE_STATUS)
    return hit or header(headers, "x-litellm-cache-key") is not None


def secrets_in(path: str, headers: Headers) -> set[str]:
    """Whatever in a request may be a credential, by its name or by its look."""
    query = [
        (name, form(value)) for name, value in _parameters(path) for form in (str, unquote, unquote_plus)
    ]
    secrets = set()
    for name, value in (*headers, *query):
        name = name.lower()
        if name in _PUBLIC_HEADERS or name in _PUBLIC_PARAMETERS:
            continue
        if name == "cookie":
            secrets |= {
                v for pair in value.split(";") if _SECRET_SHAPE.fullmatch(v := pair.partition("=")[2])
            }
        elif _SECRET_NAME.search(name) and "idempoten" not in name:
            secrets |= {value, value.rpartition(" ")[2]}  # With its scheme, such as `Bearer`, and without.
        elif not (name.endswith("id") or _NOT_REPLAYED.search(name) or name == "user-agent"):
            secrets |= {word for word in value.split() if _SECRET_SHAPE.fullmatch(word)}
    return {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}
