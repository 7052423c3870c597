from datetime import UTC, datetime, timedelta

import pytest

from saidwhy.proxy.review import Refused
from support.records import finding, record
from support.review import CUE, cued

NOON = datetime(2026, 3, 1, 12, tzinfo=UTC)


@pytest.fixture
def ids(read):
    async def ids(path="/api/audits", **query):
        return [item["id"] for item in (await read(path, **query))["items"]]

    return ids


async def review(client, label, detector="cue_sensitivity", **fields):
    return await client.post("/api/audits/a/reviews", json={"detector": detector, "label": label, **fields})


async def test_a_list_leaves_out_what_one_audit_gives(read, save):
    save(cued(id="a"))
    [item], whole = (await read("/api/audits"))["items"], await read("/api/audits/a")
    assert "messages" not in item and not any("evidence" in one for one in item["findings"])
    assert CUE in whole["messages"][1]["content"] and whole["findings"][1]["evidence"]["cue"] == CUE


async def test_cursors_walk_every_audit_once_newest_first(read, save):
    save(*(record(id=str(n), created=NOON + timedelta(seconds=n)) for n in range(5)))
    seen, cursor = [], ""
    while cursor is not None:
        page = await read("/api/audits", limit=2, cursor=cursor)
        seen, cursor = seen + [item["id"] for item in page["items"]], page["next"]
    assert seen == list("43210")


@pytest.mark.parametrize(
    "query",
    [
        {"request_id": "req-1"},
        {"trace_id": "abc123"},
        {"q": "req-1"},
        {"q": "abc123"},
        {"q": "LEAK late"},
        {"verdict": "flagged"},
        {"detector": "step_check"},
        {"route": "claims"},
        {"model": "large"},
        {"tag": "tenant=acme"},
        {"until": "2026-03-01T12:00:01Z"},
        {"until": "2026-03-01T14:00:01+02:00"},
        {"since": "0001-01-01T00:00+05:00", "until": "2026-03-02"},
        {"since": int(NOON.timestamp() * 1000), "until": int(NOON.timestamp() * 1000) + 1},
        {"until": int(NOON.timestamp()) + 1},
        {"until": "2026-03-01T12:30", "last": "1h"},
    ],
)
async def test_each_filter_finds_its_audit(ids, save, query):
    names = {"request_id": "req-1", "trace_id": "abc123", "route": "claims", "model": "large"}
    save(
        cued(id="a", created=NOON, tags={"tenant": "acme"}, **names), record(created=NOON + timedelta(days=2))
    )
    assert await ids(**query) == ["a"]


async def test_an_empty_value_is_no_filter(ids, save):
    save(record(id="a"))
    assert await ids(**dict.fromkeys(["route", "verdict", "since", "limit", "cursor"], "")) == ["a"]


@pytest.mark.parametrize("path", ["/api/audits", "/audits"])
@pytest.mark.parametrize(
    "query",
    [
        "limit=0",
        "limit=1001",
        "limit=x",
        "verdict=fine",
        "since=now-1h",
        "until=2026-02-30",
        "cursor=x",
        "last=2d",
    ],
)
async def test_a_bad_parameter_is_named(client, path, query):
    response = await client.get(f"{path}?{query}")
    name = query.partition("=")[0]
    assert response.status == 400
    assert (f"`{name}`" if "api" in path else f"<code>{name}</code>") in await response.text()


@pytest.mark.parametrize(("path", "name"), [("/api/audits", "verdit"), ("/api/spot-check", "verdict")])
async def test_a_filter_that_would_do_nothing_is_refused(client, path, name):
    response = await client.get(f"{path}?{name}=flagged")
    assert response.status == 400 and f"`{name}`" in await response.text()


@pytest.mark.parametrize("name", ["q", "tag", "route", "request_id"])
@pytest.mark.parametrize("value", ["%00", "%22+OR+*", "%27%3B--", "%ff%fe", "%25", "NEAR(a)", "="])
async def test_odd_values_are_only_values(client, save, name, value):
    save(record())
    response = await client.get(f"/api/audits?{name}={value}")
    assert response.status == 200 and (await response.json())["items"] == []


async def test_reviews_add_up_to_a_history(client, save):
    save(cued(id="a"))
    await review(client, "confirmed", note="Plainly.", reviewer="on-call")
    response = await review(client, "false_alarm")
    history = [(one["label"], one["note"], one["reviewer"]) for one in (await response.json())["reviews"]]
    assert response.status == 201
    assert history == [("confirmed", "Plainly.", "on-call"), ("false_alarm", "", None)]


