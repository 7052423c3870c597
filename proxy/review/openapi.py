"""The API's description, made from the same table and models that serve it."""

import inspect
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any

from aiohttp import web
from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from saidwhy import __version__
from saidwhy.proxy.review.inputs import Input

_SCHEMAS = "#/components/schemas/"
_ANY_CALL = {
    400: "A parameter or field is wrong. The message names it.",
    401: "The admin token is missing or wrong.",
    403: "The request is from another site or for another host, or the port needs a token and has none.",
    503: "The store cannot be used just now.",
}


class Error(BaseModel):
    error: str


@dataclass(frozen=True)
class Operation:
    """The handler's docstring describes it. The handler gets `id`, `query` and `body`, if any."""

    method: str
    path: str
    handler: Callable[..., Awaitable[BaseModel | web.StreamResponse | None]]
    returns: type[BaseModel] | tuple[str, ...] = ()
    """The model of a JSON reply, or else the media types of the reply, if it has a body."""
    query: type[Input] | None = None
    body: type[Input] | None = None
    status: int = 200
    errors: Mapping[int, str] = field(default_factory=dict)
    error: type[BaseModel] = Error
    takes: tuple[str, ...] = ()
    """The media types of a body that the handler reads itself. These calls are the ways in for ingest."""
    later: type[BaseModel] | None = None
    """The reply, with status 202, if the work is not done in time."""


def describe(operations: Sequence[Operation]) -> dict[str, Any]:
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = []
    paths: dict[str, dict[str, Any]] = {}
    for operation in operations:
        paths.setdefault(operation.path, {})[operation.method.lower()] = _operation(operation)
        used = (operation.returns, operation.body, operation.later, operation.error)
        models += [(model, "serialization") for model in used if isinstance(model, type)]
    return {
        "openapi": "3.1.0",
        "info": {"title": "saidwhy", "version": __version__},
        "security": [{"token": []}, {}],
        "paths": paths,
        "components": {
            "schemas": models_json_schema(models, ref_template=_SCHEMAS + "{model}")[1]["$defs"],
            "securitySchemes": {
                "token": {
                    "type": "http",
                    "scheme": "bearer",
                    "description": "SAIDWHY_ADMIN_TOKEN, if it is set.",
                },
                "ingest_token": {"type": "http", "scheme": "bearer", "description": "SAIDWHY_INGEST_TOKEN."},
            },
        },
    }


def _operation(operation: Operation) -> dict[str, Any]:
    summary, _, description = (inspect.getdoc(operation.handler) or "").partition("\n\n")
    returns = operation.returns
    content = _json(returns) if isinstance(returns, type) else {media_type: {} for media_type in returns}
    errors = _ANY_CALL | dict(operation.errors)
    if "{id}" in operation.path:
        errors[404] = "Nothing has this id."
    body = _json(operation.body) if operation.body else {media_type: {} for media_type in operation.takes}
    later = (
        {"202": {"description": "Not done yet.", "content": _json(operation.later)}}
        if operation.later
        else {}
    )
    described = {
        "operationId": operation.handler.__name__,
        "summary": summary,
        "description": description,
        "parameters": _parameters(operation),
        "security": operation.takes and [{"ingest_token": []}, {"token": []}, {}],
        "requestBody": body and {"required": True, "content": body},
        "responses": {
            str(operation.status): {"description": HTTPStatus(operation.status).phrase, "content": content},
            **later,
            **{
                str(code): {"description": errors[code], "content": _json(operation.error)}
                for code in sorted(errors)
            },
        },
    }
    return {key: value for key, value in described.items() if value}


def _parameters(operation: Operation) -> list[dict[str, Any]]:
    parameters = []
    if "{id}" in operation.path:
        parameters.append({"name": "id", "in": "path", "required": True, "schema": {"type": "string"}})
    if operation.query:
        whole = operation.query.model_json_schema()
        for name, schema in whole["properties"].items():
            parameter = {"name": name, "in": "query", "required": name in whole.get("required", ())}
            if "description" in schema:
                parameter["description"] = schema.pop("description")
            # A query has no null: an optional parameter is left out.
            parameters.append(parameter | {"schema": schema.get("anyOf", [schema])[0]})
    return parameters


def _json(model: type[BaseModel]) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": _SCHEMAS + model.__name__}}}
