import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from random import Random
from types import SimpleNamespace

import pytest
from sqlalchemy import select

from saidwhy.detectors.core.conversation import ToolCall, Turn
from saidwhy.proxy.record import Review, now
from saidwhy.proxy.store import Query, counts, rows
from saidwhy.proxy.store.schema import audit_counts, finding_counts, search
from support.records import finding, original, record

UNCOMPRESSIBLE = "".join(map(chr, Random(0).sample(range(0x20000, 0x2A000), 1000)))


def found(store, **query):
    return [audit.request_id for audit in store.audits.page(Query(**query)).items]


def test_an_audit_comes_back_whole(store):
    audit = record("nul \0 and 🙂", model="a\0b", request_id="r" * 9000, tags={"k": "v\0"})
    request = original(big=10**25, odd="\ud83d")
    store.audits.save(audit, request)
    assert store.audits.get(audit.id) == audit
    assert store.audits.original(audit.id) == request
    assert found(store, model="a\0b") == [audit.request_id]
    assert store.audits.get("absent") is None


def test_saving_again_keeps_one_record_with_its_reviews_and_hold(store):
    audit = record(status="pending")
    store.audits.save(audit)
    assert store.audits.status(audit.id) == "pending"
    for label in ("sound", "missed"):
        store.audits.add_review(audit.id, Review(detector="cue_sensitivity", label=label))
    store.audits.set_hold(audit.id, True)
    store.audits.save(audit.model_copy(update={"status": "done"}))
    [stored] = store.audits.scan(Query())
    assert (stored.status, stored.hold, [r.label for r in stored.reviews]) == (
        "done",
        True,
        ["sound", "missed"],
    )


FILTERED = [
    ({}, "cba"),
    ({"verdict": "flagged"}, "a"),
    ({"verdict": "flagged", "detector": "cue_susceptibility"}, "b"),
    ({"verdict": "not_flagged"}, "c"),
    ({"detector": "cue_sensitivity"}, "ca"),
    ({"route": "claims", "verdict": "flagged", "detector": "cue_sensitivity"}, "a"),
    ({"tag": "team=x"}, "a"),
    ({"tag": "team"}, "ba"),
    ({"tag": "team", "q": "roof"}, "a"),
    ({"q": "LEAKING roof"}, "a"),
    ({"q": "屋根"}, "b"),
    ({"q": '"roof" OR NOT *'}, ""),
    ({"q": "%"}, ""),
    ({"q": "roof", "request_id": "a"}, "a"),
    ({"q": "f" * 32}, "c"),
    ({"trace_id": "f" * 32}, "c"),
    ({"review": "unreviewed"}, "cb"),
    ({"review": "confirmed"}, "a"),
    ({"review": "missed"}, ""),
    ({"since": now() - timedelta(hours=12)}, "cb"),
    ({"until": now() - timedelta(hours=12)}, "a"),
    ({"review": "reviewed", "detector": "other"}, ""),
]


def test_filters(store):
    old = now() - timedelta(days=1)
    a = record(
        "The roof is leaking", "flagged", request_id="a", route="claims", tags={"team": "x"}, created=old
    )
    planted = finding("flagged", "cue_susceptibility", scope="route")
    store.audits.save(a)
    store.audits.save(record("屋根が漏れる", request_id="b", findings=[planted], tags={"team": "y"}))
    store.audits.save(
        record(request_id="c", trace_id="f" * 32, findings=[finding(), finding(detector="other")])
    )
    store.audits.add_review(a.id, Review(detector="cue_sensitivity", label="confirmed"))
    assert [(query, "".join(found(store, **query))) for query, _ in FILTERED] == FILTERED


def test_words_are_found_however_they_were_encoded(store):
    call = ToolCall("note", json.dumps({"text": "Dear\nFrau Müller"}))
    turns = (Turn("user", "The cafe\u0301’s किताब is in C:\\notes"), Turn("assistant", "", (call,)))
    store.audits.save(record(request_id="a").model_copy(update={"messages": turns}))
    store.audits.save(record("बात की", request_id="the same consonants"))
    for words in ("café", "CAFE", "किताब", "müller", "frau", "notes"):
        assert found(store, q=words) == ["a"], words


