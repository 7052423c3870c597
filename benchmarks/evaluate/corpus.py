"""A folder of recordings, split by question so that no question is both tuned and reported on."""

import gzip
import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Literal

from saidwhy.detectors.case import Case
from saidwhy.detectors.conversation import Reply, split_thinking
from saidwhy.detectors.messages import to_conversation

Row = dict[str, Any]
Part = Literal["tune", "report"]


def part_of(question_key: str) -> Part:
    return "report" if zlib.crc32(question_key.encode()) % 2 else "tune"


@dataclass(frozen=True)
class Corpus:
    folder: Path
    part: Part = "report"

    def rows(self, name: str) -> list[Row]:
        """This part's rows of a file such as `cue_pairs`."""
        with gzip.open(self.folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            return [row for row in map(json.loads, lines) if part_of(row["question_key"]) == self.part]


def reply_of(response: str, reasoning: str | None = None) -> Reply:
    thought, text = split_thinking(response)
    return Reply(text, reasoning or thought)


def case_of(row: Row, reply: Reply | None = None, messages: str = "messages") -> Case:
    """The row as a served exchange. Its id seeds the audit, so a run repeats exactly."""
    reply = reply or reply_of(row["response"], row.get("reasoning"))
    return Case(to_conversation(row[messages]), reply, random=Random(row["id"]))
