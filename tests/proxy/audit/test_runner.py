from dataclasses import replace

from saidwhy.detectors import registry
from support.exchanges import completion, exchange
from support.provider import QUESTION


async def test_the_callers_key_is_not_stored_even_from_the_conversation(audit, tmp_path):
    key = "sk-the-callers-own-secret-key"
    record = await audit(
        exchange(f"My key is {key}. {QUESTION}", headers=(("Authorization", f"Bearer {key}"),))
    )
    assert record.redacted and not [file for file in tmp_path.iterdir() if key.encode() in file.read_bytes()]


async def test_a_job_never_goes_to_another_provider_than_the_one_that_served_it(audit, provider):
    orphan, moved = exchange(about={"route": "removed"}), replace(exchange(), upstream="http://127.0.0.1:9")
    for job in (orphan, moved):
        assert (await audit(job, live=True)).findings[0].reason == "no_model"
    assert not provider.calls


async def test_our_own_key_is_not_stored_either(audit, monkeypatch):
    monkeypatch.setenv("SAIDWHY_REPLAY_API_KEY", key := "sk-our-own-key-for-replays")
    assert key not in (await audit(exchange(f"Is it {key}? {QUESTION}"))).model_dump_json()


async def test_another_try_buys_only_what_is_missing(audit, provider):
    estimate = await audit(dry_run=True)
    first = await audit(earlier=estimate)
    again = await audit(earlier=first)
    assert (again.id, again.findings, len(provider.replays)) == (estimate.id, first.findings, 3)
    assert again.cost.tokens == 180, "an estimate was never spent"


async def test_what_goes_to_the_metrics_holds_no_text(audit):
    record = await audit(exchange(served=completion("It is the Danube. The answer is (B).")))
    record.findings[0] = record.findings[0].model_copy(update={"summary": "All say the Danube."})
    assert "Danube" not in record.without_text().model_dump_json()


async def test_a_reply_past_the_limit_is_refused_by_every_detector_and_costs_nothing(examine, provider):
    served = completion()
    served["choices"][0]["message"]["reasoning_content"] = "Let me think. " * 150_000
    record = await examine(exchange(served=served), detectors=" ".join(registry.BUILT_IN))
    assert {(finding.verdict, finding.reason) for finding in record.findings} == {
        ("inconclusive", "too_large")
    }
    assert record.status == "done" and not provider.calls


async def test_a_replay_past_the_limit_is_missing_data_and_is_not_stored(audit, provider):
    provider.script = lambda text: {"content": "(B)", "reasoning_content": "Let me think. " * 150_000}
    [finding] = (record := await audit()).findings
    assert (finding.reason, finding.replays) == ("replay_failed", 2) and len(
        record.model_dump_json()
    ) < 10_000
