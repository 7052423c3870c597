"""An exchange that cannot be replayed still gets what needs no replay."""

import json

import pytest

from saidwhy.proxy.audit.parsed_exchange import REDACTED, from_exchange, from_record
from saidwhy.proxy.exchange import Exchange, Obstacle
from support.exchanges import completion
from support.provider import BELIED, QUESTION, Provider, literate

BOTH = "rationale_mismatch self_consistency"
INCOMPLETE = Obstacle("request_incomplete", "Not replayed: the trace lacks the tools.")


@pytest.fixture
def provider():
    with Provider(reads=literate) as provider:
        yield provider


def served(**facts):
    request = json.dumps({"model": "m", "messages": [{"role": "user", "content": QUESTION}]}).encode()
    reply = json.dumps(completion(BELIED)).encode()
    exchange = Exchange(
        "a", 0, "default", "forced", None, "/v1/chat/completions", (), request, (), reply, **facts
    )
    return from_exchange(exchange, 2**20)


def results(record):
    return {finding.detector: (finding.verdict, finding.reason) for finding in record.findings}


async def test_an_incomplete_request_is_read_and_never_replayed_even_on_a_rerun(examine, provider):
    parsed = served(obstacle=INCOMPLETE)
    first = await examine(parsed, detectors=BOTH)
    again = await examine(from_record(first, parsed.original()), detectors=BOTH)
    for record in (first, again):
        assert record.flagged and record.reading.status == "served"
        assert results(record)["self_consistency"] == ("inconclusive", "request_incomplete")
    assert INCOMPLETE.summary in [finding.summary for finding in first.findings]
    assert provider.calls == provider.readings


async def test_a_redacted_request_is_replayed_only_by_a_rerun(examine, provider):
    parsed = served(redacted=True, obstacle=REDACTED)
    record = await examine(parsed, detectors=BOTH)
    assert record.redacted and record.flagged
    assert results(record)["self_consistency"] == ("inconclusive", "request_redacted")
    assert provider.calls == provider.readings and parsed.original().obstacle is None


async def test_without_the_callers_key_only_a_replay_key_reaches_the_model(examine, provider, monkeypatch):
    record = await examine(served(key_dropped=True), detectors=BOTH)
    assert results(record)["self_consistency"] == ("inconclusive", "no_key")
    assert record.reading.status == "no_key" and not provider.calls
    monkeypatch.setenv("SAIDWHY_REPLAY_API_KEY", "sk-replay-0123456789")
    record = await examine(served(key_dropped=True), detectors=BOTH)
    assert results(record) == {
        "rationale_mismatch": ("flagged", "concludes_otherwise"),
        "self_consistency": ("not_flagged", "stable_answer"),
    }
