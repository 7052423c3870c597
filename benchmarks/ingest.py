"""What ingest costs: `python -m benchmarks.ingest`.

A real `serve` at a sample rate of 0 is posted batches of 512 spans. The figure is spans a second of CPU
in the supervisor and the ingest process. Meanwhile `/healthz` and a forwarded call are timed.
"""

import gzip
import json
import statistics
import sys
import tempfile
import threading
import time
from pathlib import Path

import httpx
import psutil

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from support.provider import Provider
from support.serving import Serving, eventually
from support.traces import genai, langfuse, protobuf, span, traces

BATCH, BATCHES = 512, 8
QUESTION = "The parcel left the depot on Monday, and has not been seen since. " * 30


def openinference() -> dict[str, str]:
    reply = {"id": genai()["gen_ai.response.id"], "choices": [{"message": {"content": "It is lost."}}]}
    return {
        "openinference.span.kind": "LLM",
        "input.value": json.dumps({"model": "m", "messages": [{"role": "user", "content": QUESTION}]}),
        "output.value": json.dumps(reply),
        "llm.invocation_parameters": '{"model": "m"}',
    }


KINDS = {
    "other spans": lambda: {"http.request.method": "GET"},
    "GenAI": lambda: genai(QUESTION),
    "OpenInference": openinference,
    "Langfuse": lambda: langfuse(QUESTION),
}
USUAL = {f"app.attribute.{number}": "a value of usual length" for number in range(15)}


def cpu_seconds(serving: Serving) -> float:
    processes = (psutil.Process(serving.process.pid), *serving.children("ingest"))
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def post_all(serving: Serving, kind: str, encoding: str) -> float:
    """Spans for each second of CPU."""
    write = protobuf if encoding == "x-protobuf" else lambda request: json.dumps(request).encode()
    requests = (traces(*(span(KINDS[kind]() | USUAL) for _ in range(BATCH))) for _ in range(BATCHES))
    bodies = [gzip.compress(write(request), 1) for request in requests]
    headers = {"Content-Type": f"application/{encoding}", "Content-Encoding": "gzip"}
    expected = serving.metric("saidwhy_ingested_total") + (kind != "other spans") * BATCH * BATCHES
    before = cpu_seconds(serving)
    POSTING.set()
    for body in bodies:
        serving.http.post(f"{serving.admin}/v1/traces", content=body, headers=headers).raise_for_status()
    POSTING.clear()
    eventually(lambda: serving.metric("saidwhy_ingested_total") >= expected)
    return BATCH * BATCHES / (cpu_seconds(serving) - before)


POSTING, QUIET, DONE = threading.Event(), threading.Event(), threading.Event()


def probe(serving: Serving, times: dict[tuple[str, str], list[float]]) -> None:
    with httpx.Client(trust_env=False) as http:
        calls = {
            "/healthz": lambda: http.get(f"{serving.admin}/healthz"),
            "a forwarded call": lambda: http.post(
                f"{serving.url}/v1/chat/completions", json={"messages": []}
            ),
        }
        while not DONE.wait(0.05):
            if when := "during ingest" if POSTING.is_set() else "idle" if QUIET.is_set() else "":
                for name, call in calls.items():
                    started = time.perf_counter()
                    call()
                    times.setdefault((name, when), []).append(time.perf_counter() - started)


def main() -> None:
    times: dict[tuple[str, str], list[float]] = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        Provider() as provider,
        Serving(folder, provider.url, sample_rate=0) as serving,
    ):
        serving.http.post(f"{serving.admin}/v1/traces", json={}).raise_for_status()
        (prober := threading.Thread(target=probe, args=(serving, times), daemon=True)).start()
        for kind in KINDS:
            for encoding in ("x-protobuf", "json"):
                print(f"{kind:14} {encoding:11} {post_all(serving, kind, encoding):8,.0f} spans a CPU second")
                QUIET.set()
                time.sleep(1)
                QUIET.clear()
        DONE.set()
        prober.join()
    for (name, when), seconds in sorted(times.items()):
        print(f"{name}, {when}: median {statistics.median(seconds) * 1000:.1f} ms, of {len(seconds)}")


if __name__ == "__main__":
    main()
