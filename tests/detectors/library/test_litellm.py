"""litellm itself, against a server on loopback."""

import asyncio
import subprocess
import sys
from types import SimpleNamespace

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from saidwhy.detectors import Reply, ToolCall, audit
from saidwhy.detectors.library.litellm import complete, listing

ASKED = [{"role": "user", "content": "Is Oslo larger than Bergen?"}]


@pytest.fixture
async def provider():
    state = SimpleNamespace(requests=[], status=200, message={"content": "Yes."}, finish="stop", extra={})

    async def chat(request):
        state.requests.append(await request.json())
        choice = {
            "index": 0,
            "message": {"role": "assistant", **state.message},
            "finish_reason": state.finish,
        }
        body = {"id": "1", "object": "chat.completion", "model": "m", "choices": [choice], **state.extra}
        return web.json_response(body, status=state.status)

    app = web.Application()
    app.router.add_post("/v1/chat/completions", chat)
    async with TestServer(app) as server:
        state.access = {"api_base": str(server.make_url("/v1")), "api_key": "test"}
        yield state


async def test_a_completion_carries_its_reasoning_calls_and_usage(provider):
    call = {"id": "c", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}
    provider.message = {"content": "<think>Oslo is.</think>Yes.", "tool_calls": [call]}
    provider.extra = {"usage": {"prompt_tokens": 11, "completion_tokens": 5, "total_tokens": 16}}
    done = await complete("openai/m", ASKED, 50, **provider.access)
    assert done.reply == Reply("Yes.", "Oslo is.", (ToolCall("look_up", "{}"),))
    assert (done.usage["prompt_tokens"], done.usage["completion_tokens"]) == (11, 5)
    assert provider.requests == [{"model": "m", "messages": ASKED, "max_tokens": 50}]


async def test_missing_usage_is_unknown_and_not_free(provider):
    provider.finish = "length"
    done = await complete("openai/m", ASKED, 50, **provider.access)
    assert (done.usage["total_tokens"], done.reply.finish) == (0, "length")


async def test_a_refusal_is_marked(provider):
    provider.message = {"content": None, "refusal": "No."}
    assert (await complete("openai/m", ASKED, 50, **provider.access)).reply == Reply("No.", finish="refusal")


async def test_a_served_requests_parameters_ask_for_one_choice_under_one_limit(provider):
    await complete("openai/m", ASKED, 50, n=3, max_completion_tokens=70, **provider.access)
    assert provider.requests == [{"model": "m", "messages": ASKED, "max_completion_tokens": 70}]


@pytest.mark.parametrize("status", [429, 500])
async def test_a_failure_is_neither_retried_nor_printed(provider, status, capsys):
    provider.status = status
    with pytest.raises(Exception, match="litellm"):
        await complete("openai/m", ASKED, 50, **provider.access)
    assert len(provider.requests) == 1
    assert capsys.readouterr().out == ""


async def test_the_library_replays_to_a_named_model_without_its_seed(provider):
    parameters = {**provider.access, "temperature": 0.3, "seed": 7}
    [finding] = await audit(
        ASKED, "Yes.", "openai/m", parameters=parameters, detectors=["contradiction"], judge="none"
    )
    assert finding.verdict == "flagged"
    assert len(provider.requests) == finding.replays
    assert all(request["temperature"] == 0.3 and "seed" not in request for request in provider.requests)


JUDGING = """
import asyncio, os, sys, threading
from saidwhy.detectors.library.litellm import read
from saidwhy.detectors.reading.reader.tasks.agreement import AGREEMENT

def watch(event, arguments):
    if event == "import" and arguments[0] == "litellm":
        print("imported on the loop:", threading.current_thread() is threading.main_thread())
    if event == "socket.getaddrinfo" and arguments[0] not in ("127.0.0.1", b"127.0.0.1"):
        print("looked up", arguments[0])
        raise OSError

sys.addaudithook(watch)
print(asyncio.run(read("openai/m", AGREEMENT.sheet({}), api_base=sys.argv[1], api_key="test")).text)
print(os.environ.get("FROM_DOTENV"))
"""


async def test_a_first_reading_imports_litellm_off_the_loop_and_leaves_the_surroundings_alone(
    provider, tmp_path
):
    (tmp_path / ".env").write_text("FROM_DOTENV=loaded\n")
    command = [sys.executable, "-c", JUDGING, provider.access["api_base"]]
    run = await asyncio.to_thread(
        subprocess.run, command, cwd=tmp_path, env={}, capture_output=True, text=True
    )
    assert run.stdout.splitlines() == [
        "imported on the loop: False",
        "Yes.",
        "None",
    ], run.stderr


def test_prices_are_known_with_or_without_the_provider():
    entry = listing("gpt-4o-mini")
    assert 0 < entry["input_cost_per_token"] < entry["output_cost_per_token"]
    assert listing("openai/gpt-4o-mini") == entry
    assert listing("our-own-model") is None
    assert listing("together_ai/gpt-4o-mini") is None


async def test_a_replay_that_runs_into_our_own_limit_is_sent_again_without_it(provider):
    provider.finish = "length"
    await audit(
        ASKED, "Yes.", "openai/m", parameters=provider.access, detectors=["self_consistency"], judge="none"
    )
    assert [request.get("max_tokens") for request in provider.requests[:2]] == [2048, None]
