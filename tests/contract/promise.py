"""The names that the user docs promise. Run as a module, it adds the new ones to surface.txt."""

import inspect
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

from docs.surface import MEMBERS, RECORD, SETTINGS, commands, labels, metrics, python_names, reasons

from saidwhy import detectors
from saidwhy.detectors import registry
from saidwhy.proxy import review
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.forwarding import headers
from saidwhy.proxy.review.api import OPERATIONS

PROMISED = Path(__file__).with_name("surface.txt")
PAGES = ("/healthz", "/readyz", "/metrics", "/", "/audits/{id}")
"""The admin port's routes beside the API's. Other pages may move."""


def names() -> Iterator[str]:
    """Every promised name, one a line."""
    for name, members in python_names().items():
        yield from (f"python {name} {member}".strip() for member in ("", *members))
    yield from _calls()
    for name, (_, flags) in commands().items():
        yield from (f"command {name} {flag}".strip() for flag in ("", *flags))
    yield from (f"setting {name}" for name in _listed(SETTINGS))
    yield from (f"field {name}" for name in _listed(RECORD))
    for one in OPERATIONS:
        takes = [*_fields(one.query), *_fields(one.body)]
        yield from (f"route {one.method} {one.path} {name}".strip() for name in ("", *takes))
    served = {resource.canonical for resource in review.make_app(None).router.resources()}
    yield from (f"route GET {path}" for path in PAGES if path in served)
    yield from (f"detector {name}" for name in registry.BUILT_IN)
    yield from (f"reason {name} {code}" for name, codes in reasons().items() for code in codes)
    yield from (f"outcome {outcome}" for outcome in Outcome)
    yield from (f"header {name}" for name in (headers.AUDIT, headers.ROUTE, headers.TAGS, headers.REPLAY))
    for name, family in metrics().items():
        yield from (f"metric {name} {part}" for part in (f"is {family.type}", *labels(family)))


def _calls() -> Iterator[str]:
    """How each argument may be passed, since moving one or requiring it breaks a caller too."""
    callables = {name: getattr(detectors, name) for name in detectors.__all__ if name not in MEMBERS}
    for name, thing in (callables | {"Replayer.ask": detectors.Replayer.ask}).items():
        parameters = inspect.signature(thing).parameters.values()
        yield f"call {name} needs {','.join(p.name for p in parameters if p.default is p.empty) or 'nothing'}"
        for position, parameter in enumerate(parameters):
            if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
                yield f"call {name} {position} {parameter.name}"


def _listed(tables: dict[str, Any]) -> Iterator[str]:
    """Each field in the reference's tables, and its values if they are a fixed list."""
    for prefix, model in tables.items():
        for name, kind in _fields(model).items():
            yield prefix + name
            if get_origin(kind) is Literal:
                yield from (f"{prefix}{name}={choice}" for choice in get_args(kind))


def _fields(kind: Any) -> dict[str, Any]:
    if isinstance(kind, type) and is_dataclass(kind):
        return {field.name: field.type for field in fields(kind)}
    return {name: field.annotation for name, field in getattr(kind, "model_fields", {}).items()}


if __name__ == "__main__":
    PROMISED.write_text(
        "".join(f"{name}\n" for name in sorted({*PROMISED.read_text().splitlines(), *names()}))
    )
