"""What a JSON Schema says of one value in a document. The schema may be malformed, or refer to itself."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from saidwhy.detectors.core.answer import Offer, Option
from saidwhy.detectors.core.form import Schema
from saidwhy.detectors.reading.syntax.documents import Path

MOST_POINTS = 11
"""Of a scale whose points are each an outcome."""

_MOST_BRANCHES = 200
_EXPLAINS = re.compile(
    r"(?:(?:an?|the|your|give|provide|brief|short|concise|detailed|step.by.step) ){0,3}"
    r"(?:expla[in]|reasoning|rationale|justif|why\b)",
    re.I,
)


def rules_at(schema: Schema, path: Path) -> list[Schema]:
    """Each alternative that the schema allows at a path. Empty if it does not know the path."""
    nodes = _branches([schema], schema)
    for step in path:
        inner = (
            _get(_get(n, "properties"), step) if isinstance(step, str) else n.get("items") for n in nodes
        )
        nodes = _branches(inner, schema)
    return nodes


def _branches(nodes: Iterable[Any], root: Schema) -> list[Schema]:
    found = [node for node in nodes if isinstance(node, Mapping)]
    for node in found:  # It grows as it is read.
        inner = [one for key in ("anyOf", "oneOf", "allOf") for one in _list(node.get(key))]
        if isinstance(reference := node.get("$ref"), str):
            target: Any = root
            for step in reference.split("/")[1:]:
                target = _get(target, step)
            inner.append(target)
        if len(found) < _MOST_BRANCHES:
            found += [one for one in inner if isinstance(one, Mapping) and all(one is not n for n in found)]
    return found


def _get(node: Any, key: str) -> Any:
    return node.get(key) if isinstance(node, Mapping) else None


def _list(node: Any) -> list[Any]:
    return node if isinstance(node, list) else []


def offer_of(rules: list[Schema]) -> Offer:
    """The members of an enum, true and false, or the points of a short scale."""
    values: list[Any] = []
    for rule in rules:
        types = {str(one).lower() for one in _list(rule.get("type")) or [rule.get("type")]}
        low, high = rule.get("minimum"), rule.get("maximum")
        if listed := _list(rule.get("enum")) or [rule[key] for key in ("const",) if key in rule]:
            values += listed
        elif "boolean" in types:
            values += [True, False]
        elif (
            "integer" in types and isinstance(low, int) and isinstance(high, int) and high - low < MOST_POINTS
        ):
            values += range(low, high + 1)
    texts = (
        one if isinstance(one, str) else json.dumps(one)
        for one in values
        if isinstance(one, str | int | float)
    )
    return tuple(map(Option, dict.fromkeys(texts)))


def describes_explanation(rules: list[Schema]) -> bool:
    return any(_EXPLAINS.match(str(rule.get("description", ""))) for rule in rules)
