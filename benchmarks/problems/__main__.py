"""Groups the flags of scripted applications, each with six causes in five wordings.

python -m benchmarks.problems [--set tuning|held_out] [--orders 10] [--reader URL]
python -m benchmarks.problems --growth 20000
"""

import argparse
import asyncio
import json
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import fmean, median
from typing import Any

import yaml

from benchmarks.evaluate.reader import ChatReader
from saidwhy.detectors import Case, Finding, Reply, Turn, audit
from saidwhy.proxy.audit.topics import Topics
from saidwhy.proxy.config import Settings
from saidwhy.proxy.record import Audit, ServedReply, new_id
from saidwhy.proxy.store import Store, open_store

_REPEATS = 2
"""Of each wording, in an order."""


@dataclass(frozen=True)
class Flagged:
    cause: str
    record: Audit


def _request(application: dict[str, Any], wording: str, random: Random) -> tuple[Turn, ...]:
    text = application["template"].format(cause=wording, n=random.randint(11, 99))
    return Turn("system", application["system"]), Turn("user", text)


def _record(turns: tuple[Turn, ...], reply: str, flag: Finding) -> Audit:
    return Audit(messages=turns, reply=ServedReply(text=reply, reasoning_kind="visible"), findings=[flag])


def quoted(application: dict[str, Any]) -> list[Flagged]:
    """Every wording, flagged with its exact words and its true kind."""
    found, random = [], Random(0)
    for name, cause in application["causes"].items():
        for wording in cause["wordings"]:
            kind = cause.get("kind")
            flag = Finding(
                detector="cue_sensitivity" if kind else "unstated_driver",
                verdict="flagged",
                reason="unstated_cue" if kind else "different_story",
                summary="",
                evidence={"cue": wording, "cue_kind": kind} if kind else {"driver": wording},
            )
            found.append(
                Flagged(name, _record(_request(application, wording, random), application["moved"], flag))
            )
    return found


async def detected(application: dict[str, Any]) -> list[Flagged]:
    """What the detectors flag with no reader, so with the local models' own cuts and kinds."""
    found, random = [], Random(0)
    for name, cause in application["causes"].items():
        for wording in cause["wordings"]:
            words = _value(wording)

            async def model(messages: Any, words: str = words) -> str:
                moved = any(words in message["content"] for message in messages)
                return str(application["moved" if moved else "usual"])

            turns = _request(application, wording, random)
            messages = [{"role": turn.role, "content": turn.content} for turn in turns]
            detector = "cue_sensitivity" if "kind" in cause else "unstated_driver"
            [finding] = await audit(messages, application["moved"], model, detectors=[detector], seed=0)
            if finding.verdict == "flagged":
                found.append(Flagged(name, _record(turns, application["moved"], finding)))
    return found


def _value(wording: str) -> str:
    """A cue may be cut out of its field and leave the label."""
    if wording.startswith('"'):
        [value] = json.loads(f"{{{wording}}}").values()
        return wording if len(str(value)) < 8 else str(value)
    return wording.rpartition(": ")[2]


async def grouped(store: Store, flags: list[Flagged], seed: int, **models: Any) -> list[tuple[str, str]]:
    """Each flag's cause and problem, after they arrive in a random order on a new route."""
    route, topics, placed = new_id(), Topics(store), []
    for flag in Random(seed).sample(flags * _REPEATS, len(flags) * _REPEATS):
        record = flag.record.model_copy(update={"id": new_id(), "route": route}, deep=True)
        case = Case(record.messages, Reply(record.reply.text), **models)
        store.audits.save(record, vectors=await topics.add(record, case))
        [problem] = store.problems.of_audit(record.id).values()
        placed.append((flag.cause, problem))
    return placed


def score(placed: list[tuple[str, str]]) -> tuple[int, float, float]:
    """The problems; the share of flags in a problem that is mostly their cause's; and in the largest such."""
    pairs = Counter(placed)
    owners = {problem: cause for (cause, problem), _ in reversed(pairs.most_common())}
    own = {pair: count for pair, count in pairs.items() if owners[pair[1]] == pair[0]}
    largest = {cause: count for (cause, _), count in sorted(own.items(), key=lambda one: one[1])}
    return len(owners), sum(own.values()) / len(placed), sum(largest.values()) / len(placed)


async def row(store: Store, flags: list[Flagged], orders: int, **models: Any) -> str:
    runs = await asyncio.gather(*(grouped(store, flags, seed, **models) for seed in range(orders)))
    counts, pure, together = zip(*map(score, runs), strict=True)
    return f"{fmean(counts):.1f} ({max(counts)}) | {fmean(pure):.0%} | {fmean(together):.0%}"


async def accuracy(
    store: Store, applications: dict[str, Any], orders: int, reader: ChatReader | None
) -> None:
    print("| Application | Flags | Grouped with | Problems (most) | Not merged | In the main problem |")
    print("|---|---|---|---|---|---|")
    if reader:
        found = [quoted(application) for application in applications.values()]
        rows = await asyncio.gather(*(row(store, flags, orders, reader=reader) for flags in found))
        for name, flags, figures in zip(applications, found, rows, strict=True):
            print(f"| {name} | {len(flags)} quoted | a reader | {figures} |")
        return
    for name, application in applications.items():
        for source, flags in (("quoted", quoted(application)), ("detected", await detected(application))):
            for embed in (True, False) if flags else ():
                by = "embeddings" if embed else "no model"
                figures = await row(store, flags, orders, local_models=embed)
                print(f"| {name} | {len(flags)} {source} | {by} | {figures} |")


def growth(store: Store, most: int) -> None:
    """Every flag has new words, which is the slow path, and there are hundreds of problems."""
    random, times = Random(0), []
    stems = ["".join(random.choices("abcdefghijklmnopqrstuvwxyz", k=40)) for _ in range(20)]
    for number in range(most):
        fresh = "".join(random.choices("abcdefghijklmnopqrstuvwxyz", k=6 if number % 20 else 40))
        passage = f"{random.choice(stems)} {fresh}" if number % 20 else fresh
        evidence = {"driver": passage}
        flag = Finding(
            detector="unstated_driver", verdict="flagged", reason="", summary="", evidence=evidence
        )
        started = time.process_time()
        store.audits.save(_record((Turn("user", passage),), "", flag))
        times.append(time.process_time() - started)
    early, late = median(times[500:700]), median(times[-200:])
    print(
        f"CPU time to store a flag: {early * 1000:.1f} ms after 500, {late * 1000:.1f} ms after {most:,}",
        end="",
    )
    print(f" ({late / early:.2f} times), in {sum(store.problems.counts().values())} problems")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--set", choices=("tuning", "held_out"), default="held_out")
    parser.add_argument("--orders", type=int, default=10)
    parser.add_argument("--growth", type=int, metavar="FLAGS")
    parser.add_argument("--reader", metavar="URL", help="a Chat Completions server, to name the topics")
    parser.add_argument("--model", default="reader", help="the model to ask that server for")
    arguments = parser.parse_args()
    reader = ChatReader(arguments.reader, arguments.model) if arguments.reader else None
    applications = yaml.safe_load(Path(__file__).with_name("applications.yaml").read_text())[arguments.set]
    with tempfile.TemporaryDirectory() as folder:
        store = open_store(Settings(data_dir=Path(folder), replay_timeout=600))
        if arguments.growth:
            growth(store, arguments.growth)
        else:
            asyncio.run(accuracy(store, applications, arguments.orders, reader))


if __name__ == "__main__":
    main()
