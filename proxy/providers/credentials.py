"""What of a request may be stored, and what may be a credential."""

import re
from hashlib import sha256
from typing import Any
from urllib.parse import unquote, unquote_plus

from saidwhy.proxy.exchange import Headers

# A key can travel under any name, so what is safe to keep is listed, not what is secret.
_PUBLIC_HEADERS = (
    "anthropic-version",
    "anthropic-beta",
    "anthropic-workspace-id",
    "openai-beta",
    "azureml-model-deployment",
    "extra-parameters",
)
_PUBLIC_PARAMETERS = ("api-version", "alt", "beta")

OF_ONE_CALL = re.compile(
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
"""Names of headers that describe one call, and say nothing of who made it."""

_SECRET_NAME = re.compile(r"auth|key|token|secret|cookie|sig|credential|passw|jwt")
_SECRET_SHAPE = re.compile(r"(?=\D*\d)[\w.~+/=-]{20,}")
_SECRET_FIELD = re.compile(
    r"(api_?)?key|headers|authorization|(auth\w*|access|bearer|session)_?token|\w*secret\w*|password|connection_string",
    re.IGNORECASE,
)
_SCHEMA_FIELD = re.compile(r"schema$|^(parameters|format|json|guided_json)$", re.IGNORECASE)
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
    if _SCHEMA_FIELD.search(name) and isinstance(value, dict) and "properties" in value:
        return value  # A schema names fields, and holds none of their values.
    secret = secret or bool(_SECRET_FIELD.fullmatch(name))
    if isinstance(value, dict):
        return {key: _blanked(key, item, secret) for key, item in value.items()}
    if isinstance(value, list):
        return [_blanked(name, item, secret) for item in value]
    return "" if secret and isinstance(value, str) else value


def query_of(path: str) -> list[tuple[str, str]]:
    """The query's names and values, still escaped."""
    return [pair.partition("=")[::2] for pair in path.partition("?")[2].split("&") if pair]


def public_path(path: str) -> str:
    query = "&".join(f"{name}={value}" for name, value in query_of(path) if name in _PUBLIC_PARAMETERS)
    return path.partition("?")[0] + (query and f"?{query}")


def secrets_in(path: str, headers: Headers) -> set[str]:
    """Whatever in a request may be a credential, by its name or by its look."""
    query = [(name, form(value)) for name, value in query_of(path) for form in (str, unquote, unquote_plus)]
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
        elif not (name.endswith("id") or OF_ONE_CALL.search(name) or name == "user-agent"):
            secrets |= {word for word in value.split() if _SECRET_SHAPE.fullmatch(word)}
    return {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}


def caller_digest(path: str, headers: Headers) -> str:
    """The same for requests made with the same credentials, however short those are."""
    named = {
        f"{name}={value}" for name, value in (*headers, *query_of(path)) if _SECRET_NAME.search(name.lower())
    }
    return sha256(ascii(sorted(named | secrets_in(path, headers))).encode()).hexdigest()
