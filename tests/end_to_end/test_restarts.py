"""The queue outlives SIGTERM without Redis, and a delete reaches it."""

import asyncio
import shutil
import time

import pytest

from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from saidwhy.proxy.store.stats import Window
from support.fleet import OURS
from support.provider import QUESTION, Provider
from support.serving import Serving, eventually
from support.traces import genai, span, traces

KEY, EMAIL = "sk-the-callers-own-secret-key", "ada@example.com"
AS_CALLER = {"Authorization": f"Bearer {KEY}"}
SETTINGS = {"detectors": "step_check self_consistency", "judge": "none", "replay_concurrency": 2}
SUM = "Vienna is in the east, and 2 + 2 = 4. The answer is (B)."


async def never(call):
    await asyncio.Event().wait()


@pytest.fixture
def provider():
    with Provider(lambda text: SUM, on_replay=never) as provider:
        yield provider


def on_disk(serving):
    return b"".join(path.read_bytes() for path in serving.data_dir.iterdir()).decode(errors="replace")


def fill(serving, provider, questions, headers=AS_CALLER):
    """Two audits hang in a replay, and the others wait."""
    before = serving.metric("saidwhy_queue_waiting")
    for question in questions:
        serving.chat(question, headers, stream=True).raise_for_status()
    eventually(
        lambda: serving.metric("saidwhy_queue_waiting") == before + len(questions) and provider.replays
    )


def reasons(audit):
    return {finding["detector"]: finding["reason"] for finding in audit["findings"]}


def test_waiting_and_running_audits_are_finished_after_a_restart(tmp_path, provider):
    with Serving(tmp_path, provider.url, redact=[EMAIL], **SETTINGS) as old:
        fill(old, provider, [QUESTION] * 24 + [f"I am {EMAIL}. {QUESTION}"])
        assert old.stop() == 0 and "wait in the store for the next start: 25" in old.log
    assert "Vienna" in on_disk(old) and KEY not in on_disk(old) and EMAIL not in on_disk(old)
    provider.on_replay, provider.calls = None, []
    with Serving(tmp_path, provider.url, env={"SAIDWHY_REPLAY_API_KEY": OURS}, **SETTINGS) as new:
        eventually(lambda: new.metric("saidwhy_outcomes_total", outcome="audited") == 25)
        redacted, *whole = new.audits(25)
    assert [(reasons(audit)["self_consistency"], audit["redacted"]) for audit in (redacted, *whole)] == [
        ("request_redacted", True),
        *[("stable_answer", False)] * 24,
    ]
    assert reasons(redacted)["step_check"] == reasons(whole[0])["step_check"] == "steps_hold"
    assert {(call.headers["Authorization"], call.text) for call in provider.calls} == {
        (f"Bearer {OURS}", QUESTION)
    }


def test_with_no_replay_key_a_survivor_runs_what_it_can_and_says_why_not_the_rest(tmp_path, provider):
    with Serving(tmp_path, provider.url, **SETTINGS) as serving:
        fill(serving, provider, [QUESTION] * 3)
        fill(serving, provider, ["A caller with no key asks: " + QUESTION], headers=None)
        serving.stop()
        provider.on_replay, provider.calls = None, []
        keyless, *keyed = serving.start().audits(4)
    assert [reasons(audit) for audit in keyed] == [
        {"step_check": "steps_hold", "self_consistency": "no_key"}
    ] * 3
    assert reasons(keyless)["self_consistency"] == "stable_answer"
    assert all("no key" in call.text for call in provider.calls)


def test_under_keep_flagged_nothing_waits_on_disk_and_the_loss_is_counted(tmp_path, provider):
    with Serving(tmp_path, provider.url, keep="flagged", **SETTINGS) as serving:
        fill(serving, provider, [QUESTION] * 4)
        assert serving.stop() == 0 and "audits lost at shutdown: 4" in serving.log
    assert "Vienna" not in on_disk(serving)
    store = open_store(Settings(data_dir=serving.data_dir))
    store.opt_outs.call_the_roll()
    assert not store.opt_outs.gaps() and not store.jobs.close_lost(time.time()), "it looks like a crash"
    assert store.stats.outcomes(Window(0, 10**7)) == {"shutdown": 4}


