import pytest

from support.servers import Postgres


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server
