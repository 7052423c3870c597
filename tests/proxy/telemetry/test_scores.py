import asyncio
import base64
import os
import socket
from collections import Counter

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from saidwhy.proxy.config import Settings
from saidwhy.proxy.errors import UserError
from saidwhy.proxy.preflight import check_keys
from saidwhy.proxy.telemetry import scores as module
from saidwhy.proxy.telemetry.scores import Scores
from support.records import finding, record

TRACE, SPAN = "1" * 32, "2" * 16
TRACEPARENT = f"00-{TRACE}-{SPAN}-01"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith(("OTEL_", "LANGFUSE_", "PHOENIX_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("LANGFUSE_PUBLIC_KEY", "pk-lf-1")
    monkeypatch.setenv("LANGFUSE_SECRET_KEY", "sk-lf-private\n")
    monkeypatch.setattr(module, "PAUSES", (0, 0))


@pytest.fixture
async def langfuse(monkeypatch):
    """Answers as Langfuse's SDK expects: 202 to a list. `answer` changes that."""

    async def create(request):
        server.calls.append((request.headers["Authorization"], body := await request.json()))
        return web.json_response({"message": "private"}, status=server.answer(body))

    app = web.Application()
    app.router.add_post("/api/public/scores", create)
    async with TestServer(app, host="127.0.0.1") as server:
        server.calls, server.answer = [], lambda _: 202
        monkeypatch.setenv("LANGFUSE_HOST", str(server.make_url("/")))
        yield server


def audit():
    private = {"summary": "private summary", "evidence": {"cue": "private cue"}}
    findings = [
        finding("flagged", reason="unstated_cue", score=0.75, **private),
        finding("inconclusive", "rationale_mismatch", reason="no_reader", **private),
        finding("not_applicable", "step_check", reason="no_rationale"),
        finding("flagged", "cue_susceptibility", scope="route"),
    ]
    return record("private question", findings=findings, tags={"user": "private"})


async def send(*audits, traceparent=TRACEPARENT):
    """How many scores came to each end."""
    results = Counter()
    scores = Scores("https://review.example/", lambda one: results.update({one.result: one.count}))
    for number, one in enumerate(audits or [audit()], 1):
        scores.emit(one, traceparent, ["langfuse"])
        while results.total() < 2 * number:
            await asyncio.sleep(0.01)
    await scores.close(1)
    return results


async def test_findings_about_the_reply_become_scores_on_its_span_with_no_text(langfuse):
    assert await send(one := audit()) == {"sent": 2}
    [(authorization, [flag, doubt])] = langfuse.calls
    assert base64.b64decode(authorization.removeprefix("Basic ")) == b"pk-lf-1:sk-lf-private"
    assert {
        "traceId": TRACE,
        "observationId": SPAN,
        "name": "saidwhy.cue_sensitivity",
        "dataType": "CATEGORICAL",
        "value": "flagged",
    }.items() <= flag.items()
    assert (flag["metadata"]["reason"], flag["metadata"]["score"]) == ("unstated_cue", 0.75)
    assert doubt["comment"] == (
        f"This needs a model to read it, and none is available. https://review.example/audits/{one.id}"
    )
    assert "private" not in str([flag, doubt])


async def test_the_summary_is_sent_when_text_is_asked_for(langfuse, monkeypatch):
    monkeypatch.setenv("OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT", "SPAN_ONLY")
    await send()
    assert langfuse.calls[0][1][0]["comment"].startswith("private summary https://")


async def test_an_audit_that_is_sent_twice_has_the_same_ids_and_times(langfuse):
    await send(*[audit()] * 2)
    first, second = langfuse.calls
    assert first == second and len({score["id"] for score in first[1]}) == 2


async def test_an_older_server_is_sent_one_score_a_request(langfuse):
    langfuse.answer = lambda body: 400 if isinstance(body, list) else 200
    assert await send(audit(), audit()) == {"sent": 4}
    assert [type(body) for _, body in langfuse.calls] == [list, dict, dict, dict, dict]


async def test_a_passing_failure_is_tried_again(langfuse):
    statuses = iter([503, 429, 202])
    langfuse.answer = lambda _: next(statuses)
    assert await send() == {"sent": 2}


@pytest.mark.parametrize(("status", "tries"), [(401, 1), (207, 1), (302, 1), (500, 3)])
async def test_a_failure_is_counted_and_logged_once_by_its_status(langfuse, caplog, status, tries):
    langfuse.answer = lambda _: status
    assert await send(audit(), audit()) == {"failed": 4}
    assert len(langfuse.calls) == 2 * tries
    assert caplog.text.count(f"it answered {status}") == 1 and "private" not in caplog.text


@pytest.mark.parametrize("traceparent", [None, "nonsense", f"00-{TRACE}-{SPAN}-00"])
async def test_a_call_with_no_recorded_span_is_counted_and_not_sent(langfuse, traceparent):
    assert await send(traceparent=traceparent) == {"no_span": 2}
    assert not langfuse.calls


async def test_a_silent_server_holds_up_nothing_and_what_it_cost_is_counted(monkeypatch):
    monkeypatch.setattr(module, "MOST_WAITING", 10)
    results = Counter()
    scores = Scores("", lambda one: results.update({one.result: one.count}))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("LANGFUSE_HOST", f"http://127.0.0.1:{silent.getsockname()[1]}")
        for _ in range(15):
            scores.emit(audit(), TRACEPARENT, ["langfuse"])
        assert results == {"failed": 10}
        await scores.close(0.1)
    assert results == {"failed": 30}


@pytest.mark.parametrize(
    ("backend", "address", "complaint"),
    [
        ("langfuse", "", "LANGFUSE_BASE_URL, which is not set"),
        ("langfuse", "https://pk:private@langfuse.example", "with no credentials"),
        ("langfuse", "langfuse:3000", "should be an http"),
        ("phoenix", "", "PHOENIX_ENDPOINT, which is not set"),
    ],
)
def test_a_back_end_with_no_usable_address_is_refused_at_the_start(monkeypatch, backend, address, complaint):
    monkeypatch.setenv("LANGFUSE_BASE_URL", address)
    with pytest.raises(UserError, match=complaint) as error:
        check_keys(Settings(scores_to=backend))
    assert "private" not in str(error.value)
