"""The forms that a logged exchange may take.

There are two of our own, in `chat` and `native`. Another tool's export is rewritten as one of them (see
`lines`), and so is a span (see `traces`).
"""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, chain, count
from typing import Any

from saidwhy.proxy.audit.parsed_exchange import ParsedExchange
from saidwhy.proxy.offline.files import BadEntry, Entry
from saidwhy.proxy.offline.forms import lines, phoenix, traces
from saidwhy.proxy.offline.forms.batches import join_batches
from saidwhy.proxy.offline.forms.calls import LoggedCall, Origin
from saidwhy.proxy.offline.forms.identity import identity
from saidwhy.proxy.offline.forms.traces import otlp
from saidwhy.proxy.offline.forms.traces.joining import Joiner
from saidwhy.proxy.offline.forms.traces.span import Span
from saidwhy.proxy.offline.forms.values import decoded, first
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json, expecting

Found = tuple[str, LoggedCall | None] | BadEntry
"""A place with its call, or with None if it gives none, or none yet."""

_OWN_KEYS = {"messages", "request", "response"}


def exchanges(
    entries: Iterable[Entry | BadEntry],
    place: Callable[[Origin, ParsedExchange], ParsedExchange] = lambda _, exchange: exchange,
) -> Iterator[tuple[str, ParsedExchange] | BadEntry]:
    """Each exchange with its place, or what is wrong with it. A call that several spans record comes once."""
    joiner, seen, posts = Joiner(), set[int](), count()
    for found in chain(calls(entries, joiner, lambda: next(posts)), overdue(joiner, math.inf)):
        if isinstance(found, BadEntry):
            yield found
            continue
        where, call = found
        if call is None or (call.origin.span_id and call.origin.failed):
            continue
        try:
            exchange = call.parse()
        except Unreadable as error:
            yield BadEntry(where, str(error))
            continue
        known = identity(call.origin, exchange, call.last_turn())
        if not call.origin.span_id or seen.isdisjoint(known.known_by):
            seen.update(known.leaves)
            yield where, place(call.origin, exchange).with_fields(trigger="file")


def calls(entries: Iterable[Entry | BadEntry], joiner: Joiner, clock: Callable[[], float]) -> Iterator[Found]:
    """Spans that await their log records stay in the `joiner`."""
    for entry in join_batches(chain.from_iterable(map(_lines, entries))):
        if isinstance(entry, BadEntry):
            yield entry
            continue
        line = entry.value
        try:
            with expecting("in a form that saidwhy reads"):
                if not isinstance(line, dict):
                    raise Unreadable("should be a JSON object")
                if signal := otlp.signal_of(line):
                    yield from traced(f"{entry.place}, ", otlp.from_json(line, signal), joiner, clock())
                elif phoenix.wrote(line):
                    yield _call_in(entry.place, phoenix.span(line))
                else:
                    yield entry.place, lines.call_of(line)
        except Unreadable as error:
            yield BadEntry(entry.place, str(error))


def has_more_than(most: int, entries: Iterable[Entry | BadEntry]) -> bool:
    """Of lines and spans. Counting them is much cheaper than reading their calls."""
    found = chain.from_iterable(map(_lines, entries))
    sizes = (max(1, otlp.count_in(one.value)) if isinstance(one, Entry) else 1 for one in found)
    return any(total > most for total in accumulate(sizes))


def traced(within: str, items: Iterable[otlp.Item], joiner: Joiner, now: float) -> Iterator[Found]:
    for number, item in enumerate(items, 1):
        place = f"{within}record {number}"
        try:
            if isinstance(item, Unreadable):
                raise item
            with expecting("a span or a log record as OTLP writes one"):
                whole = list(joiner.add(item, now))
        except Unreadable as error:
            yield BadEntry(place, str(error))
        else:
            yield from [_call_in(place, span) for span in whole] or [(place, None)]
    for span in joiner.whole():
        yield _call_in(f"{within}span {span.span_id}", span)


def overdue(joiner: Joiner, now: float) -> Iterator[Found]:
    """The calls that wait no longer for their other half."""
    for span in joiner.due(now):
        yield _call_in(f"span {span.span_id}", span)


def _call_in(place: str, span: Span) -> Found:
    try:
        return place, traces.call_of(span)
    except Unreadable as error:
        return BadEntry(place, str(error))


def _lines(entry: Entry | BadEntry) -> list[Entry | BadEntry]:
    if isinstance(entry, BadEntry):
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
