import secrets
from datetime import timedelta

import pytest

from saidwhy.proxy.config import Settings
from saidwhy.proxy.record import Review, now
from saidwhy.proxy.store import Query, open_store
from support.records import record


def left(store):
    return {audit.request_id for audit in store.audits.scan(Query())}


def test_age_drops_unflagged_audits_first_and_never_one_on_hold(store):
    for name, verdict, days in [
        ("fresh", "not_flagged", 1),
        ("old", "not_flagged", 40),
        ("reviewed", "not_flagged", 40),
        ("old flag", "flagged", 40),
        ("ancient flag", "flagged", 400),
        ("held", "not_flagged", 400),
    ]:
        store.audits.save(record(verdict=verdict, id=name, request_id=name, created=now() - timedelta(days)))
    store.audits.save(record(request_id="running", status="pending", created=now() - timedelta(400)))
    store.audits.set_hold("held", True)
    store.audits.add_review("reviewed", Review(detector="cue_sensitivity", label="missed"))
    assert store.prune() == 2
    assert left(store) == {"fresh", "reviewed", "old flag", "held", "running"}


def test_size_drops_the_oldest_unflagged_audits_and_no_more_than_it_must(opened):
    store = opened(max_disk_mb=1)
    for number in range(30):
        text = secrets.token_hex(8) + " ." * 30_000
        store.audits.save(record(text, "not_flagged" if number else "flagged", request_id=str(number)))
    store.prune()
    assert store.database.bytes_used() <= 2**20
    assert {"0", "29", "22"} <= left(store) and "1" not in left(store)


def test_the_file_shrinks_again(tmp_path):
    store = open_store(Settings(data_dir=tmp_path))
    store.audits.save(record(" ." * 500_000, created=now() - timedelta(40)))
    store.prune()
    store.close()
    assert (tmp_path / "saidwhy.db").stat().st_size < 500_000


def test_a_huge_age_means_for_ever(opened):
    store = opened(retention_days=9_999_999)
    store.audits.save(record(created=now() - timedelta(4000)))
    assert store.prune() == 0


def test_a_clock_that_jumps_ahead_drops_nothing(store, monkeypatch):
    store.audits.save(record())
    monkeypatch.setattr("saidwhy.proxy.store.retention.now", lambda: now() + timedelta(days=4000))
    assert store.prune() == 0


def test_a_delete_finds_a_rerun_whose_sources_were_dropped(store):
    for name, source, days in [("a", None, 42), ("b", "a", 41), ("c", "b", 40), ("d", "c", 1)]:
        store.audits.save(record(id=name, rerun_of=source, created=now() - timedelta(days)))
    assert store.prune() == 3 and store.audits.delete("a") == 1


@pytest.mark.parametrize("others", [0, 40])
def test_no_word_of_a_dropped_audit_stays_in_any_file(tmp_path, others):
    store = open_store(Settings(data_dir=tmp_path))
    for number in range(40):
        # The index shares a word's start with its neighbour's, so the mark stands at the end.
        text = " ".join(f"{secrets.token_hex(4)}zebra" for _ in range(200))
        store.audits.save(record(text, created=now() - timedelta(40)))
        if number < others:
            store.audits.save(record(" ".join(secrets.token_hex(4) for _ in range(200))))
    assert store.prune() == 40
    assert [path.name for path in tmp_path.iterdir() if b"zebra" in path.read_bytes()] == []
