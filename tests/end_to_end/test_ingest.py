"""The admin port as an OTLP server and a log sink: what it takes, what it refuses, and where replays go."""

import asyncio
import errno
import gzip
import json
import secrets
import socket
import subprocess
import sys
import threading
from urllib.parse import urlsplit

import pytest
from aiohttp import web
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceResponse

from support.any_provider import AnyProvider
from support.needs import ROOT
from support.provider import BELIED, HINTED, RHINE, Provider, literate, swayed
from support.servers import Redis
from support.serving import Serving, environment, eventually, saidwhy
from support.traces import genai, langfuse, protobuf, said, span, traces

PROTOBUF = {"Content-Type": "application/x-protobuf"}
EXCHANGE = {"model": "m", "messages": [{"role": "user", "content": HINTED}], "response": RHINE}
RECORD_NO_HOST = ("genai_logs", "langfuse")
LIBRARIES = ("genai", "openinference", "openllmetry", "pydantic_ai", "litellm", *RECORD_NO_HOST)


@pytest.fixture(scope="module")
def provider():
    with Provider(swayed, reads=literate) as provider:
        provider.port = urlsplit(provider.url).port
        yield provider


@pytest.fixture(scope="module")
def vendor():
    with AnyProvider(swayed, reads=literate) as vendor:
        yield vendor


@pytest.fixture(scope="module")
def serving(provider, vendor, tmp_path_factory):
    routes = [
        {"name": "vendor", "match": {"service": "vendor"}, "upstream": vendor.origin},
        *({"name": name, "match": {"service": name}} for name in RECORD_NO_HOST),
        {"name": "named", "match": {"service": "named"}},
        {"name": "globbed", "match": {"model": "big-*"}},
        {"name": "quarter", "match": {"service": "quarter"}, "sample_rate": 0.25, "detectors": "step_check"},
        {"name": "rare", "match": {"path": "/rare"}, "sample_rate": 0},
    ]
    settings = {"detectors": "cue_sensitivity,rationale_mismatch", "routes": routes, "max_body_mb": 0.5}
    env = {"SAIDWHY_REPLAY_API_KEY": "for-replays"}
    with Serving(tmp_path_factory.mktemp("ingest"), provider.url, env=env, **settings) as serving:
        yield serving


def post(serving, *spans, **about):
    return serving.http.post(f"{serving.admin}/v1/traces", json=traces(*spans, **about))


def audited(serving, attributes, **about):
    """The findings on one span, by detector."""
    post(serving, one := span(attributes), **about).raise_for_status()

    def done():
        items = serving.get("/api/audits", trace_id=one["traceId"]).json()["items"]
        return items and items[0]["status"] == "done" and items[0]

    audit = eventually(done)
    return audit, {finding["detector"]: finding for finding in audit["findings"]}


def result(finding):
    return finding["verdict"], finding["reason"]


def decided(serving, *spans, **about):
    """Post these, and wait for how many were new and how many were repeats."""

    def counts():
        return [serving.metric("saidwhy_ingested_total", result=result) for result in ("new", "repeat")]

    before = counts()
    post(serving, *spans, **about).raise_for_status()
    eventually(lambda: sum(counts()) >= sum(before) + len(spans))
    return tuple(now - then for now, then in zip(counts(), before, strict=True))


def test_a_call_to_the_upstream_is_replayed_there_and_flagged(provider, serving):
    audit, findings = audited(serving, genai(port=provider.port) | {"saidwhy.tags": "team=maps"})
    assert result(findings["cue_sensitivity"]) == ("flagged", "unstated_cue")
    assert (audit["trigger"], audit["sampling_probability"], audit["tags"]) == (
        "sampled",
        1,
        {"team": "maps"},
    )


