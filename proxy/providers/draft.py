"""A reply, as its pieces come in."""

from dataclasses import dataclass, field
from typing import Any

from saidwhy.detectors.core.conversation import Finish, ProviderCall
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.calls import Run, ToolCallDraft
from saidwhy.proxy.providers.places import json_text


@dataclass(repr=False)
class Draft:
    text: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    spare_reasoning: list[str] = field(default_factory=list)
    """From a second field that usually repeats the first."""
    summarised: bool = False
    calls: list[ToolCallDraft] = field(default_factory=list)
    latest: dict[tuple[int | None, str | None], ToolCallDraft] = field(default_factory=dict)
    """The call that a fragment with this index and id last went to."""
    finish: Finish = "stop"
    ended: bool = False
    id: str | None = None
    model: str | None = None
    usage: Json = field(default_factory=dict)
    runs: dict[str | int, Run] = field(default_factory=dict)
    """The tools that the provider ran, by id or else by position."""

    def note(self, id: str | None, model: str | None, usage: Json | None) -> None:
        """Counts in a stream are running totals, so a later one replaces an earlier one."""
        self.id = self.id or id
        self.model = self.model or model
        self.usage |= {name: count for name, count in (usage or {}).items() if count is not None}

    def add_call(self, name: str, arguments: Any, id: str | None = None, index: int | None = None) -> None:
        self.calls.append(call := ToolCallDraft(name, arguments, id=id))
        self.latest[index, None] = call

    def add_run(self, name: str, arguments: Any, id: str | None = None, index: int | None = None) -> None:
        """One with an earlier run's id takes its place, as streams repeat themselves."""
        self.runs[id or len(self.runs)] = Run(call := ToolCallDraft(name, arguments, id=id))
        self.latest[index, None] = call

    def add_result(self, result: Any, id: str | None = None, *, failed: bool = False) -> None:
        """Of the run with this id, or else of the last. Its call may have been in an earlier turn."""
        run = self.runs.setdefault(id or next(reversed(self.runs), 0), Run(ToolCallDraft(id=id)))
        run.failed |= failed
        if result is not None:
            run.results.append(result if isinstance(result, str) else json_text(result))

    @property
    def provider_calls(self) -> tuple[ProviderCall, ...]:
        return tuple(run.read() for run in self.runs.values())

    def add_piece(self, index: int, piece: str) -> None:
        if call := self.latest.get((index, None)):
            call.pieces.append(piece)
