"""Folders of recordings, split so that no question is both tuned and reported on."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from random import Random
from typing import Any, Literal

from saidwhy.detectors.core.case import Case
from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.core.reader import Reader
from saidwhy.detectors.library.messages import to_conversation, to_form, to_reply

Row = dict[str, Any]
Part = Literal["tune", "report"]


def part_of(question_key: str) -> Part:
    return "report" if zlib.crc32(question_key.encode()) % 2 else "tune"


@dataclass(frozen=True)
class Corpus:
    folder: Path
    """Holds `corpus/`, of benchmark questions, and `field/`, of applications' traffic."""
    part: Part = "report"
    reader: Reader | None = None
    scale: float = 1.0
    """Multiplies the size of each sample."""

    def rows(self, name: str) -> list[Row]:
        """This part's rows of a file such as `corpus/cue_pairs` or `field/replies`."""
        with gzip.open(self.folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            return [row for row in map(json.loads, lines) if part_of(_question(row)) == self.part]

    def sample(self, rows: Iterable[Row], size: int) -> list[Row]:
        """All of them without a reader. With one, about `size`, drawn from each source in turn."""
        if not self.reader:
            return list(rows)
        sources = defaultdict(list)
        for row in sorted(rows, key=lambda row: zlib.crc32(row["id"].encode()[::-1])):
            sources[row["source"], row.get("kind")].append(row)
        drawn = filter(None, chain.from_iterable(zip_longest(*sources.values())))
        return list(drawn)[: round(size * self.scale)]

    def target(self, alone: float | None, with_reader: float | None) -> float | None:
        return with_reader if self.reader else alone

    def case(self, row: Row, reply: Reply | None = None) -> Case:
        """The row as a served exchange. Its id seeds the audit, so a run repeats exactly."""
        reply = reply or reply_of(row["response"], row.get("reasoning"), row.get("tool_calls"))
        conversation = to_conversation(row["messages"])
        return Case(conversation, reply, form=to_form(row), reader=self.reader, random=Random(row["id"]))


def _question(row: Row) -> str:
    """A constructed row goes with its original."""
    return row.get("question_key") or row.get("base") or row.get("group") or row["id"]


def reply_of(response: str | None, reasoning: str | None = None, calls: list[Row] | None = None) -> Reply:
    return to_reply({"content": response, "reasoning": reasoning, "tool_calls": calls})
