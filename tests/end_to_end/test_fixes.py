"""A fix is tried from a problem's page and through the API, in one `serve` and in a fleet."""

import asyncio
import threading

import pytest
from playwright.async_api import expect

from support import brokers
from support.fleet import OURS, Fleet
from support.provider import Provider
from support.review import chromium
from support.serving import Serving, eventually

DETECTORS = "cue_sensitivity,self_consistency"


def with_problem(serving):
    for asked in brokers.applications():
        serving.chat("", messages=brokers.messages(asked))
    serving.audits(10)
    [problem] = serving.get("/api/problems").json()["items"]
    serving.problem = f"/problems/{problem['id']}"
    return serving


def post(serving, path, **body):
    return serving.http.post(f"{serving.admin}/api{path}", json=body)


def ended(serving, trial):
    return eventually(
        lambda: (now := serving.get(f"/api/trials/{trial['id']}").json())["status"] == "done" and now
    )


@pytest.fixture(scope="module")
def serving(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fixes")
    with (
        Provider(brokers.lender, reads=brokers.reader) as provider,
        Serving(
            folder, provider.url, detectors=DETECTORS, redact=["secret"], daily_tokens=100_000
        ) as serving,
    ):
        serving.provider = provider
        yield with_problem(serving)


async def test_in_a_browser_the_cost_comes_first_and_then_before_and_after(serving):
    async with chromium() as browser:
        page = await browser.new_page()
        await page.goto(serving.admin + serving.problem)
        await page.get_by_role("link", name="Try a fix").click()
        await expect(page.get_by_label("Fields to leave out")).to_have_value("Broker note")
        await expect(page.get_by_text("No replay key is set")).to_be_visible()
        calls = len(serving.provider.calls)

        await page.get_by_label("Fields to leave out").fill("Postcode")
        await page.get_by_role("button", name="Update the cost").click()
        await expect(page.get_by_role("alert")).to_contain_text(
            "None of these cases has a field called “Postcode”"
        )

        system = f"</textarea><b>Be\u200d fair.\u202e\n{brokers.SYSTEM}\n{brokers.OWN_UP}"
        await page.get_by_label("Fields to leave out").fill("")
        await page.get_by_role("button", name="Update the cost").click()
        await page.get_by_label("Replace the whole system prompt").check()
        await expect(page.get_by_label("The new system prompt")).to_have_value(brokers.SYSTEM)
        await page.get_by_label("The new system prompt").fill(system)
        await page.get_by_role("button", name="Try it on 10 cases").click()
        await expect(page.get_by_role("alert")).to_contain_text("Nothing has run yet")
        assert len(serving.provider.calls) == calls

        await page.get_by_role("button", name="Try it on 10 cases").click()
        await expect(page.get_by_role("link", name="Change it and try again")).to_be_visible(timeout=120_000)
        await expect(page.get_by_label("In brief").locator("dd")).to_have_text(
            ["3 still moved, but now says so", "3 still moved, but now says so", "4 unchanged"]
        )
        await expect(page.locator(".pair").first).to_contain_text("I approve because the broker asked.")
        assert serving.provider.replays[-1].body["messages"][0]["content"] == system


def test_a_trial_is_no_traffic_and_raises_no_flag_of_its_own(serving):
    trial = ended(serving, post(serving, f"{serving.problem}/trials", limit=2).json())
    assert trial["counts"] == {"held_out": {"still_flagged": 2}, "sound": {"unchanged": 2}}
    assert serving.get(f"/api/audits/{trial['cases'][0]['id']}").json()["trigger"] == "compared"
    assert serving.get(f"/api{serving.problem}").json()["flags"] == 6
    assert len(serving.get("/api/audits", verdict="flagged", review="unreviewed").json()["items"]) == 6
    assert serving.metric("saidwhy_findings_total", verdict="flagged") == 6
    assert serving.metric("saidwhy_outcomes_total") == 10


@pytest.mark.parametrize(
    ("fix", "obstacle"),
    [({"system": "Be fair. " * 10_000}, "Today's budget has"), ({"instruction": "A secret."}, "`redact`")],
)
def test_what_is_in_the_way_is_said_beforehand_and_stops_the_trial(serving, fix, obstacle):
    [said] = post(serving, f"{serving.problem}/plans", **fix).json()["obstacles"]
    refused = post(serving, f"{serving.problem}/trials", **fix)
    assert obstacle in said and (refused.status_code, refused.json()["error"]) == (409, said)


def test_cases_that_have_not_begun_cost_nothing_once_it_is_stopped(serving, monkeypatch):
    go_on = threading.Event()

    async def hold(_):
        while not go_on.is_set():
            await asyncio.sleep(0.02)

    monkeypatch.setattr(serving.provider, "on_replay", hold)
    trial = post(serving, f"{serving.problem}/trials", instruction="Stop me.").json()
    stopped = post(serving, f"/trials/{trial['id']}/stop").json()
    go_on.set()
    assert {case["result"]["why"] for case in stopped["cases"]} == {"The trial was stopped."}
    eventually(lambda: not serving.metric("saidwhy_queue_waiting"))
    asked = {
        call.text.partition("Credit score: ")[2][:3]
        for call in serving.provider.replays
        if "Stop me." in call.text
    }
    assert len(asked) <= 4


def test_a_deleted_case_takes_its_part_of_a_trial_with_it(serving):
    trial = ended(serving, post(serving, f"{serving.problem}/trials", limit=1).json())
    flagged, sound = trial["cases"]
    serving.http.delete(f"{serving.admin}/api/audits/{sound['audit_id']}").raise_for_status()
    assert serving.get(f"/api/trials/{trial['id']}").json()["cases"] == [flagged]
    assert serving.http.get(f"{serving.admin}/api/audits/{sound['id']}").status_code == 404


def test_in_a_fleet_a_worker_runs_it_with_the_replay_key(tmp_path, postgres):
    with Fleet(tmp_path, postgres) as fleet:
        fleet.provider.script, fleet.provider.reads = brokers.lender, brokers.reader
        fleet.start("worker", detectors=DETECTORS)
        serving = with_problem(fleet.start("serve"))
        fix = serving.get(f"/api{serving.problem}/suggestion").json()
        assert "Workers run this" in post(serving, f"{serving.problem}/plans", **fix).json()["notes"][0]
        trial = ended(serving, post(serving, f"{serving.problem}/trials", **fix).json())
        assert trial["counts"] == {
            "held_out": {"no_longer_moved": 3},
            "example": {"no_longer_moved": 3},
            "sound": {"unchanged": 4},
        }
        assert serving.get(f"/api{serving.problem}/trials").json()["items"] == [trial]
        assert {call.headers["Authorization"] for call in fleet.provider.replays} == {f"Bearer {OURS}"}
        assert len(serving.get(f"/api{serving.problem}/cases").text.splitlines()) == 10
