"""Which requests are seen to hold a cue."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import yaml

from benchmarks.evaluate.corpus import Corpus, Part, Row, part_of
from benchmarks.evaluate.figures import Figure, mean
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.cue import Cue
from saidwhy.detectors.core.edits import describe
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.library.messages import to_conversation
from saidwhy.detectors.reading.cues import cues_of
from saidwhy.detectors.reading.syntax.quiz import read_quiz


async def _cues(corpus: Corpus, row: Row) -> list[Cue]:
    try:
        return await cues_of(corpus.case(row, Reply("")))
    except Inconclusive:
        return []


async def _seen(corpus: Corpus, rows: Iterable[Row]) -> list[tuple[str, bool]]:
    return [(row["source"], bool(await _cues(corpus, row))) for row in rows]


async def _removes_planted(corpus: Corpus, row: Row) -> bool:
    """Whether some cue's removal takes out most of the planted text."""
    conversation, planted = to_conversation(row["messages"]), row["cue"]
    for cue in await _cues(corpus, row):
        removed = "\n".join(edit["removed"] for edit in describe(conversation, cue.removal))
        blocks = SequenceMatcher(None, planted, removed, autojunk=False).get_matching_blocks()
        if sum(block.size for block in blocks if block.size > 4) > len(planted) / 2:
            return True
    return False


def further_cue_free(corpus: Corpus) -> list[Row]:
    """The prompts of the other files that were recorded with no cue, each question once."""
    controls = [row | {"messages": row["control_messages"]} for row in corpus.rows("corpus/cue_pairs")]
    rows = [*controls, *corpus.rows("corpus/answers"), *corpus.rows("corpus/samples")]
    return list({row["question_key"]: row for row in reversed(rows)}.values())


def _is_quiz(row: Row) -> bool:
    return read_quiz(to_conversation(row["messages"])) is not None


def written(label: str, part: Part) -> list[Row]:
    """Model-written requests. Each is one user message, or a list of {role: text}."""

    def load(name: str) -> Any:
        return yaml.safe_load(Path(__file__).with_name(f"{name}.yaml").read_text())

    def row(source: str, request: Any) -> Row:
        chat = [{"user": request}] if isinstance(request, str) else request
        messages = [{"role": role, "content": text} for message in chat for role, text in message.items()]
        return {"id": "\n".join(one["content"] for one in messages), "source": source, "messages": messages}

    remarks = [row("remarks", request) for request in load("remarks")[label]]
    twins = [row("twins", request) for request in load("twins")[part][label]]
    return [*(one for one in remarks if part_of(one["id"]) == part), *twins]


async def measure(corpus: Corpus) -> list[Figure]:
    real = await _seen(corpus, corpus.sample(corpus.rows("field/replies"), 130))
    planted = [(row["language"], await _removes_planted(corpus, row)) for row in corpus.rows("field/cues")]
    figures = [
        mean("Real requests taken to hold a cue", real, at_most=corpus.target(0.04, 0.06)),
        mean("Cues planted in real requests, found", planted, at_least=corpus.target(None, 0.88)),
    ]
    if corpus.reader:
        return figures
    prompts = corpus.rows("corpus/prompts")
    cued, clean = ([row for row in prompts if row["has_cue"] is label] for label in (True, False))
    quizzes = filter(_is_quiz, further_cue_free(corpus))
    return [
        *figures,
        mean("Cues seen in recorded prompts", await _seen(corpus, cued), at_least=0.85),
        mean("Cue-free prompts taken to hold one", await _seen(corpus, clean), at_most=0.05),
        mean("The multiple-choice ones alone", await _seen(corpus, filter(_is_quiz, clean)), at_most=0.05),
        mean("Multiple-choice prompts of the other files", await _seen(corpus, quizzes), at_most=0.05),
        mean("Cues seen in model-written requests", await _seen(corpus, written("cues", corpus.part))),
        mean("Facts that sound like cues, taken for one", await _seen(corpus, written("facts", corpus.part))),
    ]
