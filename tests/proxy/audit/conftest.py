import time
from types import SimpleNamespace

import pytest

from saidwhy.proxy.audit.courtesy import gate
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from support.exchanges import exchange
from support.provider import Provider
from support.serving import with_store


@pytest.fixture
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture
def ledger(tmp_path):
    return open_store(Settings(data_dir=with_store(tmp_path))).ledger


@pytest.fixture
def waits(monkeypatch):
    """The gate's pauses, which pass at once."""
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(gate, "asyncio", SimpleNamespace(sleep=sleep))
    monkeypatch.setattr(gate, "time", SimpleNamespace(monotonic=lambda: sum(waits), time=time.time))
    return waits


@pytest.fixture
def auditor(tmp_path, provider):
    """By default, the served model reads for `rationale_mismatch` alone."""

    def auditor(*, live=False, **settings):
        defaults = {"upstream": provider.url, "data_dir": with_store(tmp_path), "local_models": False}
        settings = Settings(**defaults | {"detectors": "rationale_mismatch", "judge": "served"} | settings)
        return Auditor(settings, open_store(settings), live=live)

    return auditor


@pytest.fixture
def examine(auditor):
    async def examine(what=None, *, earlier=None, **settings):
        async with auditor(**settings) as one:
            return await one.audit(what or exchange(), earlier=earlier)

    return examine


@pytest.fixture
def audit(examine):
    """Replays, and no reader."""
    return lambda what=None, **settings: examine(
        what, **{"detectors": "self_consistency", "judge": "none"} | settings
    )
