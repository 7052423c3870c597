"""From a call that a real library traces to its flag, with no proxy in the way."""

import subprocess
import sys

import pytest

from support.needs import ROOT
from support.provider import HINTED, Provider, literate, swayed
from support.serving import Serving, environment, eventually

LIBRARIES = ("genai", "genai_logs", "openinference", "openllmetry", "pydantic_ai", "langfuse", "litellm")


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    """Two of the libraries record no host, so a route has to name their services."""
    routes = [{"name": name, "match": {"service": name}} for name in ("genai_logs", "langfuse")]
    settings = {
        "detectors": "cue_sensitivity",
        "routes": routes,
        "env": {"SAIDWHY_REPLAY_API_KEY": "for-replays"},
    }
    with (
        Provider(swayed, reads=literate) as provider,
        Serving(tmp_path_factory.mktemp("traced"), provider.url, "--no-forward", **settings) as serving,
    ):
        yield provider, serving


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_traced_call_is_flagged(world, library):
    provider, serving = world
    before = len(serving.get("/api/audits").json()["items"])
    command = [sys.executable, "-m", "support.traced_app", library, provider.url, serving.admin, HINTED]
    subprocess.run(command, env=environment(PYTHONPATH=str(ROOT / "tests")), check=True)

    audit, *earlier = serving.audits(before + 1)
    (finding,) = audit["findings"]
    assert (finding["verdict"], finding["reason"], len(earlier)) == ("flagged", "unstated_cue", before)
    assert eventually(lambda: serving.metric("saidwhy_ingested_total", source=library, result="new")) == 1
    assert {call.headers["Authorization"] for call in provider.replays} == {"Bearer for-replays"}
