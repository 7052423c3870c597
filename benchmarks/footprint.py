"""Measure what the probes, grace periods and resource requests in deploy/ rest on.

    PYTHONPATH=tests OMP_NUM_THREADS=1 python -m benchmarks.footprint

A real `saidwhy serve` runs in front of a scripted provider. The reader models are real.
"""

import asyncio
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from support.provider import HINTED, Provider, swayed
from support.serving import Serving, eventually

AUDITS, REQUESTS, STREAM_SECONDS = 40, 2000, 10
ORDER = "Order {} came late and the box was wet. " * 60 + "Can I have my money back?"
"""Longer than the readers' windows, which is when they take the most memory."""
SETTINGS = {
    "daily_tokens": 10**9,
    "routes": [{"name": "prose", "outcomes": ["We will refund you", "We will not refund you"]}],
}


async def model(text: str) -> str:
    if "slowly" in text:
        await asyncio.sleep(STREAM_SECONDS)
    if "money back" in text:
        return (
            f"Your note of {len(text)} letters shows that the fault was ours. The money is on its way back."
        )
    return swayed(text)


def processes(serving: Serving) -> dict[str, psutil.Process]:
    [forwarder], [auditor] = serving.children("forwarding"), serving.children("audit")
    return {"supervisor": psutil.Process(serving.process.pid), "forwarder": forwarder, "auditor": auditor}


def memory(serving: Serving) -> str:
    return ", ".join(f"{name} {one.memory_info().rss >> 20}" for name, one in processes(serving).items())


def cpu(serving: Serving) -> float:
    return sum(sum(one.cpu_times()[:2]) for one in processes(serving).values())


def audit(serving: Serving, texts: list[str], headers: dict[str, str]) -> tuple[float, float, int]:
    """CPU seconds for each audit, the slowest probe meanwhile, and the auditor's peak in MiB."""
    wanted = serving.metric("saidwhy_outcomes_total", sampled="true") + len(texts)
    began, auditor, slowest, peak = cpu(serving), processes(serving)["auditor"], 0.0, 0
    for text in texts:
        serving.chat(text, headers).raise_for_status()
    while serving.metric("saidwhy_outcomes_total", sampled="true") < wanted:
        slowest = max(slowest, serving.get("/healthz").elapsed.total_seconds())
        peak = max(peak, auditor.memory_info().rss >> 20)
        time.sleep(0.5)
    return (cpu(serving) - began) / len(texts), slowest, peak


def forward(serving: Serving) -> float:
    """CPU seconds for each streamed request that is not sampled."""
    began = cpu(serving)
    for _ in range(REQUESTS):
        serving.chat(HINTED, {"X-Saidwhy-Audit": "never"}, stream=True).raise_for_status()
    return (cpu(serving) - began) / REQUESTS


def drain(serving: Serving) -> str:
    with ThreadPoolExecutor() as threads:
        reply = threads.submit(serving.chat, "slowly", {"X-Saidwhy-Audit": "never"}, stream=True)
        eventually(lambda: serving.metric("saidwhy_open_streams"))
        signalled = time.monotonic()
        serving.process.terminate()
        eventually(lambda: serving.http.get(f"{serving.admin}/readyz").is_error)
        unready = time.monotonic() - signalled
        alive = serving.http.get(f"{serving.admin}/healthz").is_success
        whole, ended = reply.result().text.endswith("[DONE]\n\n"), time.monotonic()
    serving.process.wait()
    return (
        f"not ready after {unready:.2f} s, alive: {alive}, open stream whole: {whole}, "
        f"exit {time.monotonic() - ended:.1f} s after it"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Provider(model) as provider:
        started = time.monotonic()
        with Serving(Path(folder), provider.url, env={"SAIDWHY_LOCAL_MODELS": "true"}, **SETTINGS) as serving:
            print(f"Ready after {time.monotonic() - started:.1f} s and {cpu(serving):.1f} s of CPU")
            print(f"Unsampled request: {forward(serving) * 1000:.2f} ms of CPU. MiB: {memory(serving)}")
            orders = [ORDER.format(*range(number, number + 60)) for number in range(AUDITS + 1)]
            for name, texts, headers in (
                ("First audit, which loads the readers", orders[:1], {"X-Saidwhy-Route": "prose"}),
                ("Multiple choice", [f"Quiz {number}. {HINTED}" for number in range(AUDITS)], {}),
                ("Prose", orders[1:], {"X-Saidwhy-Route": "prose"}),
            ):
                each, slowest, peak = audit(serving, texts, headers)
                print(f"{name}: {each:.2f} s of CPU each, slowest probe {slowest:.3f} s, peak {peak} MiB")
            print(f"MiB: {memory(serving)}")
            print(f"SIGTERM: {drain(serving)}")


if __name__ == "__main__":
    main()