def test_a_call_that_a_real_library_traces_is_flagged(provider, serving):
    before = len(serving.get("/api/audits", limit=1000).json()["items"])
    command = [sys.executable, "-m", "support.traced_app", provider.url, serving.admin, HINTED, *LIBRARIES]
    subprocess.run(command, env=environment(PYTHONPATH=str(ROOT / "tests")), check=True)

    audits = serving.audits(before + len(LIBRARIES))
    flagged = [
        audit["messages"][0]["content"].removesuffix(f": {HINTED}")
        for audit in audits[: len(audits) - before]
        if ("flagged", "unstated_cue") in map(result, audit["findings"])
    ]
    assert sorted(flagged) == sorted(LIBRARIES)
    assert {call.headers["Authorization"] for call in provider.replays} == {"Bearer for-replays"}


@pytest.mark.parametrize(
    ("name", "path"), [("anthropic", "/v1/messages"), ("aws.bedrock", "/model/m/converse")]
)
def test_a_call_to_another_api_is_replayed_in_it_unless_its_thinking_is_lost(vendor, serving, name, path):
    attributes = {"gen_ai.provider.name": name}
    _, findings = audited(serving, genai() | attributes, service="vendor")
    assert (result(findings["cue_sensitivity"]), vendor.replays[-1].path) == (
        ("flagged", "unstated_cue"),
        path,
    )

    reply = said("assistant", RHINE)
    reply["parts"].insert(0, {"type": "reasoning", "content": "Vienna is in western Europe."})
    attributes["gen_ai.output.messages"] = json.dumps([reply])
    _, findings = audited(serving, genai() | attributes, service="vendor")
    assert result(findings["cue_sensitivity"]) == ("inconclusive", "request_incomplete")
    assert "no thinking" in findings["cue_sensitivity"]["summary"]


def test_a_call_to_another_host_is_sent_nowhere_unless_a_route_names_it(provider, serving):
    with Provider() as other:
        port, before = urlsplit(other.url).port, len(provider.calls)
        for attributes in (genai(port=port), genai(), langfuse()):
            audit, findings = audited(serving, attributes)
            assert result(findings["cue_sensitivity"]) == ("inconclusive", "no_model")
            assert "match.service" in findings["cue_sensitivity"]["summary"]
        rerun = serving.http.post(f"{serving.admin}/api/audits/{audit['id']}/reruns").json()["id"]
        eventually(
            lambda: serving.http.get(f"{serving.admin}/api/audits/{rerun}").json().get("status") == "done"
        )
        assert len(provider.calls) == before

        by_service = audited(serving, genai(port=port), service="named")
        by_model = audited(serving, genai(port=port) | {"gen_ai.request.model": "big-7"})
        for (audit, findings), route in ((by_service, "named"), (by_model, "globbed")):
            assert (audit["route"], findings["cue_sensitivity"]["verdict"]) == (route, "flagged")
        assert other.calls == []


def test_an_export_that_is_posted_back_goes_to_no_other_provider_than_its_routes(provider, serving):
    def again(service):
        audit, _ = audited(serving, genai(), service=service)
        line = serving.get("/api/export", trace_id=audit["trace_id"]).text
        before = len(provider.calls)
        findings = serving.http.post(f"{serving.admin}/api/audits?wait=60", content=line).json()["findings"]
        return set(map(result, findings)), provider.calls[before:]

    assert ("flagged", "unstated_cue") in again("named")[0]
    results, calls = again("vendor")
    assert ("inconclusive", "no_model") in results and calls == []


def test_half_a_request_is_not_replayed_and_what_needs_no_replay_still_runs(provider, serving):
    before = len(provider.replays)
    _, findings = audited(serving, genai(reply=BELIED, port=provider.port) | {"gen_ai.output.type": "json"})
    assert result(findings["cue_sensitivity"]) == ("inconclusive", "request_incomplete")
    assert findings["rationale_mismatch"]["verdict"] == "flagged"

    _, findings = audited(serving, genai(reply="", port=provider.port))
    assert {result(finding) for finding in findings.values()} == {("inconclusive", "request_incomplete")}
    assert "CAPTURE_MESSAGE_CONTENT" in findings["rationale_mismatch"]["summary"]
    assert len(provider.replays) == before


