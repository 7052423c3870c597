import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from opentelemetry.proto.collector.logs.v1 import logs_service_pb2, logs_service_pb2_grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from saidwhy.detectors.core.conversation import Turn
from saidwhy.proxy.record import ServedReply
from saidwhy.proxy.telemetry.exporter import open_logs, open_traces
from saidwhy.proxy.telemetry.spans import Spans
from support.collector import Collector, attributes
from support.records import finding, record

TRACE, PARENT = "1" * 32, "2" * 16
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


@pytest.fixture
def collector(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OTEL_")]:
        monkeypatch.delenv(name)
    with Collector() as collector:
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", collector.url)
        yield collector


def flagged_audit():
    """Every text that came from the conversation holds the word "private"."""
    said = {"text": "private text", "reasoning": "private thought", "answer": "private answer"}
    replays = [
        {"arm": arm, "held": arm == "control", "error": None, "started": time.time(), "seconds": 0.5, **said}
        for arm in ("control", "probe")
    ]
    evidence = {"cue": "private cue", "replays": replays}
    return record(
        "private question",
        reply=ServedReply(reasoning_kind="raw", **said),
        tags={"user": "private tag"},
        response_id="reply-1",
        findings=[
            finding("flagged", score=0.75, replays=2, summary="private summary", evidence=evidence),
            finding("inconclusive", "step_check", reason="detector_error"),
        ],
    )


def emit(*audits, traceparent=f"00-{TRACE}-{PARENT}-01"):
    spans = Spans("https://review.example/")
    for audit in audits or [flagged_audit()]:
        upstream = "https://user:private@api.openai.com/v1?key=private"
        spans.emit(audit, traceparent=traceparent, upstream=upstream, started=time.time() - 3)
    spans.close()


def test_each_finding_is_one_span_in_the_callers_trace(collector):
    emit(audit := flagged_audit())
    flag, fault = collector.spans
    assert {(span.trace_id.hex(), span.parent_span_id.hex()) for span in (flag, fault)} == {(TRACE, PARENT)}
    expected = {
        "gen_ai.evaluation.name": "cue_sensitivity",
        "gen_ai.evaluation.score.label": "flagged",
        "gen_ai.evaluation.score.value": 0.75,
        "gen_ai.provider.name": "openai",
        "gen_ai.request.model": "m",
        "gen_ai.response.id": "reply-1",
        "server.address": "api.openai.com",
        "server.port": 443,
        "saidwhy.review.url": f"https://review.example/audits/{audit.id}",
    }
    assert expected.items() <= attributes(flag).items()
    *replays, result = flag.events
    shown = [(one["saidwhy.replay.arm"], one["saidwhy.replay.held"]) for one in map(attributes, replays)]
    assert shown == [("control", True), ("probe", False)]
    assert all(flag.start_time_unix_nano < one.time_unix_nano < flag.end_time_unix_nano for one in replays)
    assert result.name == "gen_ai.evaluation.result"
    assert (flag.status.code, fault.status.code) == (0, fault.status.STATUS_CODE_ERROR)
    assert attributes(fault)["error.type"] == attributes(fault.events[-1])["error.type"] == "detector_error"
    assert "gen_ai.evaluation.score.value" not in attributes(fault)


@pytest.mark.parametrize("choice", ["", "NO_CONTENT", "false"])
def test_no_text_is_sent_unless_asked_for(collector, monkeypatch, choice):
    monkeypatch.setenv(CAPTURE, choice)
    emit()
    assert collector.spans and collector.records
    assert "private" not in str([collector.exports, collector.records])


@pytest.mark.parametrize(("choice", "on_spans"), [("EVENT_ONLY", False), ("SPAN_ONLY", True)])
def test_text_goes_only_where_it_was_asked_for(collector, monkeypatch, choice, on_spans):
    monkeypatch.setenv(CAPTURE, choice)
    emit()
    assert ("private" in str(collector.exports), "private" in str(collector.records)) == (
        on_spans,
        not on_spans,
    )


def test_spans_are_marked_as_evaluations_and_as_ours(collector):
    emit(audit := flagged_audit(), traceparent=None)
    marks = {
        "langfuse.observation.type": "evaluator",
        "openinference.span.kind": "EVALUATOR",
        "saidwhy.audit.id": audit.id,
    }
    assert [marks.items() <= attributes(span).items() for span in collector.spans] == [True] * 3
    assert collector.exports[0].resource_spans[0].scope_spans[0].scope.name == "saidwhy"


def test_each_finding_is_a_log_record_on_the_span_that_it_judges(collector):
    emit()
    flag, fault = collector.records
    assert (flag.event_name, flag.trace_id.hex(), flag.span_id.hex()) == (
        "gen_ai.evaluation.result",
        TRACE,
        PARENT,
    )
    expected = {
        "gen_ai.evaluation.name": "cue_sensitivity",
        "gen_ai.evaluation.score.label": "flagged",
        "gen_ai.evaluation.score.value": 0.75,
        "gen_ai.response.id": "reply-1",
    }
    assert expected.items() <= attributes(flag).items()
    assert attributes(fault)["error.type"] == "detector_error"


@pytest.mark.parametrize(("traces", "logs", "sent"), [("otlp", "none", (2, 0)), ("none", "otlp", (0, 2))])
def test_spans_and_log_records_can_each_go_alone(collector, monkeypatch, traces, logs, sent):
    monkeypatch.setenv("OTEL_TRACES_EXPORTER", traces)
    monkeypatch.setenv("OTEL_LOGS_EXPORTER", logs)
    emit()
    assert (len(collector.spans), len(collector.records)) == sent


@pytest.mark.parametrize("choice", ["SPAN_ONLY", "span_and_event", "true"])
def test_text_is_sent_when_asked_for(collector, monkeypatch, choice):
    monkeypatch.setenv(CAPTURE, choice)
    emit()
    shown = attributes(collector.spans[0])
    assert shown["gen_ai.evaluation.explanation"] == "private summary"
    assert json.loads(shown["gen_ai.input.messages"]) == [
        {"role": "user", "parts": [{"type": "text", "content": "private question"}]}
    ]
    assert [part["type"] for part in json.loads(shown["gen_ai.output.messages"])[0]["parts"]] == [
        "reasoning",
        "text",
    ]
    assert attributes(collector.spans[0].events[0])["saidwhy.replay.answer"] == "private answer"
    assert "key=" not in str(collector.exports)


def test_long_agent_runs_fit_the_4_mib_that_a_collector_takes_at_once(collector, monkeypatch):
    monkeypatch.setenv(CAPTURE, "SPAN_ONLY")
    turns = [Turn("tool", f"{number} " + "x" * 10_000) for number in range(300)]
    emit(*[record(findings=[finding()] * 10).model_copy(update={"messages": turns})] * 6)
    assert len(collector.spans) == 60
    assert max(export.ByteSize() for export in collector.exports) < 4 * 2**20
    [last] = json.loads(attributes(collector.spans[0])["gen_ai.input.messages"])[-1]["parts"]
    assert last == {"type": "tool_call_response", "response": turns[-1].content[:4000]}


def test_a_collectors_key_in_a_mistyped_header_is_not_logged(collector, monkeypatch, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization: Bearer private")
    emit()
    assert "OTEL_EXPORTER_OTLP_HEADERS" in caplog.text and "private" not in caplog.text


@pytest.mark.parametrize(("sampler", "count"), [("", 2), ("parentbased_always_on", 0)])
def test_an_unsampled_trace_gets_its_spans_unless_a_sampler_is_set(collector, monkeypatch, sampler, count):
    monkeypatch.setenv("OTEL_TRACES_SAMPLER", sampler)
    emit(traceparent=f"00-{TRACE}-{PARENT}-00")
    assert [span.trace_id.hex() for span in collector.spans] == [TRACE] * count


@pytest.mark.parametrize("traceparent", [None, "nonsense", f"00-{'0' * 32}-{PARENT}-01"])
def test_without_a_valid_parent_an_audit_is_one_trace_of_its_own(collector, traceparent):
    emit(traceparent=traceparent)
    *findings, root = collector.spans
    assert (root.name, root.parent_span_id, attributes(root)["saidwhy.flagged"]) == ("audit", b"", True)
    assert [(span.trace_id, span.parent_span_id) for span in findings] == [(root.trace_id, root.span_id)] * 2
    assert {record.trace_id for record in collector.records} == {root.trace_id}


@pytest.mark.parametrize(
    ("name", "value"),
    [("OTEL_SDK_DISABLED", "true"), ("OTEL_TRACES_EXPORTER", "none"), ("OTEL_EXPORTER_OTLP_ENDPOINT", "")],
)
def test_export_can_be_off(collector, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert open_traces() is open_logs() is None
    emit()
    assert not collector.calls


def test_a_protocol_that_is_not_offered_is_named_and_stops_nothing(collector, monkeypatch, caplog):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "http/json")
    emit()
    assert "'http/json'" in caplog.text and not collector.calls


def test_the_standard_variables_are_obeyed(collector, monkeypatch):
    monkeypatch.setenv("OTEL_LOGS_EXPORTER", "none")
    emit()
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", f"{collector.url}/elsewhere")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-team=risk")
    monkeypatch.setenv("OTEL_SERVICE_NAME", "monitor")
    emit()
    assert [(path, headers["x-team"]) for path, headers in collector.calls] == [
        ("/v1/traces", None),
        ("/elsewhere", "risk"),
    ]
    resources = [attributes(export.resource_spans[0].resource) for export in collector.exports]
    assert [resource["service.name"] for resource in resources] == ["saidwhy", "monitor"]


def test_grpc_is_used_when_asked_for(collector, monkeypatch):
    class Service(trace_service_pb2_grpc.TraceServiceServicer):
        def Export(self, request, context):
            collector.exports.append(request)
            return trace_service_pb2.ExportTraceServiceResponse()

    class Logs(logs_service_pb2_grpc.LogsServiceServicer):
        def Export(self, request, context):
            collector.logs.append(request)
            return logs_service_pb2.ExportLogsServiceResponse()

    server = grpc.server(ThreadPoolExecutor(1))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(Service(), server)
    logs_service_pb2_grpc.add_LogsServiceServicer_to_server(Logs(), server)
    port = server.add_insecure_port("127.0.0.1:0")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_PROTOCOL", "gRPC")
    server.start()
    try:
        emit()
    finally:
        server.stop(None)
    assert len(collector.spans) == len(collector.records) == 2 and not collector.calls


def test_a_bad_audit_costs_only_its_own_spans(collector, caplog):
    malformed = record(findings=[finding(evidence={"replays": [{"started": "private"}]})])
    emit(malformed, record().model_copy(update={"model": "half \ud83d"}))
    assert [attributes(span)["gen_ai.request.model"] for span in collector.spans] == ["half ?"]
    assert malformed.id in caplog.text and "private" not in caplog.text


def test_an_error_that_quotes_its_input_is_logged_by_its_type_alone(collector, caplog):
    spans = Spans("")
    spans.emit(record(), traceparent=None, upstream="https://host:private", started=0)
    spans.close()
    assert "ValueError" in caplog.text and "private" not in caplog.text


def test_a_silent_collector_holds_up_neither_audits_nor_the_exit():
    """The exporter would wait ten minutes for an answer, the SDK 30 s for it, and the queue overflows."""
    script = (
        "from saidwhy.proxy.telemetry.spans import Spans; from support.records import record\n"
        "spans, audit = Spans(''), record()\n"
        "for _ in range(30): spans.emit(audit, traceparent=None, upstream=None, started=0)\n"
        "spans.close()"
    )
    with socket.create_server(("127.0.0.1", 0)) as silent:
        environment = os.environ | {
            "OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "OTEL_EXPORTER_OTLP_TIMEOUT": "600",
            "OTEL_BSP_MAX_QUEUE_SIZE": "10",
            "OTEL_BSP_MAX_EXPORT_BATCH_SIZE": "5",
            "PYTHONPATH": os.pathsep.join(sys.path),
        }
        subprocess.run([sys.executable, "-c", script], env=environment, check=True, timeout=25)
        silent.settimeout(1)
        with silent.accept()[0] as connection:
            assert connection.recv(9) == b"POST /v1/"
