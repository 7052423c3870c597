import pytest
from sqlalchemy import delete

from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from saidwhy.proxy.store.schema import metadata
from support.serving import with_store


@pytest.fixture(scope="session")
def shared_database(postgres):
    return postgres.new_database()


@pytest.fixture(params=["sqlite", "postgres"])
def place(request, tmp_path):
    """Settings that name an empty store: every test runs on both databases."""
    if request.param == "sqlite":
        return {"data_dir": tmp_path / "data"}
    return {"database_url": request.getfixturevalue("shared_database")}


@pytest.fixture
def opened(place):
    stores = []

    def opened(**settings):
        stores.append(open_store(Settings(**place | settings)))
        return stores[-1]

    yield opened
    if "database_url" in place:  # Emptying a database is much quicker than creating one.
        with opened().database.write("test") as connection:
            for table in metadata.sorted_tables:
                connection.execute(delete(table))
    for store in stores:
        store.close()


@pytest.fixture
def store(place, opened):
    if "data_dir" in place:
        with_store(place["data_dir"])
    return opened()
