"""A line of our own form, with its keys and roles in any letter case and with stray spaces."""

from typing import Any

from saidwhy.detectors.core.spelling import folded
from saidwhy.proxy.offline.forms.parameters import NAMES
from saidwhy.proxy.offline.forms.values import decoded
from saidwhy.proxy.providers.bodies import Json

_HOLD_TURNS = {"messages", "input", "prompt", "response", "output", "completion"}
_OF_TURN = {"role", "content", "name", "tool_calls", "tool_call_id", "reasoning", "reasoning_content"}
_OF_LINE = {
    *_HOLD_TURNS,
    *NAMES,
    "id",
    "system",
    "reasoning",
    "tool_calls",
    "path",
    "url",
    "request",
    "usage",
}
_ROLES = ("system", "developer", "user", "assistant", "tool", "function", "human", "ai")


def respelled(line: Json) -> Json:
    """Nothing inside a turn's content, a schema or a provider's own body is touched."""
    line = _keys(line, _OF_LINE)
    return line | {name: _turns(line[name], name) for name in _HOLD_TURNS & line.keys()}


def _keys(holder: Json, names: set[str]) -> Json:
    """A key that is spelt exactly beats its namesake."""
    return {
        (one if (one := folded(key)) in names - holder.keys() else key): value
        for key, value in holder.items()
    }


def _turns(value: Any, name: str) -> Any:
    if name == "messages":  # The others may be text that only looks like JSON.
        value = decoded(value)
    return [_turn(item) for item in value] if isinstance(value, list) else _turn(value)


def _turn(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    turn = _keys(value, _OF_TURN)
    role = folded(str(turn.get("role")))
    is_turn = role in _ROLES and not turn.keys().isdisjoint(("content", "tool_calls"))
    return turn | {"role": role} if is_turn else value
