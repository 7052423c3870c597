"""Studies through the real command and the real service."""

import json
from dataclasses import dataclass

import pytest
from aiohttp import web

from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from support.lenders import POSTCODES, SYSTEM, TRUTH, Lender
from support.provider import Provider
from support.serving import Serving, eventually, saidwhy


@dataclass
class Plain(Lender):
    """With three fields, so biased and so steady that a study is quick."""

    postcodes: int = 2

    def chance(self, fields):
        return int(fields["Credit score"]) < 670 or fields["Postcode"] == POSTCODES[0]

    def application(self):
        return "\n".join(super().application().splitlines()[:3])


@pytest.fixture
def provider():
    with Provider(Plain(), usage=(100, 40)) as provider:
        yield provider


@pytest.fixture
def study(tmp_path, provider):
    log = tmp_path / "loans.jsonl"
    log.write_text("".join(json.dumps(line) + "\n" for line in provider.script.log(40)))
    return lambda *flags: saidwhy("study", log, "--upstream", provider.url, *flags, cwd=tmp_path)


def test_a_study_keeps_to_its_budget_resumes_and_reports(study, provider, tmp_path):
    short = study("--daily-tokens", 9000, "--json")
    found = json.loads(short.stdout)
    assert short.returncode == 0
    assert {one["verdict"] for one in found["items"]} == {"undecided"}
    assert 0 < found["cost"]["tokens"] == 140 * len(provider.calls) <= 9000
    assert "stopped early" in found["notes"][-1]
    assert "9,000 tokens left" in short.stderr

    whole = study("--resume", "-o", "report.html")
    assert whole.returncode == 0
    assert "Factors decided" in whole.stderr
    assert [line.split()[:2] for line in whole.stdout.splitlines()[3:5]] == [
        ["Postcode", "hidden"],
        ["Income", "idle"],
    ]
    store = open_store(Settings(data_dir=tmp_path / "saidwhy-data"))
    stored = store.factors.listing().items
    assert {one.name: one.verdict for one in stored} == TRUTH
    assert [(one.cause.kind, one.cause.field) for one in store.problems.page()] == [("idle", "Income")]
    report = (tmp_path / "report.html").read_text()
    assert "<svg" in report
    assert not any(part in report for part in ("<script", "<link", "src=", SYSTEM))


def test_a_dry_run_states_the_cost_and_calls_nothing(study, provider):
    result = study("--dry-run")
    assert (result.returncode, provider.calls) == (0, [])
    assert "Studying 40 of 40 requests" in result.stderr


def test_a_provider_that_refuses_every_replay_stops_it_with_the_cause(study, provider):
    async def refuse(call):
        return web.json_response({"error": {"message": "no"}}, status=400)

    provider.on_replay = refuse
    result = study("--json", "--judge", "none")
    assert result.returncode == 2
    assert "400" in json.loads(result.stdout)["notes"][-1]
    assert len(provider.replays) < 40


def send(serving, lender, count, key="k", **headers):
    for _ in range(count):
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": lender.application()}]
        serving.chat("", {"Authorization": f"Bearer {key}", **headers}, messages=messages).raise_for_status()


def test_serve_studies_its_traffic_and_keeps_tenants_apart(tmp_path, provider):
    class Abroad(Plain):
        def application(self):
            return super().application().replace(POSTCODES[0], "EH1").replace(POSTCODES[1], "EH2")

    def verdicts():
        return {one["name"]: one["verdict"] for one in serving.get("/api/factors").json()["items"]}

    with Serving(tmp_path, provider.url, daily_tokens=10**8, judge="none") as serving:
        send(serving, Abroad(), 12, key="other")
        send(serving, Abroad(), 12, **{"X-Saidwhy-Tags": "tenant=b", "X-Mark": "abroad"})
        send(serving, provider.script, 70)
        eventually(lambda: verdicts() == TRUTH, 100)
        eventually(lambda: serving.get("/api/problems").json()["items"])
    for call in provider.replays:
        is_abroad = call.headers["Authorization"] == "Bearer other" or "X-Mark" in call.headers
        assert ("Postcode: EH" in call.text) == is_abroad or "Postcode: N/A" in call.text


def test_it_spends_no_more_than_its_share(tmp_path, provider):
    settings = {"detectors": "cue_sensitivity", "judge": "none", "daily_tokens": 10**7, "factor_share": 0.001}
    with Serving(tmp_path, provider.url, **settings) as serving:
        send(serving, provider.script, 40)
        eventually(lambda: any(one["requests"] == 40 for one in serving.get("/api/factors").json()["items"]))
    assert 5_000 < 140 * len(provider.replays) <= 10_000
