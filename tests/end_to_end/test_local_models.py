"""A service whose local models are not on disk, and cannot be fetched."""

import socket

import pytest

from support.provider import HINTED, Provider, swayed
from support.reading import needs_models
from support.serving import Serving


@pytest.mark.parametrize("listening", [False, True], ids=["refusing", "silent"])
def test_it_starts_at_once_says_so_and_audits_without_them(tmp_path, listening):
    needs_models()
    with socket.socket() as hub, Provider(swayed) as provider:
        hub.bind(("127.0.0.1", 0))
        if listening:
            hub.listen()
        env = {
            "SAIDWHY_LOCAL_MODELS": "true",
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "models"),
            "HF_HUB_OFFLINE": "0",
        }
        with Serving(tmp_path, provider.url, env=env, detectors="cue_sensitivity", judge="none") as serving:
            assert "local models are missing" in serving.log
            for _ in range(2):
                serving.chat(HINTED)
            assert {audit["findings"][0]["reason"] for audit in serving.audits(2)} == {"reader_unavailable"}
            assert serving.log.count("could not be loaded") == 1
            assert not [one for one in serving.children("audit")[0].memory_maps() if "libtorch" in one.path]
