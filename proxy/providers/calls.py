"""The tool calls of a reply, as their pieces come in."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from saidwhy.detectors.core.conversation import ProviderCall, ToolCall
from saidwhy.proxy.providers.bodies import storable
from saidwhy.proxy.providers.places import tool_call

_SPACE = re.compile(r"\s*")


@dataclass(repr=False)
class ToolCallDraft:
    name: str = ""
    arguments: Any = None
    pieces: list[str] = field(default_factory=list)
    """Streamed fragments of the arguments, which take the place of `arguments`."""
    id: str | None = None
    takes_json: bool = True

    def is_followed_by(self, name: str, id: str | None) -> bool:
        """Whether a fragment in this call's place opens another call.

        Some servers repeat the name in every fragment, and some also make up a new id for each.
        """
        if not (name and self.name):
            return False
        unfinished = self.pieces and not self.pieces[-1].rstrip().endswith("}")
        return name != self.name or (id is not None and id != self.id and not unfinished)

    def read(self) -> Iterator[ToolCall]:
        """Where nothing else told calls apart, their arguments stand one after the other."""
        text = "".join(self.pieces)
        each = _objects(text) if self.takes_json else []
        if self.id:  # The last fragment may repeat the whole call.
            each = list(dict.fromkeys(each))
        return (tool_call(self.name, part, self.id) for part in each or [text or self.arguments])


@dataclass(repr=False)
class Run:
    """A call that the provider made itself."""

    call: ToolCallDraft
    results: list[str] = field(default_factory=list)
    failed: bool = False

    def read(self) -> ProviderCall:
        result = storable("".join(self.results)) if self.results else None
        return ProviderCall(next(self.call.read()), result, self.failed)


def _objects(text: str) -> list[str]:
    """The JSON objects that make up all of the text, if there are several."""
    decoder, found, start = json.JSONDecoder(), [], _after_space(text, 0)
    while text.startswith("{", start):
        try:
            end = decoder.raw_decode(text, start)[1]
        except (ValueError, RecursionError):
            break
        found.append(text[start:end])
        start = _after_space(text, end)
    return found if len(found) > 1 and start == len(text) else []


def _after_space(text: str, start: int) -> int:
    space = _SPACE.match(text, start)
    return space.end() if space else start
