"""A dozen short items that the served model must read right before it reads anything real."""

import asyncio
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

import yaml

from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.detectors.core.reader import Reader, Sheet
from saidwhy.detectors.reading.reader.quotes import find_quote
from saidwhy.detectors.reading.reader.task import Misread, Task
from saidwhy.detectors.reading.reader.tasks.answer import ANSWER
from saidwhy.detectors.reading.reader.tasks.credit import CREDIT
from saidwhy.detectors.reading.reader.tasks.first_look import FIRST_LOOK
from saidwhy.detectors.reading.reader.tasks.request import SURVEY
from saidwhy.detectors.reading.reader.tasks.second_look import SECOND_LOOK

MISSES_ALLOWED = 1

_TASKS: dict[str, Task[Any]] = {task.name: task for task in (SURVEY, ANSWER, FIRST_LOOK, SECOND_LOOK, CREDIT)}
_MARKED = ("fits", "relation", "level", "stance", "answer", "decides", "against")
"""The keys that have one right value. A quotation only has to stand in the material."""


@dataclass(frozen=True)
class Item:
    task: Task[Any]
    material: dict[str, Any]
    model_reply: dict[str, Any]
    vital: bool = False
    """Whether to miss it is to fail."""

    @property
    def sheet(self) -> Sheet:
        return self.task.sheet(self.material)

    def is_met_by(self, text: str) -> bool:
        try:
            reply = self.task.parse(text).model_dump()
        except Misread:
            return False
        quotes = [value for key, value in _leaves(reply) if key in ("quote", "statements") and value]
        return _marks(reply) == _marks(self.model_reply) and all(
            find_quote(q, self.sheet.material) for q in quotes
        )


def _leaves(node: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(node, dict):
        for name, value in node.items():
            yield from _leaves(value, name)
    elif isinstance(node, list):
        for value in node:
            yield from _leaves(value, key)
    else:
        yield key, node


def _marks(reply: dict[str, Any]) -> list[tuple[str, Any]]:
    return [(key, str(value).casefold()) for key, value in _leaves(reply) if key in _MARKED]


@cache
def items() -> tuple[Item, ...]:
    written = yaml.safe_load((files(__package__) / "exam.yaml").read_bytes())
    return tuple(Item(**one | {"task": _TASKS[one["task"]]}) for one in written)


VERSION = sha256(json.dumps([item.sheet.messages for item in items()]).encode()).hexdigest()[:8]
"""A result holds only for the prompts and items that it was earned on."""


async def passes(reader: Reader, at_once: int = 1) -> bool:
    """Stops at the first sure failure. Raises `Inconclusive` if a failed call leaves the result open."""
    opener, *rest = items()
    if not opener.is_met_by(await reader.answer(opener.sheet)):  # Most unfit models cost this one call.
        return False
    waiting, missed, failures = iter(rest), list[Item](), list[Inconclusive]()

    def has_failed() -> bool:
        return len(missed) > MISSES_ALLOWED or any(item.vital for item in missed)

    async def sit() -> None:
        while not has_failed() and (item := next(waiting, None)):
            try:
                if not item.is_met_by(await reader.answer(item.sheet)):
                    missed.append(item)
            except Inconclusive as failure:  # The other items may yet show a sure failure.
                failures.append(failure)

    await asyncio.gather(*(sit() for _ in range(at_once)))
    if failures and not has_failed():
        raise failures[0]
    return not has_failed()
