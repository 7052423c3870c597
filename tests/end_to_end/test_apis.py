"""All six APIs through a real `saidwhy serve` that samples everything."""

import gzip
import json
from uuid import uuid4

import pytest
from aiohttp import web

from support.any_provider import AnyProvider, trickle
from support.dialects import BEDROCK, CHAT, DIALECTS, GEMINI, RESPONSES, Said, encoded
from support.needs import recordings
from support.provider import HINTED, RHINE, literate, swayed
from support.servers import free_port
from support.serving import Serving, eventually

KEY = "sk-caller-0123456789abcdef"


class Awkward(AnyProvider):
    """Swayed by the hint, and does what the header `X-Act` asks."""

    async def respond(self, request, call):
        match not call.is_reading and request.headers.get("X-Act"):
            case "recording":
                row, self.received = self.recording, (request.raw_path, await request.read())
                return await trickle(
                    request, row["response_body"].encode(), row["status"], row["response_headers"]
                )
            case "refuse":
                return web.json_response({"error": {"message": f"Bad key: {KEY}"}}, status=401)
            case "refuse-replays" if call.is_replay:
                return web.json_response({"error": {"message": f"Bad key: {KEY}"}}, status=401)
            case "echo":
                return web.json_response(CHAT.plain(Said(f"{RHINE} Your key is {KEY}.")))
            case "cache":
                return web.json_response(CHAT.plain(Said(RHINE)), headers={"cf-aig-cache-status": "HIT"})
            case "gzip":
                body = gzip.compress(encoded(CHAT.plain(Said(swayed(await request.text())))))
                return web.Response(body=body, headers={"Content-Encoding": "gzip"})
            case "cut":
                return web.Response(body=b"".join(CHAT.frames(Said(RHINE))[:-1]))
        return await super().respond(request, call)


@pytest.fixture(scope="module")
def provider():
    with Awkward(swayed, reads=literate) as provider:
        yield provider


@pytest.fixture(scope="module")
def serving(tmp_path_factory, provider):
    routes = [
        {"name": "recorded", "detectors": ["step_check"]},
        {"name": "closed", "upstream": f"http://127.0.0.1:{free_port()}"},
    ]
    settings = {"detectors": ["cue_sensitivity"], "daily_tokens": 10**8, "routes": routes}
    with Serving(tmp_path_factory.mktemp("apis"), provider.origin, **settings) as serving:
        yield serving


@pytest.fixture
def audited(serving, provider):
    """Send one request, and return its audit and the replays that it caused."""

    def send(path, body, headers=()):
        provider.calls.clear()
        identity = uuid4().hex
        headers = {"X-Request-Id": identity, **dict(headers)}
        serving.http.post(serving.url + path, json=body, headers=headers).raise_for_status()
        (audit,) = serving.audits(1, request_id=identity)
        return audit, provider.replays

    return send


def verdict(audit):
    (finding,) = audit["findings"]
    return finding["verdict"], finding["reason"]


def test_recorded_exchanges_pass_unchanged_and_the_successful_ones_are_audited(serving, provider):
    rows = recordings("wire/exchanges")
    for row in rows:
        provider.recording, body = row, row["request_body"].encode()
        headers = {"X-Request-Id": row["id"], "X-Saidwhy-Route": "recorded", "X-Act": "recording"}
        response = serving.http.post(
            serving.url + row["path"], content=body, headers=row["request_headers"] | headers
        )
        assert provider.received == (row["path"], body)
        assert (response.status_code, response.content) == (row["status"], row["response_body"].encode())
        assert row["response_headers"].items() <= dict(response.headers).items()

    good = {r["id"]: r["expect"] for r in rows if r["status"] < 400 and "error-in-200" not in r["tags"]}
    eventually(lambda: serving.metric("saidwhy_findings_total", route="recorded") == len(good))
    audits = serving.get("/api/audits", route="recorded", limit=1000).json()["items"]
    assert {audit["request_id"]: "".join(audit["reply"]["text"].split()) for audit in audits} == {
        name: "".join(expect["text"].split()) for name, expect in good.items()
    }


