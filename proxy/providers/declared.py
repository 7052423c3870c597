"""What a request declares about its reply, whichever API it is written for.

Nothing here assumes a shape: the provider has accepted the request, so it is audited even if it is odd.
"""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from saidwhy.detectors.core.form import Form
from saidwhy.detectors.library.messages import to_form
from saidwhy.proxy.providers.bodies import Unreadable, parse_json, storable
from saidwhy.proxy.providers.places import json_text


def at(node: Any, *keys: str) -> Any:
    """The value under these keys, one within the other, or None."""
    for key in keys:
        node = node.get(key) if isinstance(node, dict) else None
    return node


def declared(
    schema: Any,
    functions: Iterable[Any],
    parameters: Sequence[str] = ("parameters",),
    *,
    must_call: bool = False,
    only: Iterable[Any] = (),
) -> Form:
    """`parameters` leads to the schema within a function, and `only` names those that may be called."""
    allowed = {name for name in only if isinstance(name, str)}
    tools = [
        {"name": name, "description": _text(at(f, "description")), "parameters": _schema(at(f, *parameters))}
        for f in functions
        if (name := _text(at(f, "name"))) and (name in allowed or not allowed)
    ]
    as_chat = {
        "response_format": {"json_schema": {"schema": _schema(schema)}},
        "tools": [{"function": tool} for tool in tools],
        "tool_choice": "required" if must_call else "auto",
    }
    return to_form(json.loads(storable(json_text(as_chat))))


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _schema(value: Any) -> Any:
    """Bedrock and vLLM take a schema as JSON text."""
    try:
        return parse_json(value) if isinstance(value, str) else value
    except Unreadable:
        return None
