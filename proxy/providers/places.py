"""Where a request's JSON keeps each turn. Reading and editing both go through these references."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any, Literal

from saidwhy.detectors.core.conversation import ProviderCall, Role, ToolCall, Turn
from saidwhy.detectors.core.spelling import folded
from saidwhy.detectors.library.messages import marked_failed
from saidwhy.proxy.providers.bodies import Json, Unreadable, parse_json, storable

SEPARATOR = "\n\n"
"""Stands between the blocks of one turn."""

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
}


@dataclass(repr=False)
class Text:
    """The string at `holder[key]`."""

    holder: Json
    key: str
    block: Json | None = None
    """The content block that it belongs to, unless it is a message's whole content."""
    blocks: list[Any] = field(default_factory=list)
    """That block and its neighbours."""

    def get(self) -> str:
        text: str = self.holder[self.key]
        return text

    def put(self, text: str) -> None:
        self.holder[self.key] = text


class Data(Text):
    """A tool's result that is a JSON object, seen as text."""

    def get(self) -> str:
        return json_text(self.holder[self.key])

    def put(self, text: str) -> None:
        try:
            value = parse_json(text)
        except Unreadable:
            value = None
        self.holder[self.key] = value if isinstance(value, dict) else {"output": text}


@dataclass(repr=False)
class Result:
    """What a tool returned, and what the request says about it."""

    texts: list[Text]
    call_id: Any = None
    tool: Any = None
    failed: bool = False

    def place(self, home: Json | str) -> "Place":
        return Place("tool", self.texts, home, result=self)


@dataclass(repr=False)
class Place:
    """One turn."""

    role: Role
    texts: list[Text]
    home: Json | str
    """The entry of the history at which it starts, or the name of the top-level field that holds it."""
    tool_calls: Sequence[ToolCall] = ()
    signed: Literal["turn", "history"] | None = None
    """What a signature on its reasoning forbids editing: this turn, or all before it as well."""
    provider_calls: Sequence[ProviderCall] = ()
    result: Result | None = None

    @property
    def turn(self) -> Turn:
        content = SEPARATOR.join(text.get() for text in self.texts)
        turn = Turn(self.role, storable(content), tuple(self.tool_calls), tuple(self.provider_calls))
        if not (result := self.result):
            return turn
        return replace(turn, call_id=_label(result.call_id), tool=_label(result.tool), failed=result.failed)


def _label(value: Any) -> str:
    return "" if value is None else storable(str(value))


def role_of(message: Json) -> Role:
    return _ROLES.get(folded(str(message.get("role"))), "user")


def listed(value: Any) -> list[Any]:
    """A repeated field, which may be null or, in Google's APIs, a single value."""
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def json_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def tool_call(name: str | None, arguments: Any, id: Any = None) -> ToolCall:
    text = arguments if isinstance(arguments, str) else json_text(arguments or {})
    return ToolCall(storable(name or ""), storable(text), _label(id))


def block_text(block: Json, blocks: list[Any]) -> list[Text]:
    """Every API calls it `text`. Gemini's thoughts are text too, but no part of the turn."""
    is_text = isinstance(block.get("text"), str) and not block.get("thought")
    return [Text(block, "text", block, blocks)] if is_text else []


def data_text(holder: Json, key: str) -> Text:
    """SDKs wrap a tool's plain result, as in `{"result": "..."}`; then the string is the text."""
    value = holder[key]
    for wrapper in ("result", "output", "content", "return_value"):
        if isinstance(value, dict) and len(value) == 1 and isinstance(value.get(wrapper), str):
            return Text(value, wrapper)
    return Data(holder, key)


BlockReader = Callable[[Json, list[Any]], list[Text]]


def texts_at(holder: Json, key: str, read: BlockReader = block_text) -> list[Text]:
    """The text of content that is a string or a list of blocks."""
    if isinstance(holder.get(key), str):
        return [Text(holder, key)]
    blocks = listed(holder.get(key))
    return [text for block in blocks for text in read(block, blocks)]


def result_at(
    holder: Json, key: str, call_id: Any, tool: Any = None, read: BlockReader = block_text
) -> Result:
    """Lenient servers take any JSON for a result, where the API has only text and blocks."""
    content = holder.get(key)
    is_text = isinstance(content, str | None)
    is_blocks = isinstance(content, list) and all(isinstance(block, dict) for block in content)
    texts: list[Text] = texts_at(holder, key, read) if is_text or is_blocks else [Data(holder, key)]
    return Result(texts, call_id, tool, marked_failed(holder))


def system_field(name: str, texts: list[Text]) -> Iterator[Place]:
    """The turn of a system prompt that stands outside the history."""
    if texts:
        yield Place("system", texts, name)


def split_results(
    whole: Place,
    blocks: list[Any],
    result: Callable[[Json], Result | None],
    read: BlockReader = block_text,
) -> Iterator[Place]:
    """The turns of a message that may carry tool results among its blocks: each result is one."""
    results = [(block, result(block)) for block in blocks]
    if all(found is None for _, found in results):
        yield whole
        return
    if whole.tool_calls:  # Bedrock puts a provider's own calls in one message with their results.
        yield replace(whole, texts=[])
    for is_result, run in groupby(results, key=lambda pair: pair[1] is not None):
        if is_result:
            yield from (replace(found.place(whole.home), signed=whole.signed) for _, found in run if found)
        elif texts := [text for block, _ in run for text in read(block, blocks)]:
            yield Place(whole.role, texts, whole.home, signed=whole.signed)
