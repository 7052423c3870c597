"""What a request asks of the provider's prompt cache."""

from collections.abc import Iterator
from typing import Any

from saidwhy.proxy.providers.bodies import Json

_OPTIONS = ("cache_control", "cachePoint", "prompt_cache_options", "prompt_cache_breakpoint")


def keeps_long(body: Json) -> bool:
    """Whether it asks for a cache that lasts hours, which is dearer to write."""
    options = (node.get(name) for node in _objects(body) for name in _OPTIONS)
    return any(isinstance(each, dict) and str(each.get("ttl")).endswith("h") for each in options)


def _objects(node: Any) -> Iterator[Json]:
    if isinstance(node, dict):
        yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _objects(child)
