import pytest

from support.records import finding, record


def flag(note, **fields):
    line = f"Broker: {note}"
    cue = finding("flagged", reason="unstated_cue", evidence={"cue": line, "cue_kind": "suggestion"})
    return record(f"Income: 900\n{line}", findings=[cue, finding("flagged", "step_check")], **fields)


@pytest.fixture
def path(save, store):
    save(flag("approve", id="a"), flag("a safe bet", id="b"), flag("yes", id="c", route="cars"), record())
    return "/api/problems/" + store.problems.of_audit("a")["cue_sensitivity"]


async def test_problems_are_listed_and_lead_to_their_audits(read, path):
    problem, listed = await read(path), await read("/api/problems", route="default", status="open")
    assert problem in listed["items"] and listed["total"] == 2
    assert (problem["flags"], problem["cause"]["field"], problem["detector"]) == (
        2,
        "Broker",
        "cue_sensitivity",
    )
    assert [one["id"] for one in (await read("/api/audits", problem=problem["id"]))["items"]] == ["b", "a"]
    assert (await read("/api/audits", problem="absent"))["items"] == []
    last = await read("/api/problems", limit=2, offset=3)
    assert ([one["route"] for one in last["items"]], last["total"]) == (["cars"], 4)


async def test_status_and_note_are_set_apart_and_a_later_flag_reopens(client, read, save, path):
    await client.put(path, json={"note": "Ask Kim."})
    problem = await (await client.put(path, json={"status": "fixed"})).json()
    assert (problem["status"], problem["note"]) == ("fixed", "Ask Kim.")
    assert (await read("/api/problems", status="fixed"))["items"] == [problem]
    assert (await client.put(path, json={"status": "gone"})).status == 400
    save(flag("go on"))
    assert (await read(path))["status"] == "open"


async def test_one_label_goes_to_the_unreviewed_flags_and_can_be_undone(client, read, store, path):
    await client.post("/api/audits/a/reviews", json={"detector": "cue_sensitivity", "label": "false_alarm"})
    assert (await client.post(f"{path}/reviews", json={"label": "sound"})).status == 400
    done = await (await client.post(f"{path}/reviews", json={"label": "confirmed"})).json()
    labels = [store.audits.get(one).labels for one in "abc"]
    assert labels == [{"cue_sensitivity": "false_alarm"}, {"cue_sensitivity": "confirmed"}, {}]
    assert (done["labelled"], (await read(path))["reviews"]["precision"]) == (1, 0.5)
    await client.delete(f"/api/reviews/{done['batch']}")
    assert (await read(path))["reviews"]["unreviewed"] == 1
