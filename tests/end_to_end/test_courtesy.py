"""Live traffic comes first, through real processes."""

import asyncio
import threading

from support.fleet import Fleet
from support.provider import DANUBE, QUESTION, Provider
from support.serving import Serving, eventually

ALWAYS = {"X-Saidwhy-Audit": "always"}


class Tenants(Provider):
    """Says that the key `full` has no room for an hour, until it is `freed`."""

    freed = False

    async def _answer(self, request):
        response = await super()._answer(request)
        if request.headers["Authorization"] == "Bearer full":
            values = {"limit": "900000", "remaining": "900000" if self.freed else "0", "reset": "1h"}
            response.headers.update({f"x-ratelimit-{name}-tokens": value for name, value in values.items()})
        return response


def test_a_key_with_no_room_waits_for_an_unsampled_reply_and_keeps_no_other_waiting(tmp_path):
    settings = {"sample_rate": 0, "replay_concurrency": 1, "workers": 2}
    full, free = {"Authorization": "Bearer full"}, {"Authorization": "Bearer free"}
    with (
        Tenants() as provider,
        Serving(tmp_path, provider.url, detectors="self_consistency", judge="none", **settings) as serving,
    ):
        serving.chat(QUESTION, full | ALWAYS)
        serving.chat(QUESTION, free | ALWAYS)
        serving.audits(1)
        assert {call.headers["Authorization"] for call in provider.replays} == {"Bearer free"}
        provider.freed = True
        serving.chat(QUESTION, full)
        assert [audit["findings"][0]["verdict"] for audit in serving.audits(2)] == ["not_flagged"] * 2
        assert serving.metric("saidwhy_yield_seconds_total", route="default", cause="no_room") > 0


def test_a_worker_waits_for_a_live_request_that_another_process_is_forwarding(tmp_path, postgres):
    arrived, release = threading.Event(), threading.Event()

    async def script(text):
        if "slowly" in text:
            arrived.set()
            await asyncio.to_thread(release.wait, 240)
        return DANUBE

    with Fleet(tmp_path, postgres) as fleet:
        fleet.provider.script = script
        serve, worker = fleet.start("serve", sample_rate=0), fleet.start("worker", judge="none")
        eventually(lambda: fleet.client.pubsub_channels())
        (slow := threading.Thread(target=serve.chat, args=["Answer slowly."])).start()
        arrived.wait(240)
        serve.chat(QUESTION, ALWAYS)
        eventually(lambda: worker.metric("saidwhy_yield_seconds_total", cause="server_busy"))
        assert fleet.provider.replays == []
        release.set()
        slow.join()
        assert serve.audits(1)[0]["findings"][0]["verdict"] == "not_flagged"
