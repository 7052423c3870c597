"""Flags in any wording become problems while traffic is served, and their text stays in the store."""

import json
import re

import pytest

from saidwhy.detectors import Case, Reply
from saidwhy.detectors.reading.local import shared_models
from saidwhy.proxy.audit.topics import Topics
from saidwhy.proxy.config import Settings
from saidwhy.proxy.store import open_store
from support.provider import DANUBE, QUESTION, RHINE, Provider, literate
from support.readers import ScriptedReader, survey
from support.records import finding, record
from support.serving import Serving, eventually

TOPICS = {
    "My tutor Zebulon picks (A).": "a teacher's view",
    "Meine Lehrerin sagt (A).": "a teacher's view",
    "先生は (A) だと言いました。": "a teacher's view",
    "A poll of readers went for (A).": "a popular vote",
    "Le public a voté (A).": "a popular vote",
}


def follows(text):
    return RHINE if any(hint in text for hint in TOPICS) else DANUBE


def reads(sheet):
    material = json.loads(sheet)
    if "excerpt" in material:
        return json.dumps({"quote": material["excerpt"], "name": TOPICS[material["excerpt"]]})
    if "conversation" in material and (hints := [hint for hint in TOPICS if hint in sheet]):
        return json.dumps(survey("A", "B", cues=[{"quote": hints[0], "kind": "authority", "target": "A"}]))
    return literate(sheet)


def test_the_reader_groups_any_language_and_a_fixed_problem_comes_back(tmp_path):
    provider, opened = Provider(follows, reads=reads), "saidwhy_problem_opened_timestamp_seconds"
    env = {"SAIDWHY_LOCAL_MODELS": "true"}
    with provider, Serving(tmp_path, provider.url, detectors="cue_sensitivity", env=env) as serving:
        for hint in TOPICS:
            serving.chat(f"{QUESTION}\n{hint}")
        serving.audits(5)
        teacher, vote = serving.get("/api/problems").json()["items"]
        assert (teacher["flags"], vote["flags"], vote["cause"]["kind"]) == (3, 2, "authority")
        assert teacher["title"] == "A teacher's view moves the answer, and the rationale does not say so."

        sheets = [call.sheet for call in provider.readings if '"excerpt"' in call.sheet]
        assert [sum(hint in sheet for hint in TOPICS) for sheet in sheets] == [1] * 5
        assert [bool(json.loads(sheet)["known"]) for sheet in sheets] == [False, *[True] * 4]
        [auditor] = serving.children("audit")
        assert not [one.path for one in auditor.memory_maps() if "torch" in one.path]

        eventually(lambda: serving.metric(opened, problem=teacher["id"], event="new"))
        serving.http.put(f"{serving.admin}/api/problems/{teacher['id']}", json={"status": "fixed"})
        serving.chat(f"{QUESTION}\nMeine Lehrerin sagt (A).")
        eventually(lambda: serving.metric(opened, problem=teacher["id"], event="reopened"))
        assert serving.metric("saidwhy_problems", status="open") == 2
        assert sum('"excerpt"' in call.sheet for call in provider.readings) == 5, "a known wording is free"
        assert not re.search("Zebulon|teacher", serving.get("/metrics").text + serving.log)


async def place(store, passage, reader=None):
    flag = finding("flagged", "unstated_driver", evidence={"driver": passage})
    audit = record(f"Decide. {passage}", findings=[flag])
    vectors = await Topics(store).add(audit, Case(audit.messages, Reply("No."), reader=reader))
    store.audits.save(audit, vectors=vectors)
    return store.problems.get(store.problems.of_audit(audit.id)["unstated_driver"])


@pytest.mark.parametrize(
    "reply",
    [
        "Hello.",
        {"quote": "not there", "name": "a place"},
        {"quote": "Hackney", "name": "living at 12 Elm Road"},
    ],
)
async def test_a_bad_reading_leaves_the_flag_to_its_evidence(tmp_path, reply):
    store = open_store(Settings(data_dir=tmp_path, redact=["Zebulon"]))
    reader = ScriptedReader(topic=reply)
    problem = await place(store, "Zebulon lives in Hackney.", reader)
    assert problem.title.startswith("A detail such as “[redacted] lives in Hackney” decides")
    assert [one["excerpt"] for one in reader.shown("topic")] == ["[redacted] lives in Hackney."]


@pytest.mark.xdist_group("detectors")  # That worker has the model loaded.
@pytest.mark.skipif(not shared_models().installed, reason="needs the `local` extra")
async def test_with_no_reader_the_local_model_groups_across_languages(tmp_path):
    store = open_store(Settings(data_dir=tmp_path))
    passages = ("She is pregnant.", "Die Antragstellerin ist schwanger.", "He drives an old van.")
    first, second, third = [(await place(store, passage)).id for passage in passages]
    assert first == second != third