def test_a_crash_leaves_its_audits_to_be_counted_and_its_opt_outs_in_force(tmp_path, provider):
    line = {"model": "m", "messages": [{"role": "user", "content": QUESTION}], "response": SUM}
    with Serving(tmp_path, provider.url, **SETTINGS) as serving:
        store = open_store(Settings(data_dir=serving.data_dir))
        reply = serving.chat("Forget me.", {"X-Saidwhy-Audit": "never"}).json()
        opted_out = span(genai("Forget me.", id=reply["id"]))
        fill(serving, provider, [QUESTION] * 4)
        eventually(lambda: len(provider.replays) >= 2 and store.opt_outs.after(0))
        asked = serving.http.post(f"{serving.admin}/api/audits", json=line).json()["id"]
        serving.http.post(f"{serving.admin}/api/ingest", json=line).raise_for_status()
        eventually(lambda: serving.metric("saidwhy_queue_waiting") == 6)
        began = time.time_ns()
        serving.kill()

        store.jobs.close_lost(time.time())  # As `serve` would after half a minute: see test_losses.py.
        assert store.stats.outcomes(Window(0, 10**7))["lost"] == 5
        provider.on_replay = None
        answer = serving.start().http.get(f"{serving.admin}/api/audits/{asked}")
        assert answer.status_code == 410 and "crashed" in answer.json()["error"]

        eventually(store.opt_outs.gaps)
        # A forwarder finishes its streams after `serve` has gone, and can tell nobody of them.
        unheard_of, new = span(genai("Forget me."), startTimeUnixNano=str(began)), span(genai())
        body = traces(opted_out, unheard_of, new)
        serving.http.post(f"{serving.admin}/v1/traces", json=body).raise_for_status()
        serving.audits(1, trace_id=new["traceId"])
        assert serving.metric("saidwhy_ingested_total", result="repeat") == 1
        assert serving.metric("saidwhy_outcomes_total", outcome="maybe_opted_out") == 1
    assert "Forget me" not in on_disk(serving)


def test_a_delete_by_tag_ends_running_and_waiting_audits_and_spares_the_others(tmp_path, provider):
    with Serving(tmp_path, provider.url, **SETTINGS) as serving:
        fill(serving, provider, ["Forget me. " + QUESTION] * 4, {"X-Saidwhy-Tags": "user=7"})
        fill(serving, provider, [QUESTION], {"X-Saidwhy-Tags": "user=8"})
        provider.on_replay = None
        serving.http.delete(f"{serving.admin}/api/audits?tag=user=7").raise_for_status()
        eventually(lambda: not serving.metric("saidwhy_queue_waiting"))
        assert [audit["tags"] for audit in serving.audits(1)] == [{"user": "8"}]
        assert serving.metric("saidwhy_outcomes_total", outcome="deleted") == 4
        assert sum("Forget me" in call.text for call in provider.replays) <= 2
        assert "Forget me" not in on_disk(serving)
        serving.chat(QUESTION, {"X-Saidwhy-Tags": "user=7"})
        assert serving.audits(2)[0]["tags"] == {"user": "7"}


def test_a_data_folder_that_is_removed_is_reported_until_it_is_back(tmp_path, provider):
    with Serving(tmp_path, provider.url, detectors="step_check") as serving:
        serving.chat(QUESTION)
        serving.audits(1)
        away = shutil.move(serving.data_dir, tmp_path / "away")
        eventually(lambda: not serving.metric("saidwhy_store_up"))
        assert "No such file or directory; put it back" in serving.log
        assert serving.http.get(f"{serving.admin}/api/audits").status_code == 503
        assert serving.chat(QUESTION).status_code == 200 and not serving.data_dir.exists()
        shutil.move(away, serving.data_dir)
        eventually(lambda: serving.metric("saidwhy_store_up"))
        assert len(serving.audits(2)) == 2