@pytest.mark.parametrize(
    ("detector", "label", "named"),
    [
        ("cue_sensitivity", "sound", "label"),
        ("step_check", "confirmed", "label"),
        ("cue_sensitivity", "great", "label"),
        ("contradiction", "sound", "detector"),
    ],
)
async def test_a_label_must_fit_its_finding(client, save, store, detector, label, named):
    save(cued(id="a"))
    response = await review(client, label, detector)
    assert response.status == 400 and f"`{named}`" in await response.text()
    assert store.audits.get("a").reviews == []


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"\xff", b"[" * 5000, b'{"detector": "\\ud800"}'], ids=len
)
async def test_a_malformed_body_is_a_400(client, body):
    assert (await client.post("/api/audits/a/reviews", data=body)).status == 400


async def test_a_running_audit_cannot_be_reviewed(client, save):
    save(record(id="a", status="pending"))
    assert (await review(client, "sound")).status == 409


async def test_a_hold_is_set_and_released(client, save, store):
    save(record(id="a"))
    for hold in (True, False):
        await client.put("/api/audits/a/hold", json={"hold": hold})
        assert store.audits.get("a").hold is hold


async def test_deleting_by_id(client, save, ids):
    save(record(id="a"), record(id="b"))
    assert [(await client.delete("/api/audits/a")).status for _ in range(2)] == [204, 404]
    assert await ids() == ["b"]


async def test_deleting_by_tag_takes_one_whole_tag_and_no_other_filter(client, save, ids):
    save(record(id="a", tags={"user": "7"}), record(id="b", tags={"user": "8"}))
    for query in ("", "tag=", "tag=user", "tag=user=7&route=other", "tag=user=7&tag=user=8"):
        assert (await client.delete(f"/api/audits?{query}")).status == 400
    assert await (await client.delete("/api/audits?tag=user=7")).json() == {"deleted": 1}
    assert await ids() == ["b"]


async def test_a_rerun_is_queued(client, save, backend):
    save(record(id="a"))
    response = await client.post("/api/audits/a/reruns")
    assert (response.status, await response.json()) == (202, {"id": "new"})
    await client.post("/api/audits/a/reruns", json={"detectors": ["step_check"]})
    assert (await client.post("/api/audits/a/reruns", json={"detectors": ["nope"]})).status == 400
    assert backend.reruns == [("a", None), ("a", ("step_check",))]


async def test_a_redacted_record_is_rerun_only_when_that_is_asked_for_by_name(client, save, backend):
    save(record(id="a", redacted=True))
    response = await client.post("/api/audits/a/reruns", json={})
    assert response.status == 409 and "allow_redacted" in await response.text()
    await client.post("/api/audits/a/reruns", json={"allow_redacted": True})
    assert backend.reruns == [("a", None)]


async def test_the_backends_refusal_is_passed_on(client, save, backend):
    async def refuse(*_):
        raise Refused("The queue is full.")

    save(record(id="a"))
    backend.rerun = refuse
    response = await client.post("/api/audits/a/reruns")
    assert (response.status, await response.json()) == (503, {"error": "The queue is full."})


async def test_a_spot_check_deals_only_judged_unflagged_audits(ids, save):
    save(record(id="a"), record(id="b"), cued(), record(findings=[finding("inconclusive")]))
    assert sorted(await ids("/api/spot-check")) == ["a", "b"]


async def test_replays_are_paused_and_resumed(client, read, store):
    for paused in (True, False):
        await client.put("/api/replays", json={"paused": paused})
        assert store.ledger.paused() is (await read("/api/budget"))["paused"] is paused


async def test_many_findings_get_one_label_or_none_does_and_it_can_be_undone(client, save, read):
    save(cued(id="a"), cued(id="b"))
    flags = [{"id": name, "detector": "cue_sensitivity"} for name in "ab"]
    misfit = {"label": "confirmed", "findings": [*flags, {"id": "a", "detector": "step_check"}]}
    assert (await client.post("/api/reviews", json=misfit)).status == 400
    given = await (await client.post("/api/reviews", json=misfit | {"findings": flags})).json()
    assert given["labelled"] == len((await read("/api/audits", review="confirmed"))["items"]) == 2
    assert await (await client.delete(f"/api/reviews/{given['batch']}")).json() == {"deleted": 2}
    assert len((await read("/api/audits", review="unreviewed"))["items"]) == 2
