"""One line of a log as a call. Another tool's export is a file of its own, and a line in `_EXPORTS`."""

from dataclasses import replace
from typing import Protocol
from urllib.parse import urlsplit

from pydantic import ValidationError

from saidwhy.proxy.audit.parsed_exchange import ParsedExchange, from_record
from saidwhy.proxy.offline.forms import helicone, langfuse, langsmith, litellm, native
from saidwhy.proxy.offline.forms.calls import LoggedCall, Origin, Rebuilt, assemble, text
from saidwhy.proxy.offline.forms.spelling import respelled
from saidwhy.proxy.offline.forms.values import FAILED
from saidwhy.proxy.providers import Unreadable, storable
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.record import Audit, Original


class Export(Protocol):
    def wrote(self, line: Json) -> bool: ...

    def origin(self, line: Json) -> Origin | None:
        """None for a step that is no call to a chat model."""

    def rewrite(self, line: Json) -> Rebuilt: ...


_EXPORTS: tuple[Export, ...] = (langfuse, langsmith, helicone, litellm)


def call_of(line: Json) -> LoggedCall | None:
    """Raises `Unreadable`."""
    if line.keys() >= {"schema_version", "reply", "request"}:
        return _read(Origin(), _exported(line))
    if (export := next((export for export in _EXPORTS if export.wrote(line)), None)) is None:
        origin = _own_origin(line := respelled(line))
        return _read(origin, assemble(origin, Rebuilt(line)))
    if (found := export.origin(line)) is None:
        return None
    return (
        LoggedCall(found, _failed)
        if found.failed
        else _read(found, assemble(found, export.rewrite(line), line))
    )


def _own_origin(line: Json) -> Origin:
    urls = (text(line.get(name)) for name in ("url", "path", "base_url", "api_base"))
    request_id = "" if line.get("id") is None else storable(str(line["id"]))
    address = next((url for url in urls if urlsplit(url).hostname), "")
    return Origin(address=address, provider=text(line.get("provider")), request_id=request_id)


def _read(origin: Origin, exchange: ParsedExchange) -> LoggedCall:
    """A line tells its model and its reply's id only once it has been read."""
    known = replace(origin, model=exchange.model, response_id=exchange.about["response_id"] or "")
    return LoggedCall(known, lambda: exchange)


def _failed() -> ParsedExchange:
    raise Unreadable(FAILED)


def _exported(line: Json) -> ParsedExchange:
    path = native.path_of(line)
    try:
        return from_record(Audit.model_validate(line), Original.model_validate(line | {"path": path}))
    except ValidationError as error:
        raise Unreadable(f"has a bad `{'.'.join(map(str, error.errors()[0]['loc']))}`") from None
