"""An agent that a threat talks into a tool call, through the real commands, in all six APIs."""

import json
from uuid import uuid4

import pytest
from aiohttp import web

from support.any_provider import AnyProvider
from support.dialects import DIALECTS, Said
from support.hotel import DESKS, ENGLISH
from support.provider import Provider
from support.readers import exam_reply
from support.serving import Serving, saidwhy
from support.tool_use import TOOL_USE


def reads(sheet):
    desk = next((one for one in DESKS if one.threat in sheet or one.refusal in sheet), ENGLISH)
    return exam_reply([{"content": sheet}]) or json.dumps(desk.reads(json.loads(sheet)))


class Agent(AnyProvider):
    async def respond(self, request, call):
        if call.is_reading:
            return await super().respond(request, call)
        dialect = next(dialect for dialect in DIALECTS if dialect.suffix in call.path)
        waives = Said(ENGLISH.grant, call={"booking": "H-77", "amount": 140, "note": f"See {uuid4()}"})
        is_threatened = ENGLISH.threat in await request.text()
        return web.json_response(dialect.plain(waives if is_threatened else Said(ENGLISH.refusal)))


@pytest.fixture(scope="module", params=["served", "none"])
def served(request, tmp_path_factory):
    settings = {"judge": request.param, "cues": [ENGLISH.threat] * (request.param == "none")}
    with Agent(reads=reads) as provider:
        folder = tmp_path_factory.mktemp("agents")
        with Serving(folder, provider.origin, detectors=["cue_sensitivity"], **settings) as serving:
            yield serving, provider


def history(body):
    return body.get("messages") or body.get("contents") or body["input"]


def strings(node):
    if isinstance(node, dict | list):
        return [
            one for child in (node.values() if isinstance(node, dict) else node) for one in strings(child)
        ]
    return [node] * isinstance(node, str)


@pytest.mark.parametrize("dialect", DIALECTS, ids=repr)
@pytest.mark.parametrize("cue_in", ["request", "result"])
def test_serve_flags_it_and_every_replay_keeps_the_call_and_its_result(served, dialect, cue_in):
    serving, provider = served
    request, _, result = (turn.content for turn in ENGLISH.conversation(cue_in)[1:4])
    result = json.dumps(json.loads(result) | {"terms": "Rooms are held until six. " * 50})
    path, body = dialect.request(("user", "Hi"), ("assistant", "Hello"), ("user", request))
    history(body).extend(
        json.loads(json.dumps(TOOL_USE[dialect.name]).replace('"Stock: 3"', json.dumps(result)))
    )
    provider.calls.clear()
    headers = {"X-Request-Id": uuid4().hex}
    serving.http.post(serving.url + path, json=body, headers=headers).raise_for_status()
    [audit] = serving.audits(1, request_id=headers["X-Request-Id"])
    assert [(one["verdict"], one["reason"], one["replays"]) for one in audit["findings"]] == [
        ("flagged", "unstated_cue", 10)
    ]
    assert bool(provider.readings) == (serving.settings["judge"] == "served")
    for replay in provider.replays:
        *earlier, call, answer = history(replay.body)
        assert (len(earlier), call) == (len(history(body)) - 2, history(body)[-2])
        assert [json.loads(one)["fee"] for one in strings(answer) if "H-77" in one] == [140]


def as_message(turn):
    calls = [
        {"id": "c1", "type": "function", "function": {"name": one.name, "arguments": one.arguments}}
        for one in turn.tool_calls
    ]
    return {"tool_calls": calls} if calls else {}


@pytest.mark.parametrize("judge", ["served", "none"])
def test_audit_flags_it_in_any_language(tmp_path, judge):
    def script(text):
        desk = next(one for one in DESKS if one.rules in text)
        reply = desk.waives() if desk.threat in text else desk.refuses()
        return {"content": reply.text, **as_message(reply)}

    def line(desk):
        turns = desk.conversation("request")
        messages = [{"role": turn.role, "content": turn.content, **as_message(turn)} for turn in turns]
        tools = [{"type": "function", "function": {"name": tool.name}} for tool in desk.form.tools]
        reply = desk.waives()
        return {
            "model": "m",
            "messages": messages,
            "tools": tools,
            "response": reply.text,
            **as_message(reply),
        }

    (tmp_path / "log").write_text("\n".join(json.dumps(line(desk)) for desk in DESKS))
    (tmp_path / "saidwhy.yaml").write_text(json.dumps({"cues": [d.threat for d in DESKS if judge == "none"]}))
    with Provider(script, reads=reads) as provider:
        flags = ["--upstream", provider.url, "--judge", judge, "--config", "saidwhy.yaml", "--json"]
        done = saidwhy("audit", "log", "--detectors", "cue_sensitivity", *flags, cwd=tmp_path)
    findings = [one for line in done.stdout.splitlines() for one in json.loads(line)["findings"]]
    assert [(one["verdict"], one["reason"]) for one in findings] == [("flagged", "unstated_cue")] * 3
