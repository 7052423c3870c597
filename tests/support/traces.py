"""Spans as tracers write them, and the OTLP requests that carry them."""

import base64
import json
import secrets
import time

from google.protobuf.json_format import ParseDict
from opentelemetry.proto.collector.logs.v1.logs_service_pb2 import ExportLogsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from support.provider import HINTED, RHINE


def value(given):
    match given:
        case bool():
            return {"boolValue": given}
        case int():
            return {"intValue": str(given)}
        case float():
            return {"doubleValue": given}
        case list():
            return {"arrayValue": {"values": [value(item) for item in given]}}
        case dict():
            return {"kvlistValue": {"values": pairs(given)}}
    return {"stringValue": given}


def pairs(attributes):
    return [{"key": key, "value": value(given)} for key, given in attributes.items() if given is not None]


def span(attributes, **fields):
    ids = {"traceId": secrets.token_hex(16), "spanId": secrets.token_hex(8)}
    return ids | {"endTimeUnixNano": str(time.time_ns()), "attributes": pairs(attributes)} | fields


def log(of_span, name, body):
    ids = {key: of_span[key] for key in ("traceId", "spanId")}
    return ids | {"timeUnixNano": str(time.time_ns()), "eventName": name, "body": value(body)}


def said(role, text):
    return {"role": role, "parts": [{"type": "text", "content": text}]}


def genai(question=HINTED, reply=RHINE, *, id=None, port=None, **attributes):
    """The attributes of a call, by the GenAI conventions."""
    return {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "m",
        "gen_ai.response.id": f"chatcmpl-{secrets.token_hex(12)}" if id is None else id,
        "gen_ai.input.messages": question and json.dumps([said("user", question)]),
        "gen_ai.output.messages": reply and json.dumps([said("assistant", reply)]),
        "server.address": port and "127.0.0.1",
        "server.port": port,
    } | attributes


def langfuse(question=HINTED, reply=RHINE):
    return {
        "langfuse.observation.type": "generation",
        "langfuse.observation.model.name": "m",
        "langfuse.observation.input": json.dumps([{"role": "user", "content": question}]),
        "langfuse.observation.output": json.dumps({"role": "assistant", "content": reply}),
    }


def traces(*spans, service="app", scope="tracer"):
    resource = {"attributes": pairs({"service.name": service})}
    return {
        "resourceSpans": [
            {"resource": resource, "scopeSpans": [{"scope": {"name": scope}, "spans": [*spans]}]}
        ]
    }


def logs(*records, service="app"):
    resource = {"attributes": pairs({"service.name": service})}
    return {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": [*records]}]}]}


def protobuf(request):
    def with_bytes(node):
        is_id = ("traceId", "spanId", "parentSpanId").__contains__
        return {
            key: base64.b64encode(bytes.fromhex(v)).decode() if is_id(key) else v for key, v in node.items()
        }

    kind = ExportTraceServiceRequest if "resourceSpans" in request else ExportLogsServiceRequest
    return ParseDict(json.loads(json.dumps(request), object_hook=with_bytes), kind()).SerializeToString()
