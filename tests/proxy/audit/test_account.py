import pytest

from saidwhy.proxy.budget.caps import DRY_RUN
from saidwhy.proxy.store import StoreError, retry
from saidwhy.proxy.store.ledger import Ledger
from support.exchanges import completion, exchange
from support.servers import free_port


async def test_a_replay_is_settled_at_what_the_provider_counted(audit, ledger):
    record = await audit(prices={"m": {"input": 1, "output": 10}})
    assert (record.cost.tokens, record.cost.dollars) == (180, pytest.approx(3 * 240e-6))
    assert ledger.spent()["all"].tokens == 180


async def test_a_reply_with_no_usage_costs_the_whole_reservation(audit, provider):
    provider.usage = None
    assert (await audit()).cost.tokens > 3 * (provider.replays[0].body["max_tokens"] + 20)


async def test_a_replay_that_was_never_sent_costs_nothing(audit):
    record = await audit(upstream=f"http://127.0.0.1:{free_port()}")
    assert (record.findings[0].reason, record.cost.tokens) == ("replay_failed", 0)


@pytest.mark.parametrize(
    "limit",
    [
        {"daily_tokens": 100},
        {"daily_dollars": 1e-6, "prices": {"m": {"input": 1, "output": 1}}},
        {"routes": [{"name": "maps", "daily_tokens": 100}]},
    ],
)
async def test_a_detector_does_not_start_what_the_budget_cannot_finish(audit, provider, limit):
    record = await audit(exchange(about={"route": "maps"}), **limit)
    assert record.findings[0].reason == "budget_exhausted" and not provider.calls


async def test_a_dollar_cap_needs_a_price(audit, provider):
    assert (await audit(daily_dollars=5)).findings[0].reason == "no_price" and not provider.calls
    listed = await audit(exchange(model="gpt-4o", served=completion(model="gpt-4o")), daily_dollars=5)
    assert listed.findings[0].verdict == "not_flagged" and listed.cost.dollars > 0


async def test_a_dry_run_makes_no_replay_and_reports_the_cost(audit, provider, ledger):
    record = await audit(dry_run=True)
    assert record.findings[0].reason == "dry_run" and not provider.calls
    assert ledger.spent()[DRY_RUN.scope].tokens == record.cost.tokens > 100
    assert ledger.spent()["all"].tokens == 0


async def test_a_listed_price_of_zero_is_no_price(audit):
    free = exchange(model="ollama/llama3", served=completion(model="ollama/llama3"))
    assert (await audit(free, daily_dollars=5)).findings[0].reason == "no_price"


async def test_a_call_that_the_budget_cannot_cover_is_not_made(audit, provider):
    """The usual course is affordable, and one call's worst case is not."""
    assert (await audit(daily_tokens=300)).findings[0].reason == "budget_exhausted" and not provider.calls


@pytest.mark.parametrize("usage", [(0, 20), (20, 0)])
async def test_a_count_of_zero_is_no_count(audit, provider, usage):
    provider.usage = usage
    assert (await audit()).cost.tokens > 3 * 40


async def test_nothing_is_sent_while_replays_are_paused(audit, provider, ledger):
    ledger.set_paused(True)
    assert (await audit()).findings[0].reason == "replays_paused" and not provider.calls


async def test_nothing_is_sent_that_could_not_be_booked(audit, provider, monkeypatch):
    def broken(*_):
        raise StoreError("the disk is full")

    monkeypatch.setattr(retry, "RETRY_SECONDS", 0)
    monkeypatch.setattr(Ledger, "lease", broken)
    assert (await audit()).findings[0].reason == "store_unavailable" and not provider.calls
