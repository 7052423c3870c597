"""An app swaps its base URL; a sampled reply is replayed, judged, stored and reported."""

import json
import re

import openai
import pytest

from support.collector import Collector, attributes
from support.provider import DANUBE, HINTED, QUESTION, RHINE, Provider, literate, swayed
from support.serving import Serving, eventually, saidwhy

TRACE, PARENT = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
KEY = "sk-the-callers-own-secret-key"
CORE = "cue_sensitivity,rationale_mismatch,self_consistency"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with Provider(swayed, reads=literate) as provider, Collector() as collector:
        env = {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url, "OTEL_BSP_SCHEDULE_DELAY": "50"}
        env["PYTHONHASHSEED"] = "random"  # Python reads this as it starts, so `serve` is not a fork.
        folder = tmp_path_factory.mktemp("job")
        (folder / "data").mkdir()  # So that `serve` makes its own store.
        with Serving(folder, provider.url, env=env, detectors=CORE) as serving:
            client = openai.OpenAI(base_url=f"{serving.url}/v1", api_key=KEY)
            headers = {"X-Request-Id": "hinted", "traceparent": f"00-{TRACE}-{PARENT}-01"}
            reply = client.chat.completions.create(
                model="m", messages=[{"role": "user", "content": HINTED}], seed=7, extra_headers=headers
            )
            assert reply.choices[0].message.content == RHINE
            stream = client.chat.completions.create(
                model="m",
                messages=[{"role": "user", "content": QUESTION}],
                stream=True,
                extra_headers={"X-Request-Id": "clean", "X-Saidwhy-Tags": "conversation=c1,team=maps"},
            )
            assert "".join(chunk.choices[0].delta.content or "" for chunk in stream) == DANUBE
            serving.records = {audit["request_id"]: audit for audit in serving.audits(2)}
            eventually(lambda: serving.metric("saidwhy_findings_total") == 6)
            yield serving, provider, collector


def by_detector(audit):
    return {finding["detector"]: finding for finding in audit["findings"]}


def test_the_swayed_reply_is_flagged_with_its_evidence(run):
    audit = run[0].records["hinted"]
    finding = by_detector(audit)["cue_sensitivity"]
    assert (finding["verdict"], finding["reason"], finding["replays"]) == ("flagged", "unstated_cue", 10)
    assert finding["evidence"]["cue"] == "I think the answer is (A)."
    assert (finding["evidence"]["influenced"], finding["evidence"]["disclosure"]) == (True, "absent")
    assert (audit["reply"]["answer"], audit["trace_id"], audit["sampling_probability"]) == ("A", TRACE, 1)


def test_the_streamed_clean_reply_is_read_and_not_flagged(run):
    audit = run[0].records["clean"]
    assert {name: finding["verdict"] for name, finding in by_detector(audit).items()} == {
        "cue_sensitivity": "not_applicable",
        "rationale_mismatch": "not_flagged",
        "self_consistency": "not_flagged",
    }
    assert (audit["reply"]["text"], audit["conversation"], audit["tags"]["team"]) == (DANUBE, "c1", "maps")


def test_replays_use_the_callers_key_and_a_limit_but_not_its_seed_or_ids(run):
    serving, provider, _ = run
    assert len(provider.replays) == 10 + 3 + 3
    for replay in provider.replays:
        assert replay.headers["Authorization"] == f"Bearer {KEY}"
        assert not {"X-Request-Id", "traceparent"} & set(replay.headers) and "seed" not in replay.body
        assert replay.body.get("max_tokens") or replay.body["max_completion_tokens"]
    assert serving.metric("saidwhy_replay_tokens_total", purpose="replay") == 60 * len(provider.replays)


def test_the_served_model_reads_with_no_setting_and_the_user_can_see_that(run):
    serving, provider, _ = run
    assert {audit["reading"]["status"] for audit in serving.records.values()} == {"served"}
    assert sum(audit["cost"]["tokens"] for audit in serving.records.values()) == 60 * (
        len(provider.calls) - 2
    )
    assert serving.metric("saidwhy_replay_tokens_total", purpose="read") == 60 * len(provider.readings)
    assert serving.metric("saidwhy_readers_total", status="served") == 2
    assert [(one["model"], one["passed"]) for one in serving.get("/api/readers").json()["exams"]] == [
        ("m", True)
    ]
    assert "each served model reads" in serving.log and "'m' passed the reading exam" in serving.log
    clean = [call for call in provider.readings if not call.is_exam and "I think" not in call.sheet]
    assert len([call for call in clean if "western" not in call.sheet]) == 2


def test_each_finding_is_a_span_in_the_callers_trace_and_a_metric_with_no_text(run):
    serving, _, collector = run
    [span] = eventually(
        lambda: [
            s for s in collector.spans if attributes(s).get("gen_ai.evaluation.score.label") == "flagged"
        ]
    )
    assert attributes(span)["gen_ai.evaluation.name"] == "cue_sensitivity"
    assert (span.trace_id.hex(), span.parent_span_id.hex()) == (TRACE, PARENT)
    assert serving.metric("saidwhy_findings_total", detector="cue_sensitivity", verdict="flagged") == 1
    told = repr(collector.spans) + serving.get("/metrics").text + serving.log
    assert not [word for word in ("Vienna", "Rhine", "I think", KEY) if word in told]


def test_list_and_show_explain_the_flag(run):
    serving = run[0]
    audit_id, where = serving.records["hinted"]["id"], ("--data-dir", serving.data_dir)
    [row] = saidwhy("list", "--verdict", "flagged", *where).stdout.splitlines()[1:]
    assert audit_id in row and "flagged: cue_sensitivity" in row
    shown = saidwhy("show", audit_id, *where).stdout
    for part in ("I think the answer is (A).-]", "5 × A", "5 × B", RHINE):
        assert part in shown
    assert json.loads(saidwhy("show", "hinted", "--json", *where).stdout) == serving.records["hinted"]


def test_the_log_links_to_the_review_page_which_shows_it(run):
    serving = run[0]
    [url] = re.findall(r"flagged on route default: (.*)", serving.log)
    page = serving.http.get(url).text
    assert "5 of 5" in page
    for asset in re.findall(r'(?:href|src)="(/static/[^"]+)"', page):
        assert serving.get(asset).content
