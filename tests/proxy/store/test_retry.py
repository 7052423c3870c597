from itertools import count
from types import SimpleNamespace

import pytest

from saidwhy.proxy.store import StoreError, retry


async def test_a_store_is_tried_again_for_a_while(monkeypatch):
    tries = []

    def locked():
        tries.append(1)
        raise StoreError("locked")

    clock = count(step=retry.RETRY_SECONDS)
    monkeypatch.setattr(retry, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    with pytest.raises(StoreError):
        await retry.with_retries(locked)
    assert len(tries) == 2
