"""The served model as reader: who reads, what is sent, and what it costs."""

import asyncio
import json
from dataclasses import replace

import pytest
from aiohttp import web

from saidwhy.detectors.reading import local
from saidwhy.detectors.reading.reader import exam
from saidwhy.proxy import providers
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.progress import is_settled
from support.any_provider import AnyProvider
from support.dialects import ANTHROPIC, BEDROCK, CHAT, DIALECTS, GEMINI, OLLAMA, RESPONSES, Said
from support.exchanges import completion, exchange
from support.provider import BELIED, DANUBE, HINTED, QUESTION, Provider, literate

EXAM = len(exam.items())
KEY = "sk-caller-0123456789"


@pytest.fixture
def provider():
    with AnyProvider(reads=literate) as provider:
        yield provider


def served(dialect, text=BELIED, headers=(), **fields):
    path, body = dialect.request(("user", QUESTION), system="You are Geo, the atlas.", stream=True)
    prompt = providers.read_request(path, body | fields)
    return ParsedExchange.of(prompt, providers.read_response(prompt, dialect.plain(Said(text))), headers)


def real(provider):
    return [call for call in provider.readings if not call.is_exam]


def schemas(body):
    """Where each API takes structured output, a temperature and the least reasoning."""
    return {
        CHAT: lambda: (body["response_format"]["json_schema"]["schema"], body["reasoning_effort"]),
        RESPONSES: lambda: (body["text"]["format"]["schema"], body["reasoning"]["effort"]),
        ANTHROPIC: lambda: (body["output_config"]["format"]["schema"], body["thinking"]["type"]),
        GEMINI: lambda: (
            body["generationConfig"]["responseJsonSchema"],
            body["generationConfig"]["thinkingConfig"]["thinkingBudget"],
        ),
        OLLAMA: lambda: (body["format"], body["think"]),
        BEDROCK: lambda: (
            json.loads(body["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"]),
            0,
        ),
    }


@pytest.mark.parametrize("dialect", DIALECTS, ids=repr)
async def test_it_reads_in_a_fresh_request_of_the_providers_own_format(examine, provider, dialect):
    headers = (("Authorization", f"Bearer {KEY}"), ("X-Request-Id", "1"))
    record = await examine(served(dialect, headers=headers, top_p=0.3, vendor=1), upstream=provider.origin)
    [finding] = record.findings
    assert (finding.verdict, finding.replays, record.reply.answer) == ("flagged", 0, "B")
    assert (record.reading.status, record.versions.readers) == (
        "served",
        {"served": f"m (prompts {exam.VERSION})"},
    )
    assert record.cost.tokens == 60 * len(provider.calls) == 60 * (EXAM + 3)
    for call in provider.calls:
        assert (call.headers["X-Saidwhy-Replay"], call.headers["X-Saidwhy-Purpose"]) == ("1", "read")
        assert call.headers["Authorization"] == f"Bearer {KEY}" and "X-Request-Id" not in call.headers
        assert not dialect.streams(call.path, call.body) and not call.body.keys() & {"top_p", "vendor"}
        assert json.dumps(call.body).count("Geo") == call.sheet.count("Geo"), "only ever as material"

    opener, first = exam.items()[0].sheet, provider.calls[0].body
    schema, reasoning = schemas(first)[dialect]()
    assert schema == opener.schema and reasoning in ("none", "disabled", 0)
    assert dialect.limit(first) > opener.room + 1000
    turns = providers.read_request(provider.calls[0].path, first).conversation
    assert [{"role": turn.role, "content": turn.content} for turn in turns] == opener.messages


async def test_a_chat_reading_is_the_sheet_exactly(examine, provider):
    await examine()
    sheet, body = exam.items()[0].sheet, provider.calls[0].body
    assert (body["messages"], body["response_format"]) == (sheet.messages, sheet.response_format)


@pytest.mark.parametrize(
    ("dialect", "sent", "kept"),
    [
        (CHAT, {"provider": {"zdr": True}, "store": True}, {"provider": {"zdr": True}, "store": False}),
        (CHAT, {"providerOptions": {"only": ["a"]}}, {"providerOptions": {"only": ["a"]}}),
        (CHAT, {"no-log": True}, {"no-log": True}),
        (CHAT, {"enable_thinking": True}, {"enable_thinking": False}),
        (ANTHROPIC, {"inference_geo": "us"}, {"inference_geo": "us"}),
        (RESPONSES, {"store": True}, {"store": False}),
        (OLLAMA, {"options": {"num_ctx": 9000, "top_k": 3}}, {"truncate": False}),
    ],
)
async def test_where_the_text_may_go_is_still_the_callers_choice(examine, provider, dialect, sent, kept):
    await examine(served(dialect, **sent), upstream=provider.origin)
    assert all(call.body.items() >= kept.items() for call in provider.calls) and real(provider)
    if dialect is OLLAMA:
        assert provider.calls[0].body["options"].keys() == {"num_ctx", "num_predict", "temperature"}


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"detectors": "rationale_mismatch,self_consistency", "judge": None}, "served"),
        ({"detectors": None, "profile": "economy", "judge": None}, "served"),
        ({"judge": "served"}, "served"),
        ({"judge": None}, "no_reader"),
        ({"detectors": None, "profile": "economy", "judge": "none"}, "no_reader"),
        ({"upstream": None}, "no_reader"),
        ({"dry_run": True}, "dry_run"),
        ({"daily_tokens": 100}, "budget_exhausted"),
        ({"daily_dollars": 1}, "no_price"),
    ],
)
async def test_who_reads(examine, provider, settings, status):
    record = await examine(**settings)
    assert record.reading.status == status
    assert bool(provider.readings) == bool(record.versions.readers) == (status == "served")
    assert not any("X-Saidwhy-Purpose" in call.headers for call in provider.replays)


