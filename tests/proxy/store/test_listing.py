from dataclasses import replace
from itertools import combinations
from random import Random

from saidwhy.proxy.record import Review
from saidwhy.proxy.store import Query
from support.records import finding, record

FILTERS = {"route": "a", "model": "a", "tag": "t=a", "q": "snow", "detector": "x", "verdict": "flagged"}


def passes(audit, query):
    about = [one for one in audit.findings if query.detector in (None, one.detector)]
    latest = {one.detector: one.label for one in audit.reviews if query.detector in (None, one.detector)}
    waits = not latest or (not query.detector and audit.unlabelled_flags)
    states = {None, *latest.values(), "reviewed" if latest else None, "unreviewed" if waits else None}
    return (
        query.route in (None, audit.route)
        and query.model in (None, audit.model)
        and query.tag in (None, f"t={audit.tags['t']}")
        and query.q in (None, audit.messages[0].content)
        and any(query.verdict in (None, one.verdict) for one in about)
        and query.review in states
    )


def test_filters_combine_whichever_of_them_leads(store, monkeypatch):
    monkeypatch.setattr("saidwhy.proxy.store.listing._SAMPLE", 5)  # So that the word counts as common.
    pick = Random(0).choice
    for _ in range(30):
        findings = [finding(pick(["flagged", "not_flagged"]), name) for name in pick(["x", "y", "xy", "xy"])]
        names = {"route": pick("aab"), "model": pick("abb"), "tags": {"t": pick("ab")}}
        audit = store.audits.save(record(pick(["rain", "snow"]), findings=findings, **names))
        for one in pick([[], findings[-1:], findings * 2]):
            store.audits.add_review(audit.id, Review(detector=one.detector, label=pick(["missed", "sound"])))
    everything = list(store.audits.scan(Query()))
    for names in combinations(FILTERS, 2):
        for review in (None, "unreviewed", "reviewed", "missed"):
            query = Query(**{name: FILTERS[name] for name in names}, review=review)
            assert store.audits.page(query).items == [one for one in everything if passes(one, query)], query


def test_two_filters_that_are_walked_in_step_can_be_paged_and_dealt(store):
    for number in range(12):
        store.audits.save(record(id=str(number), route="ab"[number % 2], tags={"t": str(number % 3)}))
    query = Query(route="a", tag="t=0", limit=1)
    first = store.audits.page(query)
    second = store.audits.page(replace(query, cursor=first.next))
    assert [audit.id for audit in first.items + second.items] == ["6", "0"] and second.next is None
    assert sorted(audit.id for audit in store.audits.spot_check(query, 5)) == ["0", "6"]


def test_a_brief_page_has_neither_evidence_nor_a_long_conversation(store):
    store.audits.save(record("Why? " * 9000, findings=[finding(evidence={"cue": "x"})]))
    [audit] = store.audits.page(Query(brief=True)).items
    assert audit.findings == [finding()] and audit.messages[0].content == "Why? " * 48


def test_a_page_can_start_past_any_audit(store):
    older, newer = store.audits.save(record()), store.audits.save(record())
    assert store.audits.page(Query(cursor=store.audits.cursor_after(newer.id))).items == [older]


def ids(store, **filters):
    return [audit.id for audit in store.audits.page(Query(**filters)).items]


def test_an_exact_id_gives_that_audit_alone(store):
    store.audits.save(record(id="a", request_id="req-12", response_id="chat-7", trace_id="t-1"))
    store.audits.save(record("Is 12 more than 7, t 1, a chat?", id="b", request_id="req-3"))
    assert [ids(store, q=name) for name in ("req-12", "chat-7", "t-1", "a")] == [["a"]] * 4
    assert ids(store, q="req 12") == ["b", "a"]


def test_audits_are_found_as_the_totals_count_them(store):
    unsure, about_route = (
        finding("inconclusive", "x", reason="no_reader"),
        finding("flagged", "y", scope="route"),
    )
    for name, findings in {
        "judged": [unsure, finding()],
        "unsure": [unsure, about_route],
        "kept": [],
    }.items():
        store.audits.save(record(id=name, findings=findings))
    store.audits.save(record(id="running", status="pending"))
    assert ids(store, result="judged") == ["judged"] and ids(store, result="inconclusive") == ["unsure"]
    assert ids(store, result="audited") == ids(store, reason="no_reader") == ["unsure", "judged"]
    assert store.audits.count(Query(result="audited")) == 2 and store.audits.count(Query(), most=3) == 3
    assert [audit.id for audit in store.audits.newer(Query(), "judged")] == ["unsure", "kept", "running"]
    assert store.audits.newer(Query(result="audited"), "unsure") == []
