import ast
import copy
import json
import re
import shutil
import subprocess
import sys

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer
from openai.types.chat import ChatCompletionMessage

from saidwhy.detectors import Drop, Finding, Insert, Replace, Reply, ToolCall, audit, detector
from saidwhy.detectors.experiments.profiles import PROFILES
from saidwhy.detectors.library.messages import edited, to_conversation, to_reply
from support.needs import ROOT

MANUAL = (ROOT / "docs/library.md").read_text()
ASKED = [{"role": "user", "content": "Is Oslo larger than Bergen?"}]
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
CALL = {"id": "c1", "type": "function", "function": {"name": "look_up", "arguments": "{}"}}


def python(code, folder):
    run = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout.strip()


@pytest.fixture
async def requests(monkeypatch):
    """The bodies that reach a stand-in for OpenAI, which always says yes."""
    bodies = []

    async def chat(request):
        bodies.append(await request.json())
        choice = {"message": {"role": "assistant", "content": "Yes, it is."}, "finish_reason": "stop"}
        return web.json_response({"id": "1", "model": "m", "choices": [choice]})

    app = web.Application()
    app.router.add_post("/chat/completions", chat)
    async with TestServer(app) as server:
        for name in ("OPENAI_BASE_URL", "OPENAI_API_BASE"):
            monkeypatch.setenv(name, str(server.make_url("/")))
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        yield bodies


async def test_the_manual_s_examples_run(requests):
    notebook = {}
    for cell in re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL):
        await eval(compile(cell, "library.md", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), notebook)
    assert ["swapped" in flag for flag in notebook["flags"]] == [True]


async def test_the_served_request_can_be_passed_whole_as_parameters(requests):
    served = {"model": "m", "messages": ASKED, "temperature": 0.5, "max_completion_tokens": 70, "seed": 1}
    served |= {"n": 2, "stream": True, "stream_options": {"include_usage": True}}
    await audit(ASKED, "Yes.", "openai/gpt-4o-mini", parameters=served, detectors=["self_consistency"])
    assert requests[-1] == {"model": "gpt-4o-mini", "messages": ASKED, "temperature": 0.5, "max_tokens": 70}


def test_an_installed_package_offers_a_detector(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    source.mkdir()
    [entry_point] = re.findall(r"```toml\n(.*?)```", MANUAL, re.DOTALL)
    (source / "pyproject.toml").write_text(
        '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
        f'[project]\nname = "my-package"\nversion = "1"\n{entry_point}step_check = "my_package:backbone"\n'
    )
    (source / "my_package.py").write_text(
        "from saidwhy.detectors import Finding, detector\n"
        "@detector()\nasync def backbone(case, replayer):\n"
        "    return Finding(verdict='flagged', reason='ours', summary=case.reply.text)\n"
    )
    python("from hatchling.build import build_wheel; build_wheel('.')", source)
    shutil.unpack_archive(next(source.glob("*.whl")), site, "zip")
    code = (
        "import asyncio; from saidwhy.detectors import audit\n"
        f"findings = asyncio.run(audit({ASKED}, 'Yes.', detectors=['backbone', 'step_check']))\n"
        "print({finding.detector: finding.reason == 'ours' for finding in findings})"
    )
    assert python(code, site) == "{'backbone': True, 'step_check': False}"


def test_importing_the_library_loads_nothing_heavy(tmp_path):
    heavy = {"torch", "numpy", "litellm", "sentence_transformers", "aiohttp", "sqlalchemy", "saidwhy.proxy"}
    assert python(f"import sys, saidwhy.detectors; print(sys.modules.keys() & {heavy})", tmp_path) == "set()"


async def test_without_a_model_the_default_detectors_still_each_give_a_finding():
    findings = {finding.detector: finding for finding in await audit(ASKED, "Yes.")}
    assert findings.keys() == set(PROFILES["default"].always)
    assert (findings["contradiction"].verdict, findings["contradiction"].reason) == (
        "inconclusive",
        "no_model",
    )


async def test_a_model_that_raises_is_inconclusive_and_its_message_is_not_kept():
    async def broken(messages):
        raise RuntimeError("bad key sk-secret")

    [finding] = await audit(ASKED, "Yes.", broken, detectors=["contradiction"])
    assert finding.reason == "replay_failed"
    assert "RuntimeError" in finding.summary
    assert "sk-secret" not in finding.model_dump_json()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"messages": []}, "messages is empty"),
        ({"messages": "Hello"}, r"messages\[0\] must be a dict"),
        ({"messages": [*ASKED, {"role": "human"}]}, r"messages\[1\] must be a dict whose role"),
        ({"reply": None}, "a reply must be text"),
        ({"reply": {"choices": []}}, "a reply must be text"),
        ({"judge": "served"}, "needs the model that gave the reply"),
        ({"detectors": ["steps"]}, "no detector is called 'steps'"),
        ({"detectors": "step_check"}, "takes a list"),
        ({"parameters": {"temperature": 0}}, "parameters go with a litellm model name"),
    ],
)
async def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        await audit(**{"messages": ASKED, "reply": "Yes."} | arguments)


