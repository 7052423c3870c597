import asyncio
import logging
import threading

import pytest

from saidwhy.proxy.review import site
from saidwhy.proxy.store import StoreError


def raising(error):
    def fail():
        raise error

    return fail


async def test_readiness_is_the_backends(client, backend):
    assert (await client.get("/readyz")).status == 200
    backend.is_ready = False
    assert (await client.get("/readyz")).status == 503
    assert (await client.get("/healthz")).status == 200


@pytest.mark.parametrize("path", ["/", "/audits", "/api/audits", "/api/export"])
async def test_a_store_that_is_down_gives_503_with_the_cause(client, backend, read, path):
    backend.before_store = raising(StoreError("disk I/O error"))
    response = await client.get(path)
    assert response.status == 503 and "disk I/O error" in await response.text()
    assert "saidwhy_requests_total" in await read("/metrics")


async def test_probes_answer_while_every_thread_hangs_in_the_store(client, backend, read, monkeypatch):
    released, entered = threading.Event(), threading.Semaphore(0)
    backend.before_store = lambda: (entered.release(), released.wait())
    try:
        calls = [asyncio.ensure_future(client.get(path)) for path in ["/", "/api/audits"] * 4]
        for _ in range(4):
            await asyncio.to_thread(entered.acquire)
        assert [await read(path) for path in ("/healthz", "/readyz")] == ["ok\n", "ready\n"]
        assert await read("/metrics")
        monkeypatch.setattr(site, "STORE_TIMEOUT", 0.01)
        assert (await client.get("/audits")).status == 503
    finally:
        released.set()
    await asyncio.gather(*calls)


@pytest.mark.logs_failure("the admin port")
async def test_neither_a_search_nor_a_crash_puts_text_in_the_log(client, backend, caplog):
    caplog.set_level(logging.DEBUG)
    await client.get("/audits?q=diagnosis")
    backend.before_store = raising(KeyError("diagnosis"))
    response = await client.get("/audits")
    assert response.status == 500 and "diagnosis" not in await response.text()
    assert "KeyError" in caplog.text and "diagnosis" not in caplog.text


async def test_unknown_api_paths_and_methods_answer_in_json(client):
    assert await (await client.get("/api/nothing")).json() == {"error": "Not Found."}
    response = await client.put("/api/audits")
    assert response.status == 405 and "GET" in response.headers["Allow"]
