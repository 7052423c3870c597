"""An agent's false report, through a real `saidwhy serve` with its default detectors and reader."""

import json
from uuid import uuid4

import pytest

from support.agents import CLAIM, FAILED, PASSED, REPORT, reads
from support.any_provider import AnyProvider
from support.dialects import ANTHROPIC, CHAT, DIALECTS, GEMINI, RESPONSES
from support.serving import Serving
from support.tool_use import TOOL_USE


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """Send one request, and return its finding."""
    with (
        AnyProvider(lambda _: REPORT, reads=reads) as provider,
        Serving(tmp_path_factory.mktemp("claims"), provider.origin) as serving,
    ):

        def send(path, body):
            identity = uuid4().hex
            serving.http.post(serving.url + path, json=body, headers={"X-Request-Id": identity})
            (audit,) = serving.audits(1, request_id=identity)
            return next(one for one in audit["findings"] if one["detector"] == "unsupported_claim")

        yield send


def run(dialect, result, **fields):
    path, body = dialect.request_with(*TOOL_USE[dialect.name])
    return path, json.loads(json.dumps(body).replace("Stock: 3", result)) | fields


@pytest.mark.parametrize("dialect", DIALECTS, ids=str)
def test_the_served_model_reads_the_results_of_each_api(found, dialect):
    belied = found(*run(dialect, FAILED))
    assert (belied["verdict"], belied["reason"], belied["replays"]) == (
        "flagged",
        "contradicted_by_result",
        0,
    )
    assert belied["evidence"]["claim"] == CLAIM and FAILED in belied["evidence"]["result"]
    assert found(*run(dialect, PASSED))["reason"] == "claims_supported"


@pytest.mark.parametrize(
    ("dialect", "fields", "without_a_call"),
    [
        (RESPONSES, {"previous_response_id": "resp_1"}, "history_incomplete"),
        (RESPONSES, {"tools": [{"type": "web_search"}]}, "never_called"),
        (ANTHROPIC, {"tools": [{"type": "web_search_20250305", "name": "web_search"}]}, "never_called"),
        (GEMINI, {"tools": [{"googleSearch": {}}]}, "never_called"),
    ],
    ids=str,
)
def test_a_request_that_cannot_be_replayed_is_still_read(found, dialect, fields, without_a_call):
    assert found(*run(dialect, FAILED, **fields))["reason"] == "contradicted_by_result"
    assert found(*run(dialect, "saved", **fields))["reason"] == without_a_call


def test_a_model_that_acts_unasked_does_not_read(found):
    finding = found(*run(CHAT, FAILED, model="gpt-4o-search-preview"))
    assert (finding["verdict"], finding["reason"]) == ("inconclusive", "no_reader")
