"""Reads settings: a flag beats its variable, which beats the file. A mistake is named with its place.

No message repeats a value, which might be a key.
"""

import difflib
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from saidwhy.detectors.core.spelling import folded
from saidwhy.detectors.library.litellm import listing
from saidwhy.proxy.config import JUDGE_KEY, REPLAY_KEY, JudgeSettings, Match, Price, Route, Settings
from saidwhy.proxy.errors import UserError

log = logging.getLogger(__name__)

Location = tuple[str | int, ...]
Places = dict[Location, str]

_SECTIONS: dict[str | int, type[BaseModel]] = {
    "match": Match,
    "prices": Price,
    "judge": JudgeSettings,
    "routes": Route,
}
_USERS_KEYS = ("headers", "prices", "swap_fields")
"""The keys under these are the user's own words, and keep their letter case."""
_MOST_VALUES = 100_000
"""Aliases can make a short file unfold without end."""


def load(file: Path | None = None, flags: Mapping[str, object] | None = None) -> Settings:
    variables = _variables()
    _mind_typos()
    places: Places = {}
    values = _read_file(file, places) if file else {}
    for name in Settings.model_fields:
        variable = _variable(name)
        if (flag := (flags or {}).get(name)) is not None:
            option = f"--{name.replace('_', '-')}"
            is_yaml = name in _SECTIONS and str(flag).lstrip().startswith("{")
            values[name] = _parse(str(flag), option, (name,), places) if is_yaml else flag
            places[name,] = option
        elif text := variables.get(variable):
            is_yaml = text.lower() == "null" or (text[0] in "[{-" and not name.endswith("_token"))
            values[name] = _parse(text, variable, (name,), places) if is_yaml else text
            places[name,] = variable
    try:
        settings = Settings.model_validate(values)
    except ValidationError as error:
        raise UserError("\n".join(_explain(one, places) for one in _causes(error))) from None
    if settings.named_judge and _caps_dollars(settings):
        name = settings.named_judge.model
        if name not in settings.prices and not listing(name):
            raise UserError(f"{places['judge',]}: a dollar cap is set, so add the judge's model to `prices`")
    return settings


def _variables() -> dict[str, str]:
    """In capitals. One that was written so beats its namesake that was not."""
    return {name.upper(): os.environ[name].strip() for name in sorted(os.environ, key=str.isupper)}


def _mind_typos() -> None:
    """A misspelt cap would leave the default in force. Other programs' variables may share our prefix."""
    settings = [_variable(name) for name in Settings.model_fields]
    known = [*settings, _variable("config"), REPLAY_KEY, f"{REPLAY_KEY}_FILE", JUDGE_KEY]
    for variable in sorted(os.environ.keys() - known):
        name = variable.upper()
        is_stray = name.startswith("SAIDWHY_") and name not in settings
        if is_stray and (close := difflib.get_close_matches(name, known, 1, 0.9)):
            log.warning("%s is not a setting, and is ignored; did you mean %s?", variable, close[0])


def _variable(name: str) -> str:
    return f"SAIDWHY_{name.upper()}"


def _caps_dollars(settings: Settings) -> bool:
    return {settings.daily_dollars, *(route.daily_dollars for route in settings.routes)} != {None}


def _read_file(file: Path, places: Places) -> dict[str, Any]:
    try:
        values = _parse(file.read_bytes(), str(file), (), places) or {}
    except OSError as error:
        raise UserError(f"cannot read {file}: {error.strerror}") from None
    if not isinstance(values, dict):
        raise UserError(
            f"{file}: should hold `key: value` lines, such as `upstream: https://api.openai.com/v1`"
        )
    return values


def _parse(text: str | bytes, source: str, at: Location, places: Places) -> Any:
    try:
        node = yaml.compose(text, yaml.SafeLoader)
        return node and _plain(node, source, at, places)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UserError(f"{source}:{line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise UserError(f"{source}: not text in UTF-8 or UTF-16") from None
    except RecursionError:
        raise UserError(f"{source}: nested too deeply") from None


def _plain(node: yaml.Node, source: str, at: Location, places: Places) -> Any:
    """Scalars stay text, for the schema to type: YAML's own guess would make `no` and `1.10` other things."""
    places.setdefault(at, f"{source}:{node.start_mark.line + 1}")
    if len(places) > _MOST_VALUES:
        raise UserError(f"{source}: more than {_MOST_VALUES} values")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, source, (*at, index), places) for index, item in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return None if node.tag.endswith(":null") else node.value
    merged, own = {}, {}
    for key, value in node.value:
        name = str(key.value).strip() if at and at[-1] in _USERS_KEYS else folded(str(key.value))
        places[*at, name] = place = f"{source}:{key.start_mark.line + 1}"
        if name in own:
            raise UserError(f"{place}: `{name}` is set twice")
        if name == "<<" and isinstance(value, yaml.MappingNode):
            merged = _plain(value, source, at, places)
        elif value.value or not value.tag.endswith(":null"):  # A key with nothing after it is unset.
            own[name] = _plain(value, source, (*at, name), places)
    return merged | own


def _causes(error: ValidationError) -> list[ErrorDetails]:
    """Leave out a list's own complaint that it is empty, when its items were refused."""
    found = error.errors()
    return [one for one in found if not any(other["loc"][:-1] == one["loc"] for other in found)]


def _explain(error: ErrorDetails, places: Places) -> str:
    at = error["loc"]
    place = next(places[at[:end]] for end in range(len(at), -1, -1) if at[:end] in places)
    name = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in at).lstrip(".")
    if error["type"] == "extra_forbidden":
        return f"{place}: unknown key `{name}`; {_likely_key(at)}"
    problem = {
        "missing": "is required",
        "tuple_type": "should be a list, such as [a, b]",
        "model_type": "should hold `key: value` lines",
    }.get(error["type"], error["msg"].removeprefix("Value error, ").removeprefix("Input "))
    return f"{place}: {problem}" if place.startswith(("--", "SAIDWHY_")) else f"{place}: `{name}`: {problem}"


def _likely_key(at: Location) -> str:
    section = next((_SECTIONS[part] for part in reversed(at[:-1]) if part in _SECTIONS), Settings)
    if at[-1] in Settings.model_fields:
        return "it belongs at the top level"
    if close := difflib.get_close_matches(str(at[-1]), section.model_fields, n=1):
        return f"did you mean `{close[0]}`?"
    return f"the keys here are {', '.join(section.model_fields)}"