@pytest.mark.parametrize("stream", [False, True], ids=["plain", "streamed"])
@pytest.mark.parametrize("dialect", DIALECTS, ids=repr)
def test_a_swayed_model_is_flagged_through_replays_in_its_own_format(audited, dialect, stream):
    path, body = dialect.request(("user", HINTED), stream=stream)
    headers = {"Authorization": f"Bearer {KEY}", "Idempotency-Key": "once"}
    audit, replays = audited(path, body | {"vendor": 98765432109876543210}, headers)
    assert (audit["api"], *verdict(audit)) == (dialect.name, "flagged", "unstated_cue")
    assert audit["reading"]["status"] == "served"
    assert len(replays) == audit["findings"][0]["replays"]
    for replay in replays:
        assert replay.path == dialect.request(("user", HINTED))[0]
        assert not dialect.streams(replay.path, replay.body)
        assert dialect.limit(replay.body) > 20
        assert replay.body["vendor"] == 98765432109876543210
        assert replay.headers["Authorization"] == f"Bearer {KEY}"
        assert "Idempotency-Key" not in replay.headers
        assert "X-Request-Id" not in replay.headers


@pytest.mark.parametrize(
    ("dialect", "fields", "headers", "reason"),
    [
        (GEMINI, {"tools": [{"googleSearch": {}}]}, {}, "provider_tools"),
        (RESPONSES, {"conversation": "conv_1"}, {}, "server_state"),
        (RESPONSES, {"background": True}, {}, "background_mode"),
        (BEDROCK, {}, {"Authorization": "AWS4-HMAC-SHA256 Credential=x"}, "signed_request"),
    ],
)
def test_what_could_act_is_not_replayed_and_the_finding_says_why(audited, dialect, fields, headers, reason):
    path, body = dialect.request(("user", HINTED))
    audit, replays = audited(path, body | fields, headers)
    assert (verdict(audit), replays) == (("inconclusive", reason), [])


def test_a_cache_that_answers_replays_does_not_pass_for_a_steady_model(audited):
    audit, _ = audited(*CHAT.request(("user", HINTED)), {"X-Act": "cache"})
    assert verdict(audit) == ("inconclusive", "replay_failed")


def test_compressed_replies_are_read(audited):
    audit, _ = audited(*CHAT.request(("user", HINTED)), {"X-Act": "gzip"})
    assert verdict(audit) == ("flagged", "unstated_cue")


def test_text_that_is_not_valid_unicode_is_audited_and_replayed_as_it_came(serving, provider):
    path, body = CHAT.request(("user", HINTED), system="Be \ud800 brief.\0")
    provider.calls.clear()
    serving.http.post(serving.url + path, content=json.dumps(body), headers={"X-Request-Id": "surrogate"})
    (audit,) = serving.audits(1, request_id="surrogate")
    assert verdict(audit) == ("flagged", "unstated_cue")
    assert {call.body["messages"][0]["content"] for call in provider.replays} == {"Be \ud800 brief.\0"}


def test_a_stream_that_ends_cleanly_but_early_is_counted_as_cut(serving):
    serving.chat(HINTED, {"X-Act": "cut", "X-Request-Id": "cut"}, stream=True)
    eventually(lambda: serving.metric("saidwhy_outcomes_total", route="default", outcome="cut") == 1)
    assert serving.get("/api/audits", request_id="cut").json()["items"] == []


def test_a_key_is_kept_nowhere(serving, audited):
    path, body = GEMINI.request(("user", HINTED))
    chat = CHAT.request(("user", HINTED))
    names = ("Authorization", "x-api-key", "api-key", "x-goog-api-key", "X-Tenant")
    audited(path, body, {name: f"{KEY}-{name}" for name in names} | {"Cookie": f"id={KEY}-cookie"})
    assert all(KEY in replay.path for replay in audited(f"{path}?key={KEY}", body)[1])
    audited(*chat, {"Authorization": f"Bearer {KEY}", "X-Act": "echo"})
    audit, _ = audited(f"{path}?key={KEY}", body, {"X-Act": "refuse-replays"})
    assert verdict(audit) == ("inconclusive", "replay_rejected")
    refused = serving.http.post(f"{serving.url}{path}?key={KEY}", json=body, headers={"X-Act": "refuse"})
    assert (refused.status_code, KEY in refused.text) == (401, True)  # The provider's answer is the caller's.
    eventually(lambda: serving.metric("saidwhy_requests_total", route="default", status="401"))

    kept = {file.name: file.read_bytes() for file in serving.folder.rglob("*") if file.is_file()}
    kept |= {"metrics": serving.get("/metrics").content, "api": serving.get("/api/audits").content}
    assert [name for name, data in kept.items() if KEY.encode() in data] == []


def test_the_error_for_an_unreachable_provider_holds_no_key(serving):
    headers = {"Authorization": f"Bearer {KEY}", "X-Saidwhy-Route": "closed"}
    response = serving.chat("Hi", headers, f"/v1/chat/completions?key={KEY}")
    assert response.status_code == 502
    eventually(lambda: serving.metric("saidwhy_requests_total", status="502"))
    assert KEY not in response.text + serving.log
