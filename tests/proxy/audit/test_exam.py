"""The exam's sittings, and what a reader's failures lead to."""

import asyncio
import json

import pytest
from aiohttp import web

from saidwhy.detectors.reading import local
from saidwhy.detectors.reading.reader import exam
from saidwhy.proxy.audit.progress import is_settled
from saidwhy.proxy.store import exams
from support.exchanges import completion, exchange
from support.provider import HINTED, illiterate, literate

EXAM = len(exam.items())
SECRET = "sk-never-to-be-quoted"


@pytest.fixture(autouse=True)
def _literate(provider, waits):
    provider.reads = literate


@pytest.fixture
def refuse(provider):
    """Answer with this status wherever `complaint` finds something to say of a reading."""

    def refuse(complaint, status=400):
        async def respond(call):
            if said := complaint(call):
                return web.json_response({"error": {"message": f"{said} {SECRET}"}}, status=status)
            return None

        provider.on_reading = respond

    return refuse


def sat(provider):
    return sum(call.is_exam for call in provider.readings)


def with_key(key):
    return exchange(headers=(("Authorization", f"Bearer {key}"),))


async def test_one_sitting_serves_concurrent_audits_and_later_processes(auditor, examine, provider):
    async with auditor() as one:
        records = await asyncio.gather(*(one.audit(with_key(key)) for key in "abcd"))
    records.append(await examine())
    assert ({record.reading.status for record in records}, sat(provider)) == ({"served"}, EXAM)
    await examine(exchange(model="another"))
    assert sat(provider) == 2 * EXAM


async def test_an_unfit_model_is_turned_away_after_one_call_and_shown_nothing_real(examine, provider, caplog):
    provider.reads = illiterate
    for _ in range(2):
        record = await examine()
        assert record.findings[0].reason == record.reading.status == "reader_unfit"
    assert (len(provider.calls), sat(provider), record.versions.readers) == (1, 1, {})
    assert "`judge`" in caplog.text


async def test_a_model_that_never_finishes_is_unfit(examine, provider):
    async def ramble(call):
        return web.json_response(completion("and so on", "length"))

    provider.on_reading = ramble
    assert (await examine()).reading.status == "reader_unfit"


@pytest.mark.parametrize(
    ("status", "reason", "calls"),
    [(401, "judge_failed", 1), (400, "judge_failed", 5), (500, "judge_failed", 2), (429, "rate_limited", 2)],
)
async def test_a_sitting_that_is_broken_off_stores_no_result(
    examine, provider, refuse, caplog, status, reason, calls
):
    refuse(lambda call: "No.", status)
    record = await examine()
    assert (record.findings[0].reason, len(provider.calls), is_settled(record)) == (reason, calls, False)
    assert str(status) in record.findings[0].summary and SECRET not in record.model_dump_json() + caplog.text
    assert (record.cost.tokens == 0) == (status < 500)
    provider.on_reading = None
    assert (await examine(earlier=record)).findings[0].verdict == "not_flagged"


async def test_a_rate_limit_during_the_exam_loads_no_local_model(examine, refuse, monkeypatch):
    monkeypatch.setattr(local, "_load", None)
    refuse(lambda call: "No.", 429)
    record = await examine(detectors="cue_sensitivity", local_models=True)
    assert record.findings[0].reason == "rate_limited"


async def test_a_timeout_is_not_tried_again(examine, provider):
    provider.on_reading = lambda call: asyncio.Event().wait()
    record = await examine(replay_timeout=0.2)
    assert "in time" in record.reading.summary and len(provider.calls) <= 1


async def test_a_bad_key_is_soon_rested_and_holds_nobody_else_up(auditor, provider, refuse):
    refuse(lambda call: "bad" in call.headers["Authorization"], 401)
    async with auditor() as one:
        for _ in range(6):
            assert (await one.audit(with_key("bad"))).reading.status == "judge_failed"
        assert len(provider.calls) == 3
        assert (await one.audit(with_key("good"))).reading.status == "served"
        assert (await one.audit(with_key("bad"))).reading.status == "judge_failed", "nothing was read for it"


async def test_invented_names_cannot_buy_exams_without_end(auditor, provider, monkeypatch):
    monkeypatch.setattr(exams, "MOST_A_DAY", 2)
    provider.reads = illiterate
    async with auditor() as one:
        statuses = [(await one.audit(exchange(model=name))).reading.status for name in "abca"]
    assert (statuses, sat(provider)) == (["reader_unfit", "reader_unfit", "no_reader", "reader_unfit"], 2)


@pytest.mark.parametrize(
    ("complaint", "lost"),
    [
        (lambda body: "temperature" in body and "Unsupported: 'temperature' with reasoning", {"temperature"}),
        (lambda body: "reasoning_effort" in body and "Unknown: reasoning_effort", {"reasoning_effort"}),
        (
            lambda body: "response_format" in body and "This response_format is unavailable",
            {"response_format"},
        ),
        (lambda body: body["messages"][0]["role"] == "system" and "System role not supported", set()),
        (lambda body: body.get("reasoning_effort") in ("none", "minimal") and "Bad reasoning_effort", set()),
        (lambda body: body["max_tokens"] > 2000 and "max_tokens is too large", set()),
        (lambda body: "reasoning_effort" in body and "Bad request", {"temperature", "reasoning_effort"}),
    ],
)
async def test_the_exam_finds_the_form_that_a_server_takes_and_it_is_remembered(
    examine, provider, refuse, complaint, lost
):
    refuse(lambda call: complaint(call.body))
    await examine()
    provider.calls.clear()
    assert (await examine()).findings[0].verdict == "not_flagged"
    for call in provider.calls:
        assert not complaint(call.body) and "You read material for an auditor" in call.text
        assert {"temperature", "reasoning_effort", "response_format"} - call.body.keys() == lost


@pytest.mark.parametrize(
    ("said", "reason"),
    [("Filed: response_format", "judge_failed"), ("The maximum context length is 4096", "too_large")],
)
async def test_a_real_sheet_is_never_sent_in_a_second_form(examine, provider, refuse, said, reason):
    refuse(lambda call: not call.is_exam and said)
    assert (await examine()).findings[0].reason == reason
    assert len(provider.calls) == EXAM + 1


async def test_nor_is_an_exam_item_once_the_form_is_settled(examine, provider, refuse):
    refuse(lambda call: call.sheet != exam.items()[0].sheet.material and "Not yet.")
    assert (await examine()).reading.status == "judge_failed"
    assert len({json.dumps(call.body) for call in provider.calls}) == len(provider.calls) <= EXAM


async def test_a_reader_that_thinks_for_long_is_given_more_room(examine, provider):
    async def think(call):
        return web.json_response(completion("", "length")) if call.body["max_tokens"] < 5000 else None

    provider.on_reading = think
    assert (await examine()).findings[0].verdict == "not_flagged"
    assert len(provider.calls) == 2 * (EXAM + 2)


async def test_a_passing_failure_is_tried_once_more(examine, provider, refuse):
    await examine(exchange(HINTED))
    failures = iter([True, False] * 2)
    refuse(lambda call: next(failures), 502)
    assert (await examine()).findings[0].verdict == "not_flagged"