@pytest.mark.parametrize("start", [UNCOMPRESSIBLE, "nul\0"], ids=["long", "nul"])
def test_names_that_cannot_be_kept_whole_are_still_told_apart(store, start):
    one, other = f"{start}1", f"{start}2"
    store.audits.save(record(request_id="a", route=one, model=one, tags={one: one, other: ""}))
    store.audits.save(record(request_id="b", route=one, model=other, tags={one: other}))
    assert sorted(found(store, model=name) for name in store.stats.names("model")) == [["a"], ["b"]]
    assert store.audits.delete_tagged(one, other) == 1
    assert found(store) == ["a"] and found(store, model="\udcff") == []


def test_the_latest_audit_is_found_by_the_start_of_its_id(store):
    for name in ("1aff", "1aa0", "1b00"):
        store.audits.save(record(id=name))
    assert store.audits.latest("1a").id == "1aa0" and store.audits.latest("2") is None


def test_pages_miss_nothing_when_audits_share_a_moment(store):
    moment = now()
    for number in range(5):
        store.audits.save(record(request_id=str(number), created=moment))
    first = store.audits.page(Query(limit=3))
    assert found(store, limit=3) + found(store, cursor=first.next) == list("43210")
    with pytest.raises(ValueError, match="cursor"):
        found(store, cursor="1; drop")


def test_a_spot_check_deals_only_judged_unflagged_audits(store):
    for name, verdict in enumerate(["flagged", "not_flagged", "inconclusive", "not_flagged"]):
        store.audits.save(record(verdict=verdict, request_id=str(name)))
    store.audits.save(record(findings=[finding(), finding("flagged", "step_check")]))
    for query in (Query(), Query(detector="cue_sensitivity", verdict="not_flagged")):
        assert sorted(audit.request_id for audit in store.audits.spot_check(query, 9)) == ["1", "3"]


def test_keep_flagged_stores_nothing_else(opened):
    store = opened(keep="flagged")
    for verdict in ("flagged", "not_flagged"):
        store.audits.save(record(verdict=verdict, request_id=verdict))
    store.audits.save(record(trigger="on_demand", request_id="asked for"))
    assert found(store) == ["asked for", "flagged"]


def test_redaction_reaches_every_text_and_marks_only_what_it_changed(opened):
    store = opened(redact=[re.compile(r"\S+@\S+"), re.compile("user|(never)?")])
    mail = "ann@example.org"
    evidence = {"replays": [{"arm": "probe", "reasoning": f"Write to {mail}"}]}
    audit = record(f"I am {mail}", tags={"role": mail}, findings=[finding(summary=mail, evidence=evidence)])
    store.audits.save(audit, original(mail))
    store.audits.add_review(audit.id, Review(detector="cue_sensitivity", label="sound", note=mail))
    stored = store.audits.get(audit.id)
    assert stored.redacted and stored.messages[0].content == "I am [redacted]"
    assert mail not in stored.model_dump_json() + store.audits.original(audit.id).model_dump_json()
    assert not found(store, q="example")
    assert not store.audits.save(record()).redacted


@pytest.mark.parametrize("jump", [100, -100])
def test_a_pending_audit_is_closed_only_once_nobody_touches_it(store, monkeypatch, jump):
    audit, clock = store.audits.save(record(status="pending"), original()), SimpleNamespace()
    monkeypatch.setattr("saidwhy.proxy.store.audits.time", clock)
    clock.time = lambda: time.time() + jump
    store.audits.touch(audit.id)
    assert store.audits.close_stale(60) == 0
    clock.time = lambda: time.time() + 2 * jump
    assert store.audits.close_stale(60) == 1
    store.audits.touch(audit.id)
    assert store.audits.status(audit.id) == "done"
    assert store.audits.get(audit.id).status == "done"
    assert store.audits.original(audit.id) == original()


