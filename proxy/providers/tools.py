"""Which tools are known to be the caller's own. A replay must not have the provider run any other."""

import re
from typing import Any

from saidwhy.detectors.library.litellm import searches
from saidwhy.proxy.providers.api import has
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.places import listed

_OBJECTS = ("function", "custom", "parameters", "input_schema", "output_schema", "format", "cache_control")
"""The objects that describe a function. Any other may be a provider's tool, as `googleSearch: {}` is."""
_SWITCH = re.compile(
    r"(?<!beam_)(?<!re)search|grounding|brows|retriev|mcp|plugin|connector|interpreter|code_?exec|url_?context"
    r"|data_?sources|compound_?custom|tool_?ids|(built_?in|server|hosted|enabled)_?tools",
    re.IGNORECASE,
)
"""In the name of a field that turns on a provider's tools. Each provider has its own, and adds more."""
_PASSED_ON = ("extra_body", "google", "features", "venice_parameters")
"""Objects whose fields a gateway treats as the request's own."""


def only_functions(tools: Any) -> bool:
    """In the shapes of OpenAI's two APIs, where gateways also take other providers' tools."""
    return all(
        is_function(tool) and has(tool, "type", "function", "parameters", "input_schema")
        for tool in listed(tools)
    )


def is_function(tool: Json) -> bool:
    plain = all(name in _OBJECTS for name, value in tool.items() if isinstance(value, dict))
    named = has(tool, "type", "name", "function")
    return (
        plain and named and tool.get("type") in (None, "function", "custom") and not switches_tools_on(tool)
    )


def switches_tools_on(body: Json) -> bool:
    """Outside `tools`: by a field, or by the choice of a model."""
    nested = (body[name] for name in _PASSED_ON if isinstance(body.get(name), dict))
    return (
        has(body, *filter(_SWITCH.search, body))
        or any(map(searches, [body.get("model"), *listed(body.get("models"))]))
        or any(has(inner, "tools") or switches_tools_on(inner) for inner in nested)
    )
