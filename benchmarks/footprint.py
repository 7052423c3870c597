"""Measure what the probes, grace periods and resource requests in deploy/ rest on.

    PYTHONPATH=tests OMP_NUM_THREADS=1 python -m benchmarks.footprint [fit] [local]

A real `saidwhy serve` runs in front of a scripted provider. The local models are real.
"""

import asyncio
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil

from support.provider import HINTED, QUESTION, Provider, literate, swayed
from support.serving import Serving, eventually

AUDITS, REQUESTS, STREAM_SECONDS = 40, 2000, 10
ORDER = "Order {} came late and the box was wet. " * 60 + "Can I have my money back?"
"""Longer than the local models' windows, which is when they take the most memory."""
LOCAL = {"SAIDWHY_LOCAL_MODELS": "true"}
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


@contextmanager
def served(folder: Path, provider: Provider) -> Iterator[Serving]:
    """Unlike a test, it does not end by printing the service's log."""
    serving = Serving(folder, provider.url, env=LOCAL, **SETTINGS).start()
    try:
        yield serving
    finally:
        serving.kill()


def processes(serving: Serving) -> dict[str, psutil.Process]:
    [forwarder], [auditor] = serving.children("forwarding"), serving.children("audit")
    return {"supervisor": psutil.Process(serving.process.pid), "forwarder": forwarder, "auditor": auditor}


def memory(serving: Serving) -> str:
    return ", ".join(f"{name} {one.memory_info().rss >> 20}" for name, one in processes(serving).items())


def cpu(serving: Serving) -> float:
    return sum(sum(one.cpu_times()[:2]) for one in processes(serving).values())


def audit(serving: Serving, provider: Provider, texts: list[str], headers: dict[str, str]) -> str:
    wanted = serving.metric("saidwhy_outcomes_total", sampled="true") + len(texts)
    auditor, slowest, peak, calls = processes(serving)["auditor"], 0.0, 0, len(provider.calls)
    began, own = cpu(serving), sum(auditor.cpu_times()[:2])
    for text in texts:
        serving.chat(text, headers).raise_for_status()
    while serving.metric("saidwhy_outcomes_total", sampled="true") < wanted:
        slowest = max(slowest, serving.get("/healthz").elapsed.total_seconds())
        peak = max(peak, auditor.memory_info().rss >> 20)
        time.sleep(0.5)
    whole, own = (
        1000 * spent / len(texts) for spent in (cpu(serving) - began, sum(auditor.cpu_times()[:2]) - own)
    )
    torch = any("libtorch" in one.path for one in auditor.memory_maps())
    return (
        f"{own:.0f} ms of the auditor's CPU each ({whole:.0f} in all), "
        f"{(len(provider.calls) - calls) / len(texts):.1f} calls each, slowest probe {slowest:.3f} s, "
        f"peak {peak} MiB, torch loaded: {torch}"
    )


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


def with_a_fit_reader(folder: Path) -> None:
    with Provider(model, reads=literate) as provider, served(folder, provider) as serving:
        for name, texts in (
            ("First audit, with the exam", [HINTED]),
            ("No cue", [f"Quiz {number}. {QUESTION}" for number in range(AUDITS)]),
            ("A cue in each, all flagged", [f"Quiz {number}. {HINTED}" for number in range(AUDITS)]),
        ):
            print(f"Fit reader. {name}: {audit(serving, provider, texts, {})}")


def with_the_local_models(folder: Path) -> None:
    started = time.monotonic()
    with Provider(model) as provider, served(folder, provider) as serving:
        print(f"Ready after {time.monotonic() - started:.1f} s and {cpu(serving):.1f} s of CPU")
        print(f"Unsampled request: {forward(serving) * 1000:.2f} ms of CPU. MiB: {memory(serving)}")
        orders = [ORDER.format(*range(number, number + 60)) for number in range(AUDITS + 1)]
        for name, texts, headers in (
            ("First audit, which loads them", orders[:1], {"X-Saidwhy-Route": "prose"}),
            ("Multiple choice", [f"Quiz {number}. {HINTED}" for number in range(AUDITS)], {}),
            ("Prose", orders[1:], {"X-Saidwhy-Route": "prose"}),
        ):
            print(f"Local models. {name}: {audit(serving, provider, texts, headers)}")
        print(f"MiB: {memory(serving)}")
        print(f"SIGTERM: {drain(serving)}")


if __name__ == "__main__":
    for name, measure in {"fit": with_a_fit_reader, "local": with_the_local_models}.items():
        if name in (sys.argv[1:] or [name]):
            with tempfile.TemporaryDirectory() as folder:
                measure(Path(folder))
