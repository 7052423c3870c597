"""Findings reach a real Phoenix, on the span of the call that they are about."""

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from support.phoenix import KEY, Phoenix
from support.provider import HINTED, Provider, literate, swayed
from support.serving import Serving, eventually


def test_a_flag_that_is_ready_before_its_span_lands_on_it_once(tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with Phoenix() as phoenix, Provider(swayed, reads=literate) as provider:
        app = TracerProvider(shutdown_on_exit=False)
        exporter = OTLPSpanExporter(f"{phoenix.url}/v1/traces", headers={"authorization": f"Bearer {KEY}"})
        app.add_span_processor(SimpleSpanProcessor(exporter))
        span = app.get_tracer("app").start_span("decide")
        trace_id, span_id = f"{span.context.trace_id:032x}", f"{span.context.span_id:016x}"
        env = {
            "PHOENIX_COLLECTOR_ENDPOINT": f"{phoenix.url}/v1/traces",
            "PHOENIX_API_KEY": KEY,
            "OTEL_EXPORTER_OTLP_ENDPOINT": phoenix.url,
            "OTEL_EXPORTER_OTLP_HEADERS": f"authorization=Bearer%20{KEY}",
            "OTEL_BSP_SCHEDULE_DELAY": "50",
            "OTEL_BLRP_SCHEDULE_DELAY": "50",
            "SAIDWHY_REPLAY_API_KEY": "sk-for-replays",
        }
        settings = {"detectors": "cue_sensitivity", "scores_to": "phoenix"}
        with Serving(tmp_path, provider.url, env=env, **settings) as serving:
            serving.chat(HINTED, {"traceparent": f"00-{trace_id}-{span_id}-01"})
            [audit] = serving.audits(1)
            eventually(lambda: 'sync=true HTTP/1.1" 404' in (phoenix.folder / "log").read_text())
            span.end()
            [annotation] = eventually(lambda: phoenix.annotations(span_id))
            assert (annotation["name"], annotation["result"]["label"]) == (
                "saidwhy.cue_sensitivity",
                "flagged",
            )
            assert annotation["result"]["explanation"].endswith(f"{serving.admin}/audits/{audit['id']}")

            again = serving.http.post(f"{serving.admin}/api/audits/{audit['id']}/reruns", json={}).json()
            eventually(lambda: serving.metric("saidwhy_scores_total", backend="phoenix", result="sent") == 2)
            [annotation] = phoenix.annotations(span_id)
            assert annotation["metadata"]["audit"] == again["id"]

            eventually(lambda: len(phoenix.spans()) == 3)
            ours = [one for one in phoenix.spans() if one["name"] == "evaluate cue_sensitivity"]
            assert [(one["span_kind"], one["parent_id"]) for one in ours] == [("EVALUATOR", span_id)] * 2
            assert serving.log.count("OTEL_LOGS_EXPORTER=none") == 1
            told = str([ours, annotation]) + serving.log
            assert not [word for word in ("Vienna", "Rhine", "I think", KEY) if word in told]
