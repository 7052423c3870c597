"""The forms that a logged exchange may take.

There are two of our own, in `chat` and `native`. Another tool's export is rewritten as one of them, by a
function in a file of its own.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from pydantic import ValidationError

from saidwhy.proxy.audit.subject import Subject, from_record
from saidwhy.proxy.offline.files import Entry, Problem
from saidwhy.proxy.offline.forms import chat, helicone, langfuse, langsmith, litellm, native
from saidwhy.proxy.offline.forms.batches import join_batches
from saidwhy.proxy.offline.forms.usage import logged_usage
from saidwhy.proxy.offline.forms.values import decoded, first
from saidwhy.proxy.providers import Unreadable, storable
from saidwhy.proxy.providers.bodies import Json, expecting
from saidwhy.proxy.record import Audit, Original

_EXPORTS: tuple[tuple[Callable[[Json], bool], Callable[[Json], Json | None]], ...] = (
    (langfuse.wrote, langfuse.rewrite),
    (langsmith.wrote, langsmith.rewrite),
    (helicone.wrote, helicone.rewrite),
    (litellm.wrote, litellm.rewrite),
)
"""Each rewrites a line, or gives None for a step of a trace that is no call to a model."""
_OWN_KEYS = {"messages", "request", "response"}


def subjects(entries: Iterable[Entry | Problem]) -> Iterator[tuple[str, Subject] | Problem]:
    """Each exchange with its place, or what is wrong with it."""
    for entry in join_batches(chain.from_iterable(map(_lines, entries))):
        if isinstance(entry, Problem):
            yield entry
            continue
        try:
            with expecting("in a form that saidwhy reads"):
                subject = _subject(entry.value)
        except Unreadable as error:
            yield Problem(entry.place, str(error))
            continue
        if subject:
            yield entry.place, subject.with_fields(trigger="file")


def _lines(entry: Entry | Problem) -> list[Entry | Problem]:
    if isinstance(entry, Problem):
        return [entry]
    value = decoded(entry.value)
    page = _page(value) if isinstance(value, dict) and _OWN_KEYS.isdisjoint(value) else None
    if isinstance(page, list) and all(isinstance(line, dict) for line in page):
        return [Entry(f"{entry.place}, entry {number}", line) for number, line in enumerate(page, 1)]
    return [Entry(entry.place, value)]


def _page(line: Json) -> Any:
    """The lines that a whole trace, or an API's answer, lists."""
    is_answer = first(line, "input", "prompt", "inputs") is None
    return first(line, "observations", "data", "runs") if is_answer else line.get("observations")


def _subject(line: Any) -> Subject | None:
    if not isinstance(line, dict):
        raise Unreadable("should be a JSON object")
    if line.keys() >= {"schema_version", "reply", "request"}:
        return _exported(line)
    logged = line
    line = next((rewrite(line) for wrote, rewrite in _EXPORTS if wrote(line)), line)
    if line is None:
        return None
    prompt, served = native.read(line) if native.is_native(line) else chat.read(line)
    request_id = None if line.get("id") is None else storable(str(line["id"]))
    served = replace(served, usage=served.usage.filled(logged_usage(logged)))
    return Subject.of(prompt, served, request_id=request_id)


def _exported(line: Json) -> Subject:
    path = native.path_of(line)
    try:
        return from_record(Audit.model_validate(line), Original.model_validate(line | {"path": path}))
    except ValidationError as error:
        raise Unreadable(f"has a bad `{'.'.join(map(str, error.errors()[0]['loc']))}`") from None
