"""What any release has stored or queued opens whole. `write_store.py` makes a folder for each format."""

import gzip
import json
from pathlib import Path

import psycopg
import pytest
from sqlalchemy import delete, select

from saidwhy.proxy.audit.parsed_exchange import from_exchange, from_record
from saidwhy.proxy.config import Settings
from saidwhy.proxy.record import Review
from saidwhy.proxy.service.job_fields import from_fields
from saidwhy.proxy.service.redis_queue import GROUP, STREAM
from saidwhy.proxy.store import Query, open_store, rows
from saidwhy.proxy.store.schema import REVISION, audits, findings, metadata
from support.stores import all_that_it_tells

HERE = Path(__file__).parent
each_format = pytest.mark.parametrize("folder", sorted(HERE.glob("store-*")), ids=lambda path: path.name)


def holds(now, then):
    """Later releases may add fields, and change none."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, rel=1e-12) if isinstance(then, float) else then)


def told(folder):
    return json.loads((folder / "told.json").read_text())


def in_sqlite(folder, data_dir):
    (data_dir / "saidwhy.db").write_bytes(gzip.decompress((folder / "saidwhy.db.gz").read_bytes()))
    return open_store(Settings(data_dir=data_dir))


def in_postgres(folder, server):
    with psycopg.connect(url := server.new_database()) as connection:
        connection.execute(gzip.decompress((folder / "postgres.sql.gz").read_bytes()))
    return open_store(Settings(database_url=url))


@each_format
@pytest.mark.parametrize(("restore", "place"), [(in_sqlite, "tmp_path"), (in_postgres, "postgres")])
def test_a_store_opens_whole_and_can_be_used(folder, restore, place, request):
    store = restore(folder, request.getfixturevalue(place))
    now = all_that_it_tells(store)
    assert [part for part, then in told(folder).items() if not holds(now[part], then)] == []

    [flag] = store.audits.page(Query(review="confirmed")).items
    assert from_record(flag, store.audits.original(flag.id)).prompt.conversation == flag.messages
    assert store.audits.add_review(flag.id, Review(detector="cue_sensitivity", label="false_alarm"))
    assert store.audits.delete(flag.id) and not store.audits.page(Query(review="false_alarm")).items


@each_format
@pytest.mark.parametrize(("restore", "place"), [(in_sqlite, "tmp_path"), (in_postgres, "postgres")])
def test_lists_find_an_upgraded_audit_as_they_find_a_new_one(folder, restore, place, request):
    store = restore(folder, request.getfixturevalue(place))
    state = (audits.c.response_id, audits.c.source, audits.c.result, audits.c.waiting)
    indexed = (
        select(*state, findings)
        .select_from(audits)
        .outerjoin(findings)
        .order_by(audits.c.key, findings.c.detector)
    )
    stored = list(store.audits.scan(Query()))
    with store.database.write("test") as connection:
        upgraded = connection.execute(indexed).all()
        for audit in stored:
            rows.write(connection, audit, None)
        assert connection.execute(indexed).all() == upgraded and any(row.label for row in upgraded)


@pytest.mark.parametrize("table", metadata.tables)
def test_the_loss_of_any_table_would_be_noticed(table, tmp_path):
    folder = HERE / f"store-{REVISION}"
    store = in_sqlite(folder, tmp_path)
    with store.database.write("test") as connection:
        connection.execute(delete(metadata.tables[table]))
    assert not holds(all_that_it_tells(store), told(folder))


@each_format
def test_jobs_that_were_left_in_redis_can_be_audited(folder):
    assert (STREAM, GROUP) == ("saidwhy:audits", "auditors")
    entries = json.loads((folder / "jobs.json").read_text())
    jobs = [from_fields({name: value.encode() for name, value in one.items()}) for one in entries]
    rerun, exchange = sorted(jobs, key=lambda job: job.trigger)
    [flag] = [audit for audit in told(folder)["export"] if audit["request_id"] == "hinted"]
    assert (rerun.source, rerun.detectors) == (flag["id"], ("step_check",))
    record = from_exchange(exchange, 2**20).record().model_dump(mode="json")
    same = ("route", "trigger", "request_id", "tags", "sampling_probability", "model", "messages")
    assert holds(record, {name: flag[name] for name in same} | {"reply": {"text": flag["reply"]["text"]}})
