"""A store written by any release opens whole. Each folder holds one, with the export that it gave then."""

import gzip
import json
from datetime import date
from pathlib import Path

import pytest

from saidwhy.proxy.audit.subject import from_record
from saidwhy.proxy.config import Settings
from saidwhy.proxy.record import Review
from saidwhy.proxy.review.export import json_lines
from saidwhy.proxy.store import Query, open_store


def holds(now, then):
    """Later releases may add fields, and change none."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("folder", sorted(Path(__file__).parent.glob("store-*")), ids=lambda path: path.name)
def test_it_opens_whole_and_can_be_used(folder, tmp_path):
    (tmp_path / "saidwhy.db").write_bytes(gzip.decompress((folder / "saidwhy.db.gz").read_bytes()))
    store = open_store(Settings(data_dir=tmp_path))
    then = [json.loads(line) for line in (folder / "export.jsonl").read_text().splitlines()]
    assert len(then) == 2 and holds([json.loads(line) for line in json_lines(store, Query())], then)

    [flag] = store.audits.page(
        Query(q="Vienna", tag="team=maps", verdict="flagged", review="confirmed")
    ).items
    assert from_record(flag, store.audits.original(flag.id)).prompt.conversation == flag.messages
    assert store.audits.add_review(flag.id, Review(detector="cue_sensitivity", label="false_alarm"))
    spent = sum(day.tokens for day in store.ledger.history(date.min) if day.scope == "all")
    assert spent == sum(audit["cost"]["tokens"] for audit in then) > 0
