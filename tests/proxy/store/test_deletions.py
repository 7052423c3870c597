"""A delete reaches audits that are stored after it, and a record's status never goes backwards."""

import time
from datetime import timedelta

from saidwhy.proxy.record import Audit, ServedReply, now
from saidwhy.proxy.store import deletions
from saidwhy.proxy.store.saved_jobs import SavedJob

TAGS = {"user": "7"}


def audit(**fields):
    return Audit(reply=ServedReply(text="Hello", reasoning_kind="visible"), **fields)


def saved(id, **tags):
    return SavedJob(id, time.time(), "default", "sampled", " ".join(deletions.names([id], tags)), "its text")


def test_a_delete_bars_requests_from_before_it_and_no_others(store):
    by_tag, by_id, other, of_a_file = audit(tags=TAGS), audit(), audit(), audit(tags=TAGS, trigger="file")
    store.audits.delete_tagged("user", "7")
    store.audits.delete(by_id.id)
    later = audit(tags=TAGS, created=now() + timedelta(seconds=1))
    stored = [
        bool(store.audits.save(one) and store.audits.get(one.id))
        for one in (by_tag, by_id, other, of_a_file, later)
    ]
    assert stored == [False, False, True, True, True]


def test_a_delete_is_forgotten_once_no_job_can_be_that_old(store, monkeypatch):
    store.audits.delete_tagged("user", "7")
    store.prune()
    assert list(store.deletions.since(0)) == deletions.names(tags=TAGS)
    monkeypatch.setattr(deletions, "_LONGEST_AUDIT", -3601)
    store.prune()
    assert store.deletions.since(0) == {}


def test_a_delete_empties_saved_jobs_and_each_is_taken_once(store):
    store.saved_jobs.add([saved("a", **TAGS), saved("b", user="77"), saved("c")])
    store.audits.delete_tagged("user", "7")
    store.audits.delete("c")
    taken = [[(job.id, job.job) for job in store.saved_jobs.take(2)] for _ in range(3)]
    assert taken == [[("a", None), ("b", "its text")], [("c", None)], []]


def test_a_record_that_is_done_stays_done(store):
    running = store.audits.save(audit(status="pending"))
    assert store.audits.close_stale(0) == 1
    store.audits.save(running, again=True)
    assert store.audits.status(running.id) == "done"


def test_a_record_stays_pending_while_its_job_is_held_or_saved(store):
    held, waiting, abandoned = (store.audits.save(audit(status="pending")).id for _ in range(3))
    store.saved_jobs.add([saved(waiting)])
    time.sleep(0.6)
    store.audits.close_stale(0.5, ours={held})
    assert list(map(store.audits.status, (held, waiting, abandoned))) == ["pending", "pending", "done"]
