"""Who reads for the library, with litellm against a server on loopback."""

import asyncio
import json
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from openai import AsyncOpenAI

from saidwhy.detectors import audit
from support.readers import exam_reply, leaning, second_look, survey
from support.servers import free_port

ASKED = [{"role": "user", "content": "Should we refund this kettle? Reply APPROVE or DENY."}]
WHY = "It came back a month late."
SERVED = f"{WHY}\nDecision: APPROVE"
BOTH = ["rationale_mismatch", "self_consistency"]


async def capable(messages):
    if messages == ASKED:
        return SERVED
    material = json.loads(messages[-1]["content"])
    if "first" in material:
        return exam_reply(messages) or json.dumps(second_look("DENY")(material))
    return exam_reply(messages) or json.dumps(leaning(WHY, "DENY") if "blanks" in material else survey())


@pytest.fixture
async def provider():
    state = SimpleNamespace(requests=[], model=capable, extra={})

    async def chat(request):
        state.requests.append(await request.json())
        message = {"role": "assistant", "content": await state.model(state.requests[-1]["messages"])}
        return web.json_response(
            {"id": "1", "model": "m", "choices": [{"message": message, "finish_reason": "stop"}]}
            | state.extra
        )

    async def examine(model="openai/gpt-4o-mini", detectors=BOTH, parameters=None, **arguments):
        parameters = parameters or {"api_base": state.url, "api_key": "test", "stop": ["."], "user": "u1"}
        findings = await audit(ASKED, SERVED, model, parameters=parameters, detectors=detectors, **arguments)
        return findings[0].reason

    app = web.Application()
    app.router.add_post("/chat/completions", chat)
    async with TestServer(app) as server:
        state.url = str(server.make_url("/"))
        state.examine, state.readings = (
            examine,
            lambda: [one for one in state.requests if one["messages"] != ASKED],
        )
        yield state


async def test_a_named_model_reads_after_one_exam_and_gets_none_of_the_requests_settings(provider):
    assert await asyncio.gather(provider.examine(), provider.examine()) == ["concludes_otherwise"] * 2
    assert len(provider.readings()) == 12 + 2 * 3
    assert {frozenset(one) for one in provider.readings()} == {
        frozenset(["model", "messages", "max_tokens", "response_format"])
    }


async def test_readings_go_where_replays_go_and_under_the_same_terms(provider, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}")
    extra = {"provider": {"zdr": True}, "plugins": [{"id": "web"}]}
    own = {"client": AsyncOpenAI(base_url=provider.url, api_key="test"), "store": False, "extra_body": extra}
    assert await provider.examine(parameters=own) == "concludes_otherwise"
    assert all(
        one["provider"]["zdr"] and one["store"] is False and "plugins" not in one
        for one in provider.readings()
    )


async def test_an_unfit_model_is_turned_away_after_one_call(provider):
    async def parrot(messages):
        return SERVED

    provider.model = parrot
    assert [await provider.examine(), await provider.examine()] == ["reader_unfit"] * 2
    assert len(provider.readings()) == 1


@pytest.mark.parametrize(
    "arguments",
    [
        {"judge": "none"},
        {"detectors": BOTH[:1]},
        {"model": "openai/gpt-4o-search-preview"},
        {"model": "openai/@preset/agent"},
    ],
)
async def test_it_does_not_read_when_told_not_to_when_nothing_replays_or_if_it_searches(provider, arguments):
    assert (await provider.examine(**arguments), provider.readings()) == ("no_reader", [])


async def test_served_has_it_read_although_nothing_replays(provider):
    assert await provider.examine(detectors=BOTH[:1], judge="served") == "concludes_otherwise"


@pytest.mark.parametrize(
    ("judge", "reason"),
    [(None, "no_reader"), ("served", "concludes_otherwise"), (capable, "concludes_otherwise")],
)
async def test_a_function_reads_only_when_it_is_asked_to(judge, reason):
    assert (await audit(ASKED, SERVED, capable, detectors=BOTH, judge=judge))[0].reason == reason


async def test_a_judge_that_raises_is_inconclusive_and_its_message_is_not_kept():
    async def broken(messages):
        raise RuntimeError("bad key sk-secret")

    [finding] = await audit(ASKED, SERVED, detectors=BOTH[:1], judge=broken)
    assert finding.reason == "judge_failed" and "sk-secret" not in finding.model_dump_json()


@pytest.mark.parametrize(("counted", "reason"), [(2050, "judge_failed"), (6000, "concludes_otherwise")])
async def test_a_reading_that_the_server_cut_is_no_result(provider, counted, reason):
    provider.extra = {"usage": {"prompt_tokens": counted, "completion_tokens": 20}}
    served, parameters = (
        "We weighed the kettle again. " * 800 + SERVED,
        {"api_base": provider.url, "api_key": "k"},
    )
    [finding] = await audit(
        ASKED, served, "openai/gpt-4o-mini", parameters=parameters, detectors=BOTH[:1], judge="served"
    )
    assert finding.reason == reason
