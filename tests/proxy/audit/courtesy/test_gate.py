"""Waiting, through real sockets."""

import asyncio
import time
from dataclasses import replace

import pytest
from aiohttp import web

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy import providers
from saidwhy.proxy.audit.courtesy import gate as gate_module
from saidwhy.proxy.audit.courtesy.calls import OwnCall, origin_of
from saidwhy.proxy.audit.courtesy.gate import Gate
from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.audit.runner import Auditor
from saidwhy.proxy.config import Settings
from saidwhy.proxy.live import LiveReport, Load, Span
from saidwhy.proxy.store import open_store
from support.any_provider import AnyProvider
from support.dialects import BEDROCK, CHAT, GEMINI, OLLAMA, Said
from support.exchanges import exchange
from support.provider import DANUBE, QUESTION
from support.serving import with_store

FULL = (("x-ratelimit-limit-tokens", "9000"), ("x-ratelimit-remaining-tokens", "0"))


class Audit:
    pass


@pytest.fixture
async def beside(tmp_path, provider):
    """Audits beside the live traffic that a test reports."""

    class Beside:
        def __init__(self):
            self.reports = []
            self.gate = Gate(report=self.reports.append)

        def see(self, **load):
            self.gate.see(LiveReport({"default": Load(**load)}), {"default": origin_of(provider.url)})

        async def finding(self, what=None):
            [finding] = (await auditor.audit(what or exchange())).findings
            return finding.verdict, finding.reason

    settings = Settings(
        upstream=provider.url,
        data_dir=with_store(tmp_path),
        local_models=False,
        detectors="self_consistency",
        judge="none",
    )
    made = Beside()
    async with Auditor(settings, open_store(settings), live=False, gate=made.gate) as auditor:
        yield made


async def test_a_key_that_never_has_room_is_rate_limited_and_nothing_is_sent(
    beside, provider, waits, monkeypatch
):
    monkeypatch.setattr(gate_module, "_LONGEST_WAIT", 5)
    assert await beside.finding(replace(exchange(), response_headers=FULL)) == (
        "inconclusive",
        "rate_limited",
    )
    assert (provider.calls, {one.cause for one in beside.reports}) == ([], {"no_room"})
    assert sum(one.seconds for one in beside.reports) == pytest.approx(sum(waits))


async def test_a_server_that_is_never_free_has_its_own_reason(beside, provider, waits, monkeypatch):
    monkeypatch.setattr(gate_module, "_LONGEST_WAIT", 5)
    beside.see(open=1)
    assert (await beside.finding(), provider.calls) == (("inconclusive", "server_busy"), [])


async def test_one_tenants_429_leaves_another_alone(beside, provider):
    async def refuse_one(call):
        refusal = web.Response(status=429, headers={"Retry-After": "600"})
        return refusal if call.headers["Authorization"] == "Bearer one" else None

    provider.on_replay = refuse_one
    one, two = (replace(exchange(), headers=(("Authorization", f"Bearer {key}"),)) for key in ("one", "two"))
    assert await beside.finding(one) == ("inconclusive", "rate_limited")
    assert (await beside.finding(two))[0] == "not_flagged"


async def test_a_replay_gives_way_on_a_serial_server_and_is_made_again(beside, provider):
    spans = [Span(0, 1), *(span for at in (9, 19, 29) for span in (Span(at, at + 1), Span(at + 0.2, at + 2)))]
    beside.see(served=[Span(*(time.monotonic() - 200 + at for at in span)) for span in spans])
    arrived, hung_up = [], []

    async def hang(call):
        provider.on_replay = None
        try:
            arrived.append(call)
            await asyncio.Event().wait()
        finally:
            hung_up.append(call)

    provider.on_replay = hang
    finding = asyncio.create_task(beside.finding())
    for happened, in_flight in ((arrived, 1), (hung_up, 0)):
        while not happened:
            await asyncio.sleep(0.01)
        beside.see(open=in_flight)
    assert (await finding)[0] == "not_flagged"


class TestWithNoStatedLimit:
    @pytest.fixture
    def provider(self):
        with AnyProvider() as provider:
            yield provider

    @pytest.mark.parametrize(
        ("dialect", "rate", "is_paced"),
        [
            (GEMINI, 0.02, True),
            (BEDROCK, 0.02, True),
            (GEMINI, None, False),
            (GEMINI, 1, False),
            (CHAT, 0.02, False),
            (OLLAMA, 0.02, False),
        ],
    )
    async def test_only_a_sample_on_gemini_or_bedrock_is_paced(self, beside, waits, dialect, rate, is_paced):
        prompt = providers.read_request(*dialect.request(("user", QUESTION)))
        served = providers.read_response(prompt, dialect.plain(Said(DANUBE)))
        beside.see(served=[Span(0, 0)] * 10)
        waits.append(5)
        for _ in range(2):
            found = await beside.finding(ParsedExchange.of(prompt, served, sampling_probability=rate))
            assert found == ("not_flagged", "stable_answer")
        assert (sum(waits) > 60) == is_paced

    async def test_a_forced_audit_does_not_queue_behind_a_paced_one(self):
        gate, now = Gate(), time.monotonic()

        async def go(rate):
            call = OwnCall("host", "m", "k", "k", 1, 1, sample_rate=rate, made=True)
            async with gate.turn(call, "default", Audit()):
                pass

        gate.see(LiveReport({"default": Load(served=[Span(now - 5, now - 5)] * 10)}), {"default": "host"})
        for _ in range(4):
            await go(0.02)
        paced = asyncio.create_task(go(0.02))
        await asyncio.sleep(0)
        await asyncio.wait_for(go(None), 30)
        assert paced.cancel()


async def test_the_oldest_audit_goes_first():
    gate, old, new, order = Gate(), Audit(), Audit(), []

    async def go(audit):
        async with gate.turn(OwnCall("host", "m", "k", "k", 1, 1), "default", audit):
            order.append(audit)

    await go(old)
    gate.see(LiveReport({"default": Load(open=1)}), {"default": "host"})
    waiting = asyncio.gather(go(new), go(old))
    await asyncio.sleep(0)
    gate.see(LiveReport({}), {"default": "host"})
    await waiting
    assert order == [old, old, new]


async def test_one_key_cannot_fill_the_waiting_room():
    gate = Gate()

    async def go():
        async with gate.turn(OwnCall("host", "m", "k", "k", 1, 1), "default", Audit(), FULL):
            pass

    waiting = [asyncio.create_task(go()) for _ in range(64)]
    await asyncio.sleep(0)
    with pytest.raises(Inconclusive, match="no room to spare"):
        await go()
    assert all(task.cancel() for task in waiting)
