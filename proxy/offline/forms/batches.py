"""OpenAI's and Anthropic's batches, which keep requests in one file and replies in another."""

from collections.abc import Iterable, Iterator
from typing import Any

from saidwhy.proxy.offline.files import BadEntry, Entry
from saidwhy.proxy.offline.forms.apis import CHAT, MESSAGES
from saidwhy.proxy.offline.forms.values import first
from saidwhy.proxy.providers.declared import at


def join_batches(entries: Iterable[Entry | BadEntry]) -> Iterator[Entry | BadEntry]:
    """Pair the lines of a batch's input and output files, which may come in any order."""
    halves: dict[tuple[str, bool], Entry] = {}
    for entry in entries:
        if isinstance(entry, BadEntry) or not _is_batch(entry.value):
            yield entry
            continue
        name, is_input = str(entry.value["custom_id"]), first(entry.value, "body", "params") is not None
        if other := halves.pop((name, not is_input), None):
            yield _joined(name, entry, other) if is_input else _joined(name, other, entry)
        elif halves.setdefault((name, is_input), entry) is not entry:
            yield BadEntry(entry.place, "repeats an earlier `custom_id`")
    for (_, is_input), entry in halves.items():
        missing = "output" if is_input else "input"
        yield BadEntry(entry.place, f"has no partner in the batch's {missing} file; name both files")


def _is_batch(line: Any) -> bool:
    return at(line, "custom_id") is not None and first(line, "messages", "input", "prompt", "request") is None


def _joined(name: str, asked: Entry, answered: Entry) -> Entry | BadEntry:
    match answered.value:
        case {"result": {"type": "succeeded", "message": body}}:
            path = MESSAGES
        case {"response": {"body": body} as response} if response.get("status_code", 200) == 200:
            path = asked.value.get("url", CHAT)
        case _:
            return BadEntry(answered.place, "is a request that failed in the batch")
    request = first(asked.value, "body", "params")
    return Entry(asked.place, {"id": name, "path": path, "request": request, "response": body})
