import stat
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import insert, select

from saidwhy.proxy.config import Settings
from saidwhy.proxy.record import Review
from saidwhy.proxy.store import Query, StoreError, open_store
from saidwhy.proxy.store.copying import copy_store
from saidwhy.proxy.store.schema import REVISION, REVISION_TABLE, metadata, tags
from support.budgets import spend
from support.records import original, record


def test_the_migrations_build_the_schema(store):
    def ours(item, name, kind, *_):
        return not (kind == "table" and name.startswith("search"))

    with store.database.read() as connection:
        context = MigrationContext.configure(
            connection, opts={"include_object": ours, "version_table": REVISION_TABLE}
        )
        assert compare_metadata(context, metadata) == []
    assert store.database.revision() == REVISION


@pytest.fixture
def unused(place, request):
    """Settings for a place where no store has been."""
    if "database_url" in place:
        place = {"database_url": request.getfixturevalue("postgres").new_database()}
    return Settings(**place)


def test_many_can_create_one_store_at_once(unused):
    with ThreadPoolExecutor(4) as pool:
        assert all(store.audits.page(Query()).items == [] for store in pool.map(open_store, [unused] * 4))


def test_a_store_from_a_later_release_is_refused(unused):
    with open_store(unused).database.write("test") as connection:
        connection.exec_driver_sql(f"UPDATE {REVISION_TABLE} SET version_num = '999'")
    with pytest.raises(StoreError, match="newer saidwhy"):
        open_store(unused)


def test_opening_a_store_that_is_up_to_date_waits_for_no_writer(opened):
    with opened().database.write("migrations"):
        assert opened().stats.is_empty()


def test_a_failure_quotes_no_stored_value(store):
    audit = store.audits.save(record(tags={"diagnosis": "flu"}))
    with (
        pytest.raises(StoreError, match=r"(?i)unique") as failure,
        store.database.write(audit.id) as connection,
    ):
        connection.execute(insert(tags), connection.execute(select(tags)).one()._asdict())
    assert "diagnosis" not in "".join(traceback.format_exception(failure.value.with_traceback(None)))


def test_a_corrupt_file_is_named_and_left_alone(tmp_path):
    (tmp_path / "saidwhy.db").write_text("not a database" * 100)
    with pytest.raises(StoreError, match=r"saidwhy\.db: file is not a database"):
        open_store(Settings(data_dir=tmp_path))
    assert (tmp_path / "saidwhy.db").read_text() == "not a database" * 100


def test_deleted_text_leaves_every_file_and_the_files_are_private(tmp_path):
    store = open_store(Settings(data_dir=tmp_path))
    for number in range(60):
        text = "my xylograph is broken" if number == 7 else f"question {number}"
        for status in ("pending", "done"):
            store.audits.save(record(text, id=str(number), status=status), original(text))

    def traces():
        return [file.name for file in tmp_path.iterdir() if b"ylograph" in file.read_bytes()]

    assert traces()
    store.audits.delete("7")
    assert not traces()
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.iterdir()} == {0o600}


def test_a_delete_says_so_if_a_reader_keeps_the_text_in_the_journal(tmp_path, monkeypatch):
    monkeypatch.setattr("saidwhy.proxy.store.sqlite.BUSY_SECONDS", 0.5)
    store = open_store(Settings(data_dir=tmp_path))
    audit = store.audits.save(record("my xylograph is broken"))
    with store.database.read() as reader:
        reader.exec_driver_sql("BEGIN")
        reader.execute(select(tags)).all()
        with pytest.raises(StoreError, match="delete again"):
            store.audits.delete(audit.id)
    store.audits.delete(audit.id)
    assert not any(b"ylograph" in file.read_bytes() for file in tmp_path.iterdir())


def test_a_store_is_copied_whole_and_only_into_an_empty_one(tmp_path, postgres):
    source = open_store(Settings(data_dir=tmp_path))
    target = open_store(Settings(database_url=postgres.new_database()))
    audit = source.audits.save(record(tags={"a": "b"}), original())
    source.audits.add_review(audit.id, Review(detector="cue_sensitivity", label="sound"))
    spend(source.ledger, 40)
    assert copy_store(source.database, target.database) == 1
    assert target.audits.page(Query(q="raining", tag="a=b")).items == [source.audits.get(audit.id)]
    assert target.ledger.spent()["all"].tokens == 40
    with pytest.raises(StoreError, match="already holds data"):
        copy_store(source.database, target.database)
