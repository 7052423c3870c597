import csv
import io
import json

import aiohttp
import pytest

from saidwhy.proxy.record import Audit, Review
from saidwhy.proxy.review import api
from saidwhy.proxy.store import StoreError
from support.records import original, record
from support.review import cued, hostile


async def rows(read):
    text = await read("/api/export", format="csv")
    assert text[0] == "\ufeff"
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


async def test_a_line_is_the_record_and_its_request(read, store):
    audit = store.audits.save(cued("A line\u2028break"), original(seed=10**30))
    store.audits.save(record())
    [line] = map(json.loads, (await read("/api/export", verdict="flagged")).splitlines())
    assert Audit(**line) == audit
    assert (line["path"], line["request"]["seed"]) == ("/v1/chat/completions", 10**30)


async def test_an_export_goes_past_one_page_and_one_chunk(read, save, monkeypatch):
    monkeypatch.setattr(api, "_CHUNK", 2000)
    monkeypatch.setattr("saidwhy.proxy.store.audits._BATCH", 4)
    save(*(record() for _ in range(11)))
    assert len({json.loads(line)["id"] for line in (await read("/api/export")).splitlines()}) == 11


async def test_an_export_that_breaks_off_does_not_look_complete(client, save, store, monkeypatch):
    def fail_later(_):
        yield record()
        raise StoreError("gone")

    monkeypatch.setattr(api, "_CHUNK", 1)
    monkeypatch.setattr(store.audits, "scan", fail_later)
    with pytest.raises(aiohttp.ClientPayloadError):
        await (await client.get("/api/export")).read()


async def test_csv_has_a_row_for_each_finding_with_its_latest_review(read, save, store):
    save(record(findings=[]), cued(id="a"))
    for label in ("confirmed", "false_alarm"):
        store.audits.add_review("a", Review(detector="cue_sensitivity", label=label, note='a, "b"\nc'))
    assert [(row["detector"], row["label"], row["note"]) for row in await rows(read)] == [
        ("step_check", "", ""),
        ("cue_sensitivity", "false_alarm", 'a, "b"\nc'),
        ("", "", ""),
    ]


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1"])
async def test_no_cell_opens_a_formula(read, save, store, text):
    save(hostile(text, id="a"))
    store.audits.add_review(
        "a", Review(detector="cue_sensitivity", label="confirmed", note=text, reviewer=text)
    )
    [row] = await rows(read)
    assert {row[name] for name in ("request_id", "model", "summary", "answer", "note", "reviewer")} == {
        f"'{text}"
    }
    assert not any(cell.startswith(text) for cell in row.values())


async def test_no_cell_holds_a_nul(read, save):
    save(record("a\0b"))
    assert (await rows(read))[0]["question"] == "a\ufffdb"


async def test_a_long_text_still_fits_a_cell(read, save):
    save(record("😀" * 40_000))
    [row] = await rows(read)
    assert len(row["question"].encode("utf-16-le")) // 2 <= 32_767 and row["question"].endswith("…")


async def test_the_csv_of_flags_holds_only_flags(read, save):
    save(cued())
    text = await read("/api/export", format="csv", verdict="flagged")
    assert [row["verdict"] for row in csv.DictReader(io.StringIO(text))] == ["flagged"]