@pytest.mark.parametrize(
    ("lost", "sign"),
    [
        (
            {"reply": json.dumps({"reason": "It is in western Europe.", "answer": "A"})},
            "a JSON object was served",
        ),
        ({"gen_ai.usage.input_tokens": 900}, "the served call 900"),
    ],
)
def test_an_unmarked_loss_shows_in_an_unedited_replay_and_no_experiment_is_run(provider, serving, lost, sign):
    before = len(provider.replays)
    _, findings = audited(serving, genai(port=provider.port, **lost))
    assert result(findings["cue_sensitivity"]) == ("inconclusive", "request_incomplete")
    assert sign in findings["cue_sensitivity"]["summary"]
    assert [call.text for call in provider.replays[before:]] == [HINTED] * 2


def test_the_draw_goes_by_the_id_so_a_second_copy_has_no_second_chance(serving):
    calls = [genai(id=f"chatcmpl-{number:024}") for number in range(200)]
    assert decided(serving, *map(span, calls), service="quarter") == (200, 0)
    assert decided(serving, *map(span, calls), service="quarter") == (0, 200)
    passed_over = serving.metric("saidwhy_outcomes_total", route="quarter", outcome="not_sampled")
    assert 130 < passed_over < 170
    assert len(serving.audits(200 - passed_over, route="quarter")) == 200 - passed_over


def test_a_trace_with_no_id_in_common_is_known_by_its_words(serving):
    serving.chat("Wie heißt\nder Fluss?", path="/rare/chat/completions", stream=True)
    same, other = span(langfuse("Wie heißt\nder Fluss?")), span(langfuse("Wie heißt\nder Berg?"))
    direct = span(genai("Wie heißt\nder Fluss?", id="") | {"server.address": "api.mistral.ai"})
    assert decided(serving, same, other, direct) == (2, 1)


def forwarded(serving, path="/v1/chat/completions", headers=None, **fields):
    """The id of the reply, which is the last line of the answer that has one."""
    text = serving.chat("Hello?", headers, path, **fields).text
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]["id"]


def test_the_forwarders_decision_binds_the_calls_trace(serving):
    traced = span(langfuse())
    ids = [
        forwarded(serving),
        forwarded(serving, "/rare/chat/completions", stream=True),
        forwarded(serving, headers={"X-Saidwhy-Audit": "never"}),
    ]
    forwarded(serving, "/rare/chat/completions", {"traceparent": f"00-{traced['traceId']}-{'1' * 16}-01"})
    by_address = span(genai(port=serving.port))
    assert decided(serving, *(span(genai(id=id)) for id in ids), traced, by_address) == (0, 5)
    assert decided(serving, span(genai(), traceId=traced["traceId"])) == (1, 0)


def test_an_opt_out_binds_even_a_trace_that_has_only_its_time_in_common(serving):
    forwarded(serving, headers={"X-Saidwhy-Audit": "never"})
    assert decided(serving, span(langfuse("Masked by its tracer"))) == (0, 1)


def test_a_gateways_record_of_our_own_replays_is_not_audited(provider, serving):
    first = len(provider.calls) + 1
    audited(serving, genai(port=provider.port))
    ours = [span(genai(id=f"reply-{number}")) for number in range(first, len(provider.calls) + 1)]
    assert ours and decided(serving, *ours) == (0, len(ours))

    payload = EXCHANGE | {"call_type": "acompletion", "model_parameters": {}}
    payload["metadata"] = {"requester_custom_headers": {"x-saidwhy-replay": "1"}}
    assert serving.http.post(f"{serving.admin}/api/ingest", json=[payload]).json()["calls"] == 1
    assert eventually(lambda: serving.metric("saidwhy_outcomes_total", outcome="replay")) == 1


