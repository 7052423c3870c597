import pytest

from saidwhy.proxy.config import Settings
from saidwhy.proxy.exchange import Outcome
from saidwhy.proxy.service.outcomes import OutcomeCounter
from saidwhy.proxy.store import StoreError, open_store
from saidwhy.proxy.telemetry.metrics import Metrics


async def test_each_request_is_counted_once_even_across_a_store_fault(tmp_path, monkeypatch):
    def broken(counts):
        raise StoreError("the disk is full")

    store, saved = open_store(Settings(data_dir=tmp_path)), []
    outcomes = OutcomeCounter(Metrics(["default"], [], ""))
    for trigger in ("sampled", "kept", "on_demand"):
        outcomes.ended("id", "default", trigger, Outcome.QUEUE_FULL)
    monkeypatch.setattr(store.stats, "add_outcomes", broken)
    with pytest.raises(StoreError):
        await outcomes.save(store)
    monkeypatch.setattr(store.stats, "add_outcomes", saved.append)
    for _ in range(2):
        await outcomes.save(store)
    assert saved == [{("default", "queue_full"): 1, ("default", "not_kept"): 1}, {}]
