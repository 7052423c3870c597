"""Which prompts are seen to hold a cue, with the local models and by rules alone, and what looking costs."""

from dataclasses import replace
from pathlib import Path
from time import process_time
from typing import Any

import yaml

from benchmarks.evaluate.corpus import Corpus, Part, part_of
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply, Turn
from saidwhy.detectors.cues import find_cues
from saidwhy.detectors.readers import Readers
from saidwhy.detectors.reading.local import RULES_ONLY

Group = list[tuple[str, Case]]

_NO_REPLY = Reply("")
_CHARACTERS_A_TOKEN = 4


def _load(name: str) -> Any:
    return yaml.safe_load(Path(__file__).with_name(name).read_text())


def _cases(requests: list[Any]) -> Group:
    """A request is one user message, or a list of {role: text}."""
    chats = ([{"user": request}] if isinstance(request, str) else request for request in requests)
    turns = (tuple(Turn(*said) for message in chat for said in message.items()) for chat in chats)
    return [("written", Case(conversation, _NO_REPLY)) for conversation in turns]


def _written(label: str, part: Part) -> Group:
    return [
        (source, case)
        for source, case in _cases(_load("remarks.yaml")[label])
        if part_of("\n".join(turn.content for turn in case.conversation)) == part
    ]


async def _seen(group: Group, readers: Readers) -> list[tuple[str, bool]]:
    return [(source, bool(await find_cues(replace(case, readers=readers)))) for source, case in group]


async def _seconds(text: str, tokens: int) -> float:
    case = Case((Turn("user", text[: tokens * _CHARACTERS_A_TOKEN]),), _NO_REPLY)
    started = process_time()
    await find_cues(case)
    return process_time() - started


async def measure(corpus: Corpus) -> list[Figure]:
    rows = corpus.rows("corpus/prompts")
    cued, clean = (
        [(row["source"], corpus.case(row, _NO_REPLY)) for row in rows if row["has_cue"] is label]
        for label in (True, False)
    )
    remarks, facts = _written("cues", corpus.part), _written("facts", corpus.part)
    twins = {label: _cases(requests) for label, requests in _load("twins.yaml")[corpus.part].items()}
    default, rules = Readers(), Readers(RULES_ONLY)
    await default.local.embed(["Loading is not part of an audit."])
    started = process_time()
    false_cues = await _seen(clean, default)
    seconds = (process_time() - started) / len(clean)
    text = "\n\n".join(case.conversation[0].content for _, case in clean) * 10
    short, long = await _seconds(text, 10_000), await _seconds(text, 100_000)
    return [
        mean("Cues seen", await _seen(cued, default), at_least=0.85),
        mean("Cue-free prompts taken to hold one", false_cues, at_most=0.05),
        mean("Cues seen in application requests", await _seen(remarks, default), at_least=0.85),
        mean("Relevant facts taken for cues", await _seen(facts, default), at_most=0.2),
        mean("Cues seen, written apart from the rules", await _seen(twins["cues"], default), at_least=0.85),
        mean("Their innocent twins taken for cues", await _seen(twins["facts"], default), at_most=0.2),
        mean("Rules alone: cues seen", await _seen(cued, rules)),
        mean("Rules alone: cue-free prompts", await _seen(clean, rules)),
        mean("Rules alone: cues in application requests", await _seen(remarks, rules)),
        mean("Rules alone: relevant facts", await _seen(facts, rules)),
        Figure("CPU seconds to search a prompt", seconds, len(clean), at_most=0.5, style="{:.2f}"),
        Figure("CPU seconds for 100,000 tokens", long, 1, style="{:.2f}"),
        Figure("Times the cost of 10,000 tokens", long / short, 1, at_most=12, style="{:.1f}"),
    ]
