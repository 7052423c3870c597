"""PostgreSQL as operators run it."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import psycopg
import pytest

from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import Query, StoreError, open_store
from saidwhy.proxy.store.ledger import Amount, Cap, Page
from support.records import record
from support.serving import eventually


@pytest.mark.parametrize(
    "form",
    [
        "postgres://saidwhy:p%40ss%2F@127.0.0.1:{port}{path}?sslmode=prefer",
        "postgresql+asyncpg://saidwhy@127.0.0.1:{port}{path}",
        "postgresql://{path}?user=saidwhy&host=127.0.0.1,127.0.0.1&port={port}&target_session_attrs=read-write",
    ],
)
def test_urls_as_other_programs_take_them(shared_database, form):
    url = urlsplit(shared_database)
    assert open_store(Settings(database_url=form.format(port=url.port, path=url.path))).stats.is_empty()


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("me:x@sesame@127.0.0.1/db", "write @ as %40"),
        ("me:x@sesame:y@127.0.0.1/db", "write @ as %40"),
        ("me:open sesame@/db?host=/dev/null", "spaces|/dev/null"),  # An older libpq takes spaces.
        ("me:100%sesame@127.0.0.1/db", "percent-encoded"),
        ("me:sesame@127.0.0.1/db?schema=public", "query parameter"),
    ],
)
def test_a_bad_url_is_refused_without_its_password(rest, cause):
    with pytest.raises(StoreError, match=cause) as refusal:
        open_store(Settings(database_url=f"postgresql://{rest}"))
    assert "sesame" not in str(refusal.value)


def test_a_session_holds_nothing_that_a_pooler_would_lose(shared_database):
    store = open_store(Settings(database_url=shared_database))
    with store.database.write("test") as connection:
        assert connection.exec_driver_sql("SHOW idle_in_transaction_session_timeout").scalar() == "20s"
        assert connection.exec_driver_sql("SHOW lock_timeout").scalar() == "30s"
    with store.database.read() as connection:
        assert {connection.exec_driver_sql("SHOW lock_timeout").scalar() for _ in range(9)} == {"0"}
        assert {connection.exec_driver_sql("TABLE pg_prepared_statements").first() for _ in range(9)} == {
            None
        }


def test_a_connection_that_the_server_has_closed_fails_no_call(shared_database):
    store = open_store(Settings(database_url=shared_database))
    with store.database.read() as connection:
        process = connection.exec_driver_sql("SELECT pg_backend_pid()").scalar()
    with psycopg.connect(shared_database) as other:
        eventually(lambda: other.execute("SELECT NOT pg_terminate_backend(%s)", [process]).fetchone()[0])
    assert store.stats.is_empty()


def test_a_database_with_habits_of_its_own(shared_database):
    """Another application's migrations, snapshots for every transaction, and no encoding."""
    with psycopg.connect(shared_database, autocommit=True) as connection:
        connection.execute("CREATE DATABASE odd TEMPLATE template0 ENCODING SQL_ASCII")
        connection.execute("ALTER DATABASE odd SET default_transaction_isolation = 'repeatable read'")
    url = shared_database.rpartition("/")[0] + "/odd"
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE alembic_version AS SELECT 'ae1027a6acf' AS version_num")
    store = open_store(Settings(database_url=url))
    audit = store.audits.save(record("屋根 🙂"))
    assert store.audits.page(Query(q="屋根")).items == [audit]
    page = Page((Cap("all", 1000),), store.ledger.today())
    with ThreadPoolExecutor(8) as pool:
        granted = pool.map(lambda _: store.ledger.lease(page, Amount(70)), range(24))
        assert 930 < sum(leased.tokens for leased in granted if leased) <= 1000