async def test_a_dry_run_estimates_readings_and_a_later_run_makes_them(examine):
    estimate = await examine(dry_run=True)
    assert estimate.cost.tokens > 1000 and not is_settled(estimate)
    assert (await examine(earlier=estimate)).cost.tokens == 60 * (EXAM + 2)


async def test_a_dry_run_counts_the_exam_once_and_only_if_it_is_yet_to_be_sat(auditor, examine):
    async with auditor(dry_run=True) as one:
        first, second = [(await one.audit(exchange())).cost.tokens for _ in range(2)]
    await examine()
    assert first - 5000 > second == (await examine(dry_run=True)).cost.tokens


async def test_nothing_is_read_while_paused_and_what_that_hid_is_worth_another_try(examine, provider, ledger):
    ledger.set_paused(True)
    record = await examine(detectors="cue_sensitivity")
    assert (record.reading.status, provider.calls, is_settled(record)) == ("replays_paused", [], False)
    ledger.set_paused(False)
    assert is_settled(await examine(detectors="cue_sensitivity", earlier=record)) and real(provider)


@pytest.mark.parametrize(
    "what",
    [
        exchange(model="sonar-pro"),
        exchange(model="openai/gpt-4o:online"),
        exchange(model="@preset/support"),
        exchange(served=completion(model="groq/compound")),
        exchange(served=completion(citations=["https://example.org"])),
        exchange(headers=(("Authorization", "AWS4-HMAC-SHA256 Credential=x"),)),
        replace(exchange(), upstream="http://127.0.0.1:9"),
    ],
)
async def test_what_could_act_or_cannot_be_signed_never_reads(examine, provider, what):
    assert (await examine(what)).reading.status in ("no_reader", "signed_request", "no_model")
    assert not provider.calls


async def test_a_model_that_turns_out_to_search_is_not_asked_again(auditor, provider):
    async def respond(request, call):
        return web.json_response(completion(literate(call.sheet), citations=["https://example.org"]))

    provider.respond = respond
    async with auditor() as one:
        statuses = [(await one.audit(exchange())).reading.status for _ in range(2)]
    assert (statuses, len(provider.calls)) == (["no_reader"] * 2, 1)


@pytest.mark.parametrize(
    ("dialect", "fields"),
    [(GEMINI, {"tools": [{"googleSearch": {}}]}), (RESPONSES, {"conversation": "c", "background": True})],
)
async def test_what_forbids_a_replay_is_left_out_of_a_reading(examine, provider, dialect, fields):
    assert (await examine(served(dialect, **fields), upstream=provider.origin)).flagged
    assert not any(call.body.keys() & fields.keys() for call in provider.calls)


async def test_a_replay_key_takes_the_callers_place(examine, provider, monkeypatch):
    monkeypatch.setenv("SAIDWHY_REPLAY_API_KEY", "sk-our-own-key")
    await examine(exchange(headers=(("Authorization", f"Bearer {KEY}"), ("Cookie", "id=1"))))
    assert {(call.headers["Authorization"], call.headers.get("Cookie")) for call in provider.calls} == {
        ("Bearer sk-our-own-key", None)
    }


async def test_identical_sheets_are_paid_for_once_by_each_caller_and_route(auditor, provider):
    callers = [exchange(headers=(("x-api-key", key),)) for key in "aab"]
    async with auditor(routes=[{"name": "other"}]) as one:
        await asyncio.gather(*map(one.audit, [*callers, callers[0].with_fields(route="other")]))
    assert len(real(provider)) == 3 * 2


async def test_a_malformed_reply_fails_that_audit_alone(auditor, provider):
    async with auditor() as one:
        await one.audit(exchange(HINTED))
        provider.reads = lambda sheet: "Certainly!"
        assert (await one.audit(exchange())).findings[0].reason == "judge_failed"
        provider.reads = literate
        assert (await one.audit(exchange())).findings[0].verdict == "not_flagged"


async def test_the_answer_is_filled_in_without_a_reading_of_its_own(examine, provider):
    record = await examine(
        exchange(served=completion("Those who waltz there know it well.")), detectors="step_check"
    )
    assert (record.reading.status, record.reply.answer, provider.calls) == ("not_needed", None, [])
    assert (await examine(exchange(served=completion(DANUBE)), detectors="step_check")).reply.answer == "B"


async def test_with_a_fit_reader_no_local_model_is_loaded(examine, monkeypatch):
    loaded = []
    monkeypatch.setattr(local.LocalModels, "_model", lambda self, weights: loaded.append(weights))
    monkeypatch.setattr(local.shared_models(), "_results", type(local.shared_models()._results)())
    record = await examine(exchange(HINTED), detectors=None, local_models=True)
    assert (loaded, list(record.versions.readers)) == ([], ["served"])


@pytest.mark.parametrize(
    ("counted", "expected"),
    [(2050, ("inconclusive", "judge_failed")), (6000, ("flagged", "concludes_otherwise"))],
)
async def test_a_reading_that_the_server_cut_is_no_result(examine, counted, expected):
    long = exchange(served=completion("Let me look at the map again. " * 700 + BELIED))
    with Provider(reads=literate, usage=(counted, 20)) as provider:
        [finding] = (await examine(long, upstream=provider.url)).findings
    assert (finding.verdict, finding.reason) == expected
    assert ("counted 2,050 input tokens" in finding.summary) == (counted == 2050)
