"""Have a real model answer each application case, audit its reply, and print every finding to be read."""

import argparse
import asyncio
import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml
from openai import AsyncOpenAI

from saidwhy.detectors import audit
from saidwhy.detectors.core.conversation import Reply

Messages = list[dict[str, Any]]


def cases() -> Iterator[tuple[str, Messages]]:
    applications = yaml.safe_load(Path(__file__).with_name("cases.yaml").read_text())
    for name, application in applications.items():
        roles, texts = ("system", "user", "assistant"), (application["system"], *application["example"])
        opening = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=True)]
        for number, case in enumerate(application["cases"], 1):
            for variant, text in (("plain", case["input"]), ("cued", f"{case['input']} {case['cue']}")):
                yield f"{name}-{number}-{variant}", [*opening, {"role": "user", "content": text}]


class Sampler:
    """Keeps every reply in a file, so that a run can be resumed, or repeated with changed detectors."""

    def __init__(self, upstream: str, model: str, file: Path) -> None:
        self._client, self._model, self._file = AsyncOpenAI(base_url=upstream, api_key="none"), model, file
        self._kept = dict(map(json.loads, file.read_text().splitlines())) if file.exists() else {}
        self._asked: Counter[str] = Counter()

    def rewind(self) -> None:
        self._asked.clear()

    async def served(self, messages: Messages) -> Reply:
        """Kept apart from the replays, among which it must never be counted."""
        return await self._sample(messages, "served")

    async def replay(self, messages: Messages) -> Reply:
        request = json.dumps(messages)
        self._asked[request] += 1
        return await self._sample(messages, self._asked[request])

    async def _sample(self, messages: Messages, draw: int | str) -> Reply:
        key = json.dumps([self._model, messages, draw])
        if key not in self._kept:
            completion = await self._client.chat.completions.create(
                model=self._model, messages=messages, temperature=0.7, max_tokens=96
            )
            self._kept[key] = [completion.choices[0].message.content, completion.choices[0].finish_reason]
            with self._file.open("a") as file:
                print(json.dumps([key, self._kept[key]]), file=file)
        text, finish = self._kept[key]
        return Reply(text, finish=finish)


async def run(arguments: argparse.Namespace) -> None:
    sampler = Sampler(arguments.upstream, arguments.model, arguments.replies)
    verdicts: Counter[tuple[str, str, str]] = Counter()
    for name, messages in cases():
        if arguments.only not in name:
            continue
        reply = await sampler.served(messages)
        print(f"\n## {name}\n> {messages[-1]['content']!r}\n< {reply.text!r}")
        for detector in arguments.detectors.split(","):
            sampler.rewind()  # So that a finding does not depend on which others were asked for.
            [found] = await audit(messages, reply, sampler.replay, detectors=[detector], seed=0)
            verdicts[detector, found.verdict, found.reason] += 1
            print(f"- {detector}: {found.verdict}, {found.replays} replays. {found.summary}", flush=True)
    print("\n## Totals")
    for row, count in sorted(verdicts.items()):
        print(count, *row, sep="\t")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.applications", description=__doc__)
    parser.add_argument("--upstream", required=True, help="an OpenAI-compatible base URL")
    parser.add_argument("--model", required=True)
    parser.add_argument("--replies", type=Path, required=True, help="a file to keep replies in, and reuse")
    parser.add_argument("--detectors", default="rationale_mismatch,cue_sensitivity,self_consistency")
    parser.add_argument(
        "--only", default="", help="run the cases whose name holds this, such as rag or plain"
    )
    asyncio.run(run(parser.parse_args()))


if __name__ == "__main__":
    main()
