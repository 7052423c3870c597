import pytest
from aiohttp import CookieJar
from aiohttp.test_utils import TestClient, TestServer

from saidwhy.proxy.review import make_app
from support.review import Backend
from support.serving import with_store


@pytest.fixture
def backend(tmp_path):
    backend = Backend(with_store(tmp_path / "data"))
    yield backend
    backend.opened.close()


@pytest.fixture
def store(backend):
    return backend.opened


@pytest.fixture
def save(store):
    return lambda *audits: [store.audits.save(audit) for audit in audits][-1]


@pytest.fixture
async def client(backend):
    async with TestClient(TestServer(make_app(backend)), cookie_jar=CookieJar(unsafe=True)) as client:
        yield client


@pytest.fixture
def read(client):
    """The text or JSON of a call that must succeed."""

    async def read(path, **query):
        response = await client.get(path, params=query or None, raise_for_status=True)
        return await (response.json() if response.content_type == "application/json" else response.text())

    return read
