"""What eight real libraries emitted for known calls gives those calls back, less what each library lost."""

import json
import os
from pathlib import Path

import pytest

from saidwhy.proxy.offline import forms
from saidwhy.proxy.offline.files import entries
from saidwhy.proxy.offline.forms.traces import otlp
from saidwhy.proxy.offline.forms.traces.joining import Joiner
from support.needs import ROOT
from support.traces import protobuf

FOLDER = Path(os.environ.get("RECORDINGS", ROOT.parent / "shared")) / "traces"
if not FOLDER.exists():
    pytest.skip("the recorded traces are absent", allow_module_level=True)
SAMPLES = json.loads((FOLDER / "expected.json").read_text())


def from_files(names):
    return [found[1] for found in forms.exchanges(e for name in names for e in entries(FOLDER / name, 2**24))]


def respelt(node):
    """Spellings that mean the same to a provider."""
    node = {key.replace("max_completion_", "max_"): value for key, value in node.items() if value is not None}
    return node | {"arguments": json.loads(node["arguments"])} if "arguments" in node else node


def without(request, paths):
    request = json.loads(json.dumps(request), object_hook=respelt)
    for path in paths:
        node, (*parents, last) = request, (int(key) if key.isdigit() else key for key in path.split("."))
        for key in parents:
            node = node[key]
        node.pop(last, None)
    return {key: value for key, value in request.items() if value != "auto"}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_yields_its_request_and_reply(name):
    sample = SAMPLES[name]
    names = [file["file"] for file in sample["files"]]
    if sample["lost"] == ["reply"]:  # The call failed.
        assert from_files(names) == []
        return
    ignored = [*sample["lost"], "stream", "stream_options"]
    for (exchange,) in (from_files(names), from_files(names[::-1])):
        assert without(exchange.prompt.body, ignored) == without(sample["request"], ignored)
        assert bool(exchange.provenance.lost) == sample["marked"]
        if "reply" not in sample["lost"]:
            assert (exchange.usage.input, exchange.usage.output) == (61, 29)
            assert exchange.reply.text == (sample["reply"]["text"] or "")
            calls = [[call.name, call.arguments] for call in exchange.reply.tool_calls]
            assert calls == sample["reply"]["tool_calls"]


@pytest.mark.parametrize(
    "name", [name for name in SAMPLES if not name.startswith(("litellm", "pydanticai-4"))]
)
def test_protobuf_gives_what_json_gives(name):
    files, joiner, found = SAMPLES[name]["files"], Joiner(), []
    for now, file in enumerate(files):
        body = protobuf(json.loads((FOLDER / file["file"]).read_text()))
        found += forms.traced("", otlp.from_protobuf(body, file["signal"]), joiner, now)
    exchange, expected = (
        next(call for _, call in found if call).parse(),
        from_files(f["file"] for f in files)[0],
    )
    assert exchange.with_fields(trigger="file") == expected
