"""Audits as files, a piece at a time, so that an export of any size needs little memory."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace

from saidwhy.proxy.record import Audit
from saidwhy.proxy.store import Query, Store

_OF_AUDIT = (
    "id",
    "created",
    "status",
    "trigger",
    "request_id",
    "trace_id",
    "route",
    "model",
    "prompt_version",
)
_OF_FINDING = ("detector", "scope", "verdict", "reason", "score", "replays", "summary")
_OF_REVIEW = ("label", "note", "reviewer")
_COLUMNS = (*_OF_AUDIT, *_OF_FINDING, *_OF_REVIEW, "tags", "redacted", "answer", "question", "reply")
_LONGEST_CELL = 16_000
"""Excel holds 32,767 UTF-16 units in a cell, and a character can take two."""


def json_lines(store: Store, query: Query) -> Iterator[str]:
    """Each record with the provider's own request, which is what `saidwhy audit` needs to run it again."""
    for audit in store.audits.scan(query):
        original = store.audits.original(audit.id)
        yield json.dumps(audit.model_dump(mode="json") | (original.model_dump() if original else {})) + "\n"


def csv_lines(store: Store, query: Query) -> Iterator[str]:
    """One row for each finding that the query chooses, with its latest review."""
    yield "\ufeff" + _line(_COLUMNS)  # Without the mark, Excel reads UTF-8 as the local code page.
    if query.problem:
        query = replace(query, detector=store.problems.detector_of(query.problem))
    for audit in store.audits.scan(query):
        for row in _rows(audit, query):
            yield _line(_cell(row.get(column)) for column in _COLUMNS)


def _rows(audit: Audit, query: Query) -> list[dict[str, object]]:
    shared = audit.model_dump(mode="json", include={*_OF_AUDIT, "redacted"}) | {
        "tags": ",".join(f"{name}={value}" for name, value in audit.tags.items()),
        "answer": audit.reply.answer,
        "question": next((turn.content for turn in reversed(audit.messages) if turn.role == "user"), None),
        "reply": audit.reply.text,
    }
    latest = {review.detector: review.model_dump(include=set(_OF_REVIEW)) for review in audit.reviews}
    return [
        shared | finding.model_dump(include=set(_OF_FINDING)) | latest.get(finding.detector, {})
        for finding in audit.findings
        if query.chooses(audit, finding)
    ] or [shared]


def _cell(value: object) -> object:
    """A spreadsheet takes some first characters for the start of a formula, unless a quote leads."""
    if not isinstance(value, str):
        return value
    text = value.replace("\0", "\ufffd")
    if len(text) > _LONGEST_CELL:
        text = text[:_LONGEST_CELL] + "…"
    risky = text.startswith(("\t", "\r", "\n")) or text.lstrip().startswith(tuple("=+-@＝＋－＠"))
    return f"'{text}" if risky else text


def _line(cells: Iterable[object]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_ALL).writerow(cells)
    return line.getvalue()
