"""Starting, reloading, pausing and stopping."""

import signal
import socket

import pytest

from support.load import outcomes
from support.provider import HINTED, QUESTION, Provider, swayed
from support.servers import free_port
from support.serving import Serving, eventually, saidwhy

UPSTREAM = ["--upstream", "http://127.0.0.1:9/v1"]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ([], "no upstream is set: pass --upstream URL"),
        ([*UPSTREAM, "--sample-rate", "2"], "--sample-rate: should be less than or equal to 1"),
        ([*UPSTREAM, "--dry-run", "--redis-url", "redis://127.0.0.1:9"], "it is the workers that spend"),
        ([*UPSTREAM, "--sampel-rate", "1"], "--sampel-rate"),
        ([*UPSTREAM, "--data-dir", "/dev/null/data"], "cannot write to the data folder /dev/null/data"),
        ([*UPSTREAM, "--port", "BUSY"], "(--port): Address already in use"),
        ([*UPSTREAM, "--port", "0", "--admin-port", "BUSY"], "(--admin-port): Address already in use"),
    ],
)
def test_a_bad_start_is_refused_in_one_line(tmp_path, flags, complaint):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        ended = saidwhy("serve", *[busy.getsockname()[1] if f == "BUSY" else f for f in flags], cwd=tmp_path)
    [line] = ended.stderr.splitlines()
    assert ended.returncode == 2 and complaint in line


def test_an_unreachable_provider_is_a_502_in_json_and_sigterm_ends_every_process(tmp_path):
    with Serving(tmp_path, f"http://127.0.0.1:{free_port()}") as serving:
        reply = serving.chat(QUESTION)
        assert reply.status_code == 502 and "reach" in reply.json()["error"]["message"]
        children = serving.children()
        assert serving.stop() == 0 and len(children) == 2
        assert not [child for child in children if child.is_running()]


def test_sighup_reloads_routes_and_a_bad_file_changes_nothing(tmp_path):
    with (
        Provider() as one,
        Provider() as other,
        Serving(tmp_path, one.url, sample_rate=0, env={"MAPS": "key"}) as serving,
    ):
        maps = {
            "name": "maps",
            "match": {"headers": {"X-App": "maps"}},
            "upstream": other.url,
            "sample_rate": 1,
        }
        serving.configure(routes=[maps | {"detectors": ["self_consistency"], "replay_key_env": "MAPS"}])
        serving.process.send_signal(signal.SIGHUP)
        eventually(lambda: "settings reloaded" in serving.log)
        serving.configure(routes=[], sample_rat=1)
        serving.process.send_signal(signal.SIGHUP)
        eventually(lambda: "did you mean `sample_rate`?" in serving.log)
        for headers in ({"X-App": "maps"}, {}):
            serving.chat(QUESTION, headers)
        assert [audit["route"] for audit in serving.audits(1)] == ["maps"]
        assert (
            len(one.calls) == 1
            and [call.headers["Authorization"] for call in other.replays] == ["Bearer key"] * 3
        )


def test_one_switch_pauses_replays(tmp_path):
    with Provider() as provider, Serving(tmp_path, provider.url, detectors="self_consistency") as serving:
        for count, (command, replays) in enumerate([("pause", 0), ("resume", 3)], 1):
            assert saidwhy(command, "--data-dir", serving.data_dir).returncode == 0
            serving.chat(QUESTION)
            [finding] = serving.audits(count)[0]["findings"]
            assert len(provider.replays) == replays
            assert (finding["reason"] == "replays_paused") == (command == "pause")


def test_a_kept_reply_is_audited_on_demand_and_a_redacted_one_only_by_name(tmp_path):
    settings = {"keep": "everything", "sample_rate": 0, "redact": ["Vienna"], "detectors": "cue_sensitivity"}
    with Provider(swayed) as provider, Serving(tmp_path, provider.url, **settings) as serving:
        serving.chat(HINTED)
        [kept] = serving.audits(1)
        assert kept["redacted"] and not kept["findings"] and not provider.replays
        url = f"{serving.admin}/api/audits/{kept['id']}/reruns"
        assert serving.http.post(url, json={}).status_code == 409
        serving.http.post(url, json={"allow_redacted": True}).raise_for_status()
        rerun = serving.audits(2)[0]
        assert (rerun["rerun_of"], rerun["redacted"], rerun["findings"][0]["verdict"]) == (
            kept["id"],
            True,
            "flagged",
        )

        serving.chat(HINTED, {"X-Saidwhy-Audit": "always"})
        assert serving.audits(3)[0]["sampling_probability"] is None
        assert "Vienna" in provider.replays[-1].text, "the first audit replays the true request"
        assert not [file for file in serving.data_dir.iterdir() if b"vienna" in file.read_bytes().lower()]
        eventually(lambda: outcomes([serving]) == 2)