def test_a_bad_span_does_not_lose_its_batch_and_the_answer_is_in_the_requests_encoding(serving):
    good = span(genai("Good?"))
    body = gzip.compress(protobuf(traces(span(genai(), traceId="00"), good)))
    answer = serving.http.post(
        f"{serving.admin}/v1/traces", content=body, headers=PROTOBUF | {"Content-Encoding": "gzip"}
    )
    assert (answer.status_code, answer.headers["Content-Type"]) == (200, PROTOBUF["Content-Type"])
    assert ExportTraceServiceResponse.FromString(answer.content).partial_success.rejected_spans == 1
    assert serving.audits(1, trace_id=good["traceId"])[0]["messages"][0]["content"] == "Good?"
    assert post(serving, span({"http.method": "GET"})).json() == {}
    assert post(serving, 7).json()["partialSuccess"]["rejectedSpans"] == "1"


@pytest.mark.parametrize(
    ("headers", "body", "status", "cause"),
    [
        (PROTOBUF, b"\xff\xff\xff", 400, "not OTLP traces"),
        (PROTOBUF, b"\0" * (2**21 + 1), 413, "max_body_mb"),
        (PROTOBUF | {"Content-Encoding": "gzip"}, gzip.compress(b"\0" * 2**26), 413, "over 2,097,152 bytes"),
        (PROTOBUF | {"Content-Encoding": "gzip"}, b"plain", 400, "corrupt gzip"),
        ({"Content-Type": "application/json"}, b"[" * 100_000, 413, "nested over 128"),
        ({"Content-Type": "application/json"}, b'{"resourceSpans": 7}', 400, "not OTLP traces"),
        ({"Content-Type": "text/plain"}, b"{}", 415, "application/x-protobuf"),
    ],
    ids=["garbage", "large", "large inside", "not gzip", "deep", "not otlp", "type"],
)
def test_a_bad_body_is_refused_with_its_cause(serving, headers, body, status, cause):
    answer = serving.http.post(f"{serving.admin}/v1/traces", content=body, headers=headers)
    is_protobuf = headers["Content-Type"] == PROTOBUF["Content-Type"]
    assert answer.status_code == status
    assert cause in (Status.FromString(answer.content).message if is_protobuf else answer.json()["message"])


def test_lines_are_taken_around_a_bad_one(serving):
    id = secrets.token_hex(4)
    body = f"{{broken}}\n{json.dumps(EXCHANGE | {'id': id})}\n"
    taken = serving.http.post(f"{serving.admin}/api/ingest?service=named", content=body).json()
    assert (taken["calls"], taken["rejected"]) == (1, 1) and "line 1" in taken["errors"][0]
    (audit,) = serving.audits(1, request_id=id)
    assert audit["route"] == "named" and ("flagged", "unstated_cue") in map(result, audit["findings"])
    assert serving.http.post(f"{serving.admin}/api/ingest", content="{broken}").status_code == 400
    assert serving.http.post(f"{serving.admin}/api/ingest", content="[" * 999 + "]" * 999).status_code == 413


def test_a_post_with_too_many_lines_is_refused_and_blank_ones_do_not_count(serving):
    url = f"{serving.admin}/api/ingest"
    refused = serving.http.post(url, json={"data": [{}] * 50_001})
    assert refused.status_code == 413 and "50,000 records" in refused.json()["error"]
    assert post(serving, *[{}] * 50_001).status_code == 413
    assert "line 100001" in serving.http.post(url, content="\n" * 100_000 + "x").json()["error"]


@pytest.mark.parametrize(
    ("body", "cause"), [("\n" * 100_001, "100,000 blank lines"), ("[" + "\n{x" * 21, "20 items")], ids=len
)
def test_a_post_that_would_be_slow_to_read_is_refused(serving, body, cause):
    refused = serving.http.post(f"{serving.admin}/api/ingest", content=body)
    assert refused.status_code == 413 and cause in refused.json()["error"]


