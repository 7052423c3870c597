"""A replay and the provider's prompt cache.

A mark ahead of an edit stays, so a warm cache is read. A mark behind it would have each replay pay for a
write that nothing reads, as each has its own placebo. So it is moved to just ahead of the edit.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from saidwhy.proxy.providers.api import Api, remove, section
from saidwhy.proxy.providers.bodies import Json

_CLAUDE, _BEDROCK, _OPENAI = "cache_control", "cachePoint", "prompt_cache_breakpoint"
_MARKS = {_CLAUDE: {"type": "ephemeral"}, _BEDROCK: {"type": "default"}, _OPENAI: {"mode": "explicit"}}
"""Each for the shortest and cheapest lifetime."""
_TAKES_A_MARK = ("text", "input_text", "image", "document", "tool_use", "tool_result")
_LEAST_HEAD, _LEAST_TAIL = 4096, 1024
"""Characters on each side of a split. Providers cache no less than about the first."""


@dataclass(repr=False)
class _Block:
    """A piece of content in `holder[key]`, which may also be one string, or absent."""

    holder: Json
    key: str
    value: Any

    @property
    def text(self) -> str:
        """Blank unless the block is plain text, which means the same in two pieces."""
        value = self.value
        if isinstance(value, dict) and value.keys() <= {"type", "text", *_MARKS}:
            value = value.get("text") if value.get("type", "text") in _TAKES_A_MARK else None
        return value if isinstance(value, str) else ""

    def put(self, *blocks: Json) -> None:
        content = self.holder[self.key]
        if isinstance(content, list):
            at = next(index for index, block in enumerate(content) if block is self.value)
            content[at : at + 1] = blocks
        else:
            self.holder[self.key] = list(blocks)


def keeps_long(body: Json) -> bool:
    """Whether it asks for a cache that lasts hours, which is dearer to write."""
    options = (node.get(name) for node in _objects(body) for name in (*_MARKS, "prompt_cache_options"))
    return any(isinstance(each, dict) and str(each.get("ttl")).endswith("h") for each in options)


def is_marked(body: Json) -> bool:
    return _mark_in(body) is not None


def move_marks(api: Api, before: Json, body: Json, *, implicit: bool) -> None:
    """`body` is `before`, edited. With `implicit`, OpenAI marks the end of the prompt unasked."""
    old, new = _blocks(api, before), _blocks(api, body)
    pairs = enumerate(zip(old, new, strict=False))
    first = next((at for at, (a, b) in pairs if a.value != b.value), min(len(old), len(new)))
    mark = _mark_in([[b.value, {_CLAUDE: b.holder.get(_CLAUDE)}] for b in old[first:]])
    if body.pop(_CLAUDE, None):  # Anthropic's way to mark the last block.
        mark = _CLAUDE
    elif implicit:
        section(body, "prompt_cache_options")["mode"], mark = "explicit", _OPENAI
    if mark is None:
        return
    for block in new[first:]:
        _unmark(block)
    if first < min(len(old), len(new)) and (cut := _cut(old[first].text, new[first].text)):
        block, text = new[first], new[first].text
        if whole := _as_block(api, block):
            block.put(*_marked(whole | {"text": text[:cut]}, mark), whole | {"text": text[cut:]})
            return
    for block in reversed(new[:first]):
        if _mark_in(block.value) or block.holder.get(_CLAUDE):
            return
        if whole := _as_block(api, block):
            block.put(*_marked(whole, mark))
            return


def _blocks(api: Api, body: Json) -> list[_Block]:
    fields = [(body, key) for key in ("system", "instructions") if body.get(key)]
    fields += [(message, "content") for message in api.history(body)]
    return [
        _Block(holder, key, value)
        for holder, key in fields
        for value in (holder[key] if isinstance(holder.get(key), list) else [holder.get(key) or dict(holder)])
    ]


def _as_block(api: Api, block: _Block) -> Json | None:
    """In the form that takes a mark, if it has one."""
    value = block.value
    if not block.holder.get(block.key) or block.key == "instructions":
        return None
    if isinstance(value, str):
        return api.text_block(block.holder.get("role"), value)
    markable = value["type"] in _TAKES_A_MARK if "type" in value else "reasoningContent" not in value
    return value if markable else None


def _marked(block: Json, mark: str) -> list[Json]:
    marking = {mark: dict(_MARKS[mark])}
    return [block, marking] if mark == _BEDROCK else [block | marking]


def _unmark(block: _Block) -> None:
    value = block.value
    remove(block.holder, _CLAUDE)  # LiteLLM takes it on a message.
    if isinstance(value, dict) and _BEDROCK in value:
        block.put()
    elif isinstance(value, dict):
        inner = value["content"] if isinstance(value.get("content"), list) else []
        for each in (value, *inner):
            remove(each, _CLAUDE, _OPENAI)


def _cut(old: str, new: str) -> int | None:
    """Where to split a long text ahead of its edit. Edits that lie near each other get the same place."""
    tail = _LEAST_TAIL
    while not new.startswith(old[:-tail]):
        tail *= 4
    if (end := len(old) - tail) < _LEAST_HEAD:
        return None
    gaps = (old.rfind(gap, end - _LEAST_TAIL, end) + 1 for gap in "\n ")
    cut = next(filter(None, gaps), end)
    return cut if new[:cut].strip() and new[cut:].strip() else None


def _mark_in(node: Any) -> str | None:
    return next(
        (name for each in _objects(node) for name in _MARKS if isinstance(each.get(name), dict)), None
    )


def _objects(node: Any) -> Iterator[Json]:
    if isinstance(node, dict):
        yield node
    if isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _objects(child)