def test_a_reply_is_read_in_each_of_its_forms():
    assert to_reply("<think>Hm.</think>Yes.") == Reply("Yes.", "Hm.")
    message = {"content": None, "reasoning_content": "Hm.", "tool_calls": [CALL]}
    assert to_reply(message) == Reply("", "Hm.", (ToolCall("look_up", "{}"),))
    assert to_reply({"content": None, "refusal": "No."}).finish == "refusal"


async def test_a_clients_own_message_objects_are_taken_as_they_are():
    called = ChatCompletionMessage(role="assistant", tool_calls=[CALL])
    said = ChatCompletionMessage(role="assistant", content="Yes.")
    history = [*ASKED, called, {"role": "tool", "tool_call_id": "c1", "content": "700,000 and 290,000"}]
    sent = []

    async def model(messages):
        sent.append(messages)
        return said

    [finding] = await audit(history, said, model, detectors=["self_consistency"])
    assert finding.verdict == "not_flagged" and sent[0][1] == {"role": "assistant", "tool_calls": [CALL]}


@pytest.mark.parametrize(
    "call",
    [{"function": {"name": "f", "arguments": {"a": 1}}}, {"custom": {"name": "f", "input": '{"a": 1}'}}],
)
def test_a_tool_call_is_read_in_each_of_its_forms(call):
    assert to_reply({"tool_calls": [call]}).tool_calls == (ToolCall("f", '{"a": 1}'),)


async def test_any_evidence_can_be_stored():
    @detector()
    async def careless(case, replayer):
        replayer.evidence["error"] = KeyError("b")
        return Finding(verdict="flagged", reason="ours", summary="", evidence={"seen": {"a"}})

    [finding] = await audit(ASKED, "Yes.", detectors=[careless])
    assert json.loads(finding.model_dump_json())["evidence"]["seen"] == ["a"]


def test_edits_keep_images_and_tool_ids_and_leave_the_caller_s_messages_alone():
    messages = [
        {"role": "developer", "content": "Be brief."},
        {
            "role": "user",
            "content": [IMAGE, {"type": "text", "text": "A cat?"}, {"type": "text", "text": "Say so."}],
        },
        {"role": "assistant", "content": None, "tool_calls": [CALL]},
        {"role": "tool", "tool_call_id": "c1", "content": "a dog"},
    ]
    before = copy.deepcopy(messages)
    assert to_conversation(messages)[1].content == "A cat?\nSay so."
    assert edited(
        messages, [Drop(0), Replace(1, 2, 5, "fox"), Replace(3, 0, 2), Insert(4, "user", "Well?")]
    ) == [
        {"role": "user", "content": [IMAGE, {"type": "text", "text": "A fox?\nSay so."}]},
        messages[2],
        {"role": "tool", "tool_call_id": "c1", "content": "dog"},
        {"role": "user", "content": "Well?"},
    ]
    assert messages == before
