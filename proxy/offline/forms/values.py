"""Values as exports hold them."""

from contextlib import suppress
from typing import Any

from saidwhy.proxy.providers import Unreadable, parse_json
from saidwhy.proxy.providers.bodies import Json

FAILED = "is a call that failed, so it has no reply"


def decoded(value: Any) -> Any:
    """The JSON inside a string, as a database column keeps it. Anything else stays as it is."""
    with suppress(Unreadable):
        while isinstance(value, str):
            value = parse_json(value)
    return value


def structure(value: Any, name: str) -> Any:
    """The same, for a field that has to be JSON."""
    found = decoded(value)
    if isinstance(found, str) and found.lstrip().startswith(("[", "{")):
        raise Unreadable(f"has text in `{name}` that is not whole JSON; was it cut short?")
    return found


def is_cut(value: Any) -> bool:
    """Whether it opens as a JSON object, or a list of them, and does not parse."""
    return isinstance(found := decoded(value), str) and found.startswith(('[{"', '{"'))


def fields(value: Any) -> Json:
    """Those of an object that may be absent, or inside a string."""
    return found if isinstance(found := decoded(value), dict) else {}


def first(line: Json, *names: str) -> Any:
    """The value of the first of these keys that has one."""
    return next((line[name] for name in names if line.get(name) is not None), None)
