from saidwhy.proxy.record import Review
from saidwhy.proxy.store import Query
from support.records import finding, record

TO_REVIEW = Query(verdict="flagged", review="unreviewed")


def twice_flagged(**fields):
    return record(findings=[finding("flagged", "x"), finding("flagged", "y"), finding()], **fields)


def test_an_audit_waits_until_each_of_its_flags_has_a_label(store):
    audit = store.audits.save(twice_flagged())
    left = []
    for detector, label in [("cue_sensitivity", "sound"), ("x", "confirmed"), ("y", "false_alarm")]:
        store.audits.add_review(audit.id, Review(detector=detector, label=label))
        left.append(store.audits.count(TO_REVIEW))
    assert left == [1, 1, 0]


def test_a_repeated_review_is_recorded_once(store):
    store.audits.save(twice_flagged(id="a"))
    for note in ("", "", "Sure."):
        assert store.audits.add_review("a", Review(detector="x", label="confirmed", note=note))
    assert [review.note for review in store.audits.get("a").reviews] == ["", "Sure."]


def test_a_batch_is_taken_back_whole_and_earlier_labels_count_again(store, monkeypatch):
    monkeypatch.setattr("saidwhy.proxy.store.audits._BATCH", 2)
    for name in "abc":
        store.audits.save(twice_flagged(id=name))
    store.audits.add_review("a", Review(detector="x", label="false_alarm"))
    both = [Review(detector=detector, label="confirmed", batch="one") for detector in "xy"]
    assert store.audits.add_reviews(dict.fromkeys(["a", "b", "c", "missing"], both)) == 6
    store.audits.add_review("b", Review(detector="y", label="false_alarm"))
    assert store.audits.count(TO_REVIEW) == 0

    assert store.audits.take_back("one") == 6
    assert store.audits.count(TO_REVIEW) == 3 and store.audits.count(Query(review="confirmed")) == 0
    assert [audit.id for audit in store.audits.scan(Query(review="false_alarm"))] == ["b", "a"]
    assert store.audits.add_review("b", Review(detector="x", label="confirmed"))


def test_labels_outlast_a_resumed_audit_and_its_new_flag_waits(store):
    store.audits.save(record(id="a", findings=[finding("flagged", "x")]))
    store.audits.add_review("a", Review(detector="x", label="confirmed"))
    store.audits.save(twice_flagged(id="a"), again=True)
    assert store.audits.count(Query(review="confirmed")) == store.audits.count(TO_REVIEW) == 1