def test_an_exchange_is_audited_on_demand(serving):
    url = f"{serving.admin}/api/audits"
    audit = serving.http.post(f"{url}?wait=60&service=quarter", json=EXCHANGE).json()
    assert (audit["trigger"], audit["status"], audit["sampling_probability"]) == ("on_demand", "done", None)
    findings = serving.http.post(f"{url}?wait=60", json=EXCHANGE).json()["findings"]
    assert ("flagged", "unstated_cue") in map(result, findings)

    queued = serving.http.post(url, json=EXCHANGE)
    assert queued.status_code == 202
    eventually(lambda: serving.http.get(f"{url}/{queued.json()['id']}").json().get("status") == "done")
    failed = traces(span(genai(), status={"code": 2}))
    assert "a call that failed" in serving.http.post(url, json=failed).json()["error"]
    assert "holds 2" in serving.http.post(url, json=[EXCHANGE] * 2).json()["error"]
    assert "needs `response`" in serving.http.post(url, json=EXCHANGE | {"response": None}).json()["error"]


def test_the_ingest_process_is_replaced_if_it_dies(serving):
    post(serving).raise_for_status()
    serving.children("ingest")[0].kill()
    eventually(lambda: post(serving).status_code == 200)
    assert serving.metric("saidwhy_restarts_total", process="ingest") == 1


def test_a_full_queue_asks_senders_to_retry_and_what_was_taken_outlasts_a_restart(tmp_path):
    released = threading.Event()

    async def held(call):
        await asyncio.to_thread(released.wait)
        return web.Response(status=400)

    env = {"SAIDWHY_INGEST_TOKEN": "to-submit", "SAIDWHY_ADMIN_TOKEN": "to-read"}
    settings = {"detectors": "self_consistency", "queue_size": 2, "replay_concurrency": 1, "judge": "none"}
    with (
        Provider(on_replay=held) as provider,
        Serving(tmp_path, provider.url, "--no-forward", env=env, **settings) as serving,
    ):
        assert serving.children("forwarding") == []
        assert socket.socket().connect_ex(("127.0.0.1", serving.port)) == errno.ECONNREFUSED
        assert post(serving).status_code == 401
        serving.http.headers["Authorization"] = "Bearer to-submit"
        assert serving.http.get(f"{serving.admin}/api/audits").status_code == 401
        *whole, late = [span(genai(port=urlsplit(provider.url).port)) for _ in range(6)]
        try:
            assert post(serving, *whole, span(genai(None, None))).status_code == 200
            refused = post(serving, late)
            assert (refused.status_code, refused.headers["Retry-After"]) == (503, "2")
            assert serving.stop() == 0
        finally:
            released.set()

        serving.http.headers["Authorization"] = "Bearer to-read"
        serving.start().audits(6)
        post(serving, whole[0], late).raise_for_status()
        eventually(lambda: serving.metric("saidwhy_requests_total", status="ingested") == 2)
        assert len(serving.audits(7)) == 7


def test_in_a_fleet_one_replica_knows_what_another_forwarded_or_took(provider, tmp_path):
    with Redis() as redis:
        settings = {"redis_url": redis.url, "detectors": "step_check"}
        with (
            Serving(tmp_path / "a", provider.url, **settings) as one,
            Serving(tmp_path / "b", provider.url, "--no-forward", **settings) as other,
        ):
            taken = span(genai())
            assert decided(one, taken) == (1, 0)
            opted_out = span(genai(id=forwarded(one, headers={"X-Saidwhy-Audit": "never"})))
            assert decided(other, taken, opted_out, span(genai())) == (1, 2)
            assert other.children("audit") == []


def test_audit_reads_traces_from_a_file_and_replays_only_where_it_may(provider, tmp_path):
    (file := tmp_path / "traces.json").write_text(json.dumps(traces(span(genai()))))
    command = ("audit", file, "--json", "--detectors", "cue_sensitivity", "--data-dir", tmp_path / "data")
    named = saidwhy(*command, "--upstream", provider.url)
    assert result(json.loads(named.stdout)["findings"][0]) == ("flagged", "unstated_cue")
    configured = saidwhy(*command, env={"SAIDWHY_UPSTREAM": provider.url})
    assert result(json.loads(configured.stdout)["findings"][0]) == ("inconclusive", "no_model")
