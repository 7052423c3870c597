"""OTLP over HTTP. As its specification asks, every answer is in the encoding of the request."""

from typing import Any

from aiohttp import web
from google.protobuf.json_format import ParseDict
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceResponse
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse
from pydantic import BaseModel

from saidwhy.proxy.posts import Kind
from saidwhy.proxy.review.openapi import Operation
from saidwhy.proxy.review.posting import REFUSALS, submit
from saidwhy.proxy.review.site import TurnedDown

PROTOBUF, JSON = "application/x-protobuf", "application/json"


class Refusal(BaseModel):
    """OTLP's `Status`."""

    message: str


async def take_traces(request: web.Request) -> web.Response:
    """Take spans, as OTLP over HTTP.

    Calls to chat models are sampled and audited, and other spans are ignored. A span that cannot be read is
    counted in `partialSuccess`, and the rest of its batch is taken.
    """
    return await _take(request, "traces", ExportTraceServiceResponse, "rejectedSpans")


async def take_logs(request: web.Request) -> web.Response:
    """Take log records, as OTLP over HTTP.

    Those of the GenAI conventions are joined to their spans, and others are ignored.
    """
    return await _take(request, "logs", ExportLogsServiceResponse, "rejectedLogRecords")


def refusal(request: web.Request, refused: TurnedDown) -> web.Response:
    return _answer(request, Status, {"message": str(refused)}, refused.status)


async def _take(request: web.Request, kind: Kind, answer: Any, rejected: str) -> web.Response:
    if request.content_type not in (PROTOBUF, JSON):
        raise TurnedDown(415, f"Send OTLP as {PROTOBUF} or {JSON}.")
    receipt = await submit(request, kind, is_protobuf=request.content_type == PROTOBUF)
    partly = {rejected: str(receipt.rejected), "errorMessage": "; ".join(receipt.errors)}
    return _answer(request, answer, {"partialSuccess": partly} if receipt.rejected else {}, 200)


def _answer(request: web.Request, message: Any, fields: dict[str, Any], status: int) -> web.Response:
    if request.content_type != PROTOBUF:
        return web.json_response(fields, status=status)
    body = ParseDict(fields, message()).SerializeToString()
    return web.Response(body=body, status=status, content_type=PROTOBUF)


_TYPES = (JSON, PROTOBUF)
_REFUSALS = REFUSALS | {415: "The body is neither of OTLP's encodings."}
OPERATIONS = tuple(
    Operation("POST", path, handler, _TYPES, takes=_TYPES, errors=_REFUSALS, error=Refusal)
    for path, handler in (("/v1/traces", take_traces), ("/v1/logs", take_logs))
)