def test_deleting_by_id_and_by_tag(store, monkeypatch):
    monkeypatch.setattr("saidwhy.proxy.store.audits._BATCH", 1)
    audits = [record(request_id=str(n), tags={"customer": str(n % 2)}) for n in range(4)]
    for audit in audits:
        store.audits.save(audit)
    assert store.audits.delete_tagged("customer", "1") == 2
    assert store.audits.delete(audits[0].id) and not store.audits.delete(audits[0].id)
    assert found(store, q="raining") == ["2"]


def test_an_audit_deleted_while_pending_stays_deleted(store):
    audit = store.audits.save(record(status="pending"))
    store.audits.delete(audit.id)
    store.audits.save(audit.model_copy(update={"status": "done"}), again=True)
    assert store.audits.get(audit.id) is None


@pytest.mark.parametrize(("module", "step"), [(counts, "count"), (rows, "words_of")])
def test_a_delete_in_the_middle_of_a_save_leaves_nothing(store, monkeypatch, module, step):
    audit, real, deletes = store.audits.save(record(status="pending")), getattr(module, step), []

    def then_delete(*arguments):
        result = real(*arguments)
        deletes.append(pool.submit(store.audits.delete, audit.id))
        time.sleep(0.1)  # A delete that comes later than this only makes the test easier.
        return result

    with ThreadPoolExecutor() as pool, monkeypatch.context() as patch:
        patch.setattr(module, step, then_delete)
        store.audits.save(audit, again=True)
    assert deletes[0].result() and store.audits.get(audit.id) is None
    with store.database.read() as connection:
        assert connection.execute(select(search)).all() == []


def test_a_resumed_audit_counts_once_with_its_last_verdict(store):
    audit = store.audits.save(
        record(status="pending", findings=[finding("inconclusive", reason="interrupted")])
    )
    store.audits.close_stale(0)
    store.audits.save(audit)
    for _ in range(2):
        store.audits.save(audit.model_copy(update={"status": "done", "findings": [finding("flagged")]}))
    with store.database.read() as connection:
        for table in (audit_counts, finding_counts):
            assert connection.execute(select(table.c.verdict, table.c["count"])).all() == [("flagged", 1)] * 2


def test_redaction_reaches_the_keys_and_numbers_of_a_tools_arguments(opened):
    store = opened(redact=[re.compile(r"\S+@\S+|\d{3,}")])
    call = {"type": "tool_use", "input": {"card": 4111111111111111, "role": "a@b.c", "d@e.f": 1}}
    audit = store.audits.save(record(conversation="12345"), original(content=[call], max_tokens=500))
    request = store.audits.original(audit.id).request
    assert request["content"][0]["input"] == {"card": "[redacted]", "role": "[redacted]", "[redacted]": 1}
    assert (request["max_tokens"], audit.conversation) == (500, None)


def test_text_is_not_spared_for_standing_under_a_name_that_records_use(opened):
    store = opened(redact=[re.compile("acme|flagged")])
    schema = {"properties": {"reason": {"description": "Why acme was refused"}, "scope": "acme"}}
    flag = finding("flagged", evidence={"reason": "It names acme."})
    audit = store.audits.save(record(findings=[flag]), original(metadata={"role": "acme"}, schema=schema))
    assert "acme" not in audit.model_dump_json() + store.audits.original(audit.id).model_dump_json()
    assert audit.flagged


def test_a_delete_reaches_reruns_and_comparisons_and_never_their_source(store):
    for name, source in [("a", None), ("b", "a"), ("c", "b"), ("d", "c"), ("other", None)]:
        store.audits.save(
            record(id=name, request_id=name, rerun_of=source, tags={} if source else {"is": name})
        )
    assert store.audits.delete("c") == 2 and found(store) == ["other", "b", "a"]
    assert store.audits.delete_tagged("is", "a") == 2 and found(store) == ["other"]
    store.audits.save(record(rerun_of="a", trigger="compared"))
    assert found(store) == ["other"]
