"""A span or a log record, whichever way it came."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from saidwhy.proxy.offline.forms.calls import text
from saidwhy.proxy.offline.forms.values import decoded
from saidwhy.proxy.providers import Unreadable
from saidwhy.proxy.providers.bodies import Json

LENGTH_LIMIT = (
    "raise or unset `OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT` and `OTEL_SPAN_ATTRIBUTE_VALUE_LENGTH_LIMIT`"
)
COUNT_LIMIT = "raise `OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT`"

_IDS = re.compile(r"(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}")


@dataclass(frozen=True, repr=False)  # No repr: it holds text.
class Span:
    trace_id: str
    span_id: str
    attributes: Mapping[str, Any]
    service: str = ""
    scope: str = ""
    began: float = 0.0
    ended: float = 0.0
    failed: bool = False
    dropped: bool = False
    """Whether the sender had more attributes than it kept."""
    events: tuple[tuple[str, Json], ...] = ()
    """Names and bodies of the log records that carry its messages."""
    is_log: bool = field(default=False, kw_only=True)

    def text(self, *names: str) -> str:
        """The first of these attributes that has a value."""
        return next(filter(None, (text(self.attributes.get(name)) for name in names)), "")

    def number(self, *names: str) -> int:
        found = (self.attributes.get(name) for name in names)
        return next((int(value) for value in map(decoded, found) if isinstance(value, int | float)), 0)

    @property
    def address(self) -> str:
        host, port = self.text("server.address"), self.number("server.port")
        return f"{f'[{host}]' if ':' in host else host}:{port}" if host and port and "/" not in host else host

    def under(self, prefix: str) -> Json:
        """The attributes whose names start so, by the rest of their names."""
        return {key[len(prefix) :]: self.attributes[key] for key in self.attributes if key.startswith(prefix)}


def ids(trace_id: str, span_id: str) -> tuple[str, str]:
    if not _IDS.fullmatch(f"{trace_id}-{span_id}".lower()):
        raise Unreadable("needs a trace id of 32 hex digits and a span id of 16")
    return trace_id.lower(), span_id.lower()


def numbered(flat: Json, prefix: str = "") -> list[Json]:
    """A list that was flattened to `0.role`, `0.content`, `1.role`, in order."""
    items: dict[int, Json] = {}
    for key, value in flat.items():
        number, _, name = key.removeprefix(prefix).partition(".")
        if key.startswith(prefix) and number.isdecimal():
            items.setdefault(int(number), {})[name] = value
    return [items[number] for number in sorted(items)]
