import pytest

from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store


@pytest.fixture(params=["sqlite", "postgres"])
def place(request, tmp_path):
    """Settings that name an empty store: every test runs on both databases."""
    if request.param == "sqlite":
        return {"data_dir": tmp_path / "data"}
    return {"database_url": request.getfixturevalue("postgres").new_database()}


@pytest.fixture
def opened(place):
    stores = []

    def opened(**settings):
        stores.append(open_store(Settings(**place, **settings)))
        return stores[-1]

    yield opened
    for store in stores:
        store.close()


@pytest.fixture
def store(opened):
    return opened()
