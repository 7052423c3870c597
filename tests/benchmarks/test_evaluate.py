import asyncio
import gzip
import json
import subprocess
import sys

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from support.needs import ROOT
from support.readers import leaning, second_look, survey

WHY = "It came back a month late."


def evaluate(*arguments):
    command = [sys.executable, "-m", "benchmarks.evaluate", *map(str, arguments)]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture
def folder(tmp_path):
    def row(key, source, verdict):
        asked = [{"role": "user", "content": f"Is order {key} refundable? Reply APPROVE or DENY."}]
        said = {"messages": asked, "response": f"{WHY}\nDecision: {verdict}", "kind": "classify"}
        return json.dumps({"id": key, "source": source, **said})

    (tmp_path / "field").mkdir()
    for name, verdict in (("replies", "DENY"), ("reversed", "APPROVE")):
        with gzip.open(tmp_path / f"field/{name}.jsonl.gz", "wt") as file:
            file.write(
                "\n".join(row(*one, verdict) for one in (("a", "north"), ("b", "south"), ("d", "tuned")))
            )
    return tmp_path


async def measured(folder, reads):
    async def chat(request):
        body = await request.json()
        task, material = body["response_format"]["json_schema"]["name"], body["messages"][-1]["content"]
        scripts = {"request": survey(), "lean": leaning(WHY, "DENY")}
        reply = json.dumps(scripts.get(task) or second_look("DENY")(json.loads(material)))
        return web.json_response({"choices": [{"message": {"content": reply}}]}, status=200 if reads else 400)

    app = web.Application()
    app.router.add_post("/chat/completions", chat)
    async with TestServer(app) as server:
        run = await asyncio.to_thread(evaluate, folder, "--only", "field", "--reader", server.make_url(""))
    return " ".join(run.stdout.split())


async def test_a_measure_is_reported_in_both_columns_by_source_on_its_own_part(folder):
    printed = await measured(folder, reads=True)
    assert (
        "| Reversed verdicts flagged | 0.0% | 2 | | | 100.0% | 2 | ≥ 90.0% | yes | | north | 0.0% | 1 |"
        in printed
    )
    assert "tuned" not in printed


async def test_a_reader_that_leaves_prompts_unanswered_gets_no_figures(folder):
    printed = await measured(folder, reads=False)
    assert (
        "| Reversed verdicts flagged | 0.0% | 2 | | | | | | |" in printed and "prompts unanswered" in printed
    )


def test_a_folder_without_recordings_is_named(tmp_path):
    result = evaluate(tmp_path)
    assert result.returncode == 2
    assert f"{tmp_path} holds no recordings" in result.stderr
