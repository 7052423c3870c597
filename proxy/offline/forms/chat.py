"""A line that is a request's keys, with the reply beside them or as its last turn."""

import re
from typing import Any

from saidwhy.proxy.offline.forms import apis
from saidwhy.proxy.offline.forms.parameters import parameters
from saidwhy.proxy.offline.forms.replies import read_reply
from saidwhy.proxy.offline.forms.turns import turns
from saidwhy.proxy.offline.forms.values import decoded, first, structure
from saidwhy.proxy.providers import Completion, Prompt, Unreadable, read_request
from saidwhy.proxy.providers.bodies import Json

_OPENS_TURNS = re.compile(r'\s*(?:\[\s*\{\s*"(?:role|content)"|\{\s*"(?:messages|tools)")')


def read(line: Json) -> tuple[Prompt, Completion]:
    asked = _asked(line)
    if isinstance(asked, dict):  # A tracer's record of the call's arguments.
        line = line | asked
        asked = _asked(asked)
    response = first(line, "response", "output", "completion")
    has_reply = response is not None or bool(line.get("tool_calls"))
    body = parameters(line)
    if not all(isinstance(tool, dict) for tool in body.get("tools", ())):
        raise Unreadable("needs `tools` to be a list of the request's tools")
    if apis.is_for_responses(line, asked):
        body["input"] = asked
        body |= {name: line[name] for name in apis.RESPONSES_KEYS if line.get(name)}
    else:
        body["messages"] = messages = turns(asked)
        # A history that is logged after the reply was appended holds it twice.
        repeated = response and response in (asked[-1], messages[-1]["content"])
        if len(messages) > 1 and messages[-1]["role"] == "assistant" and (repeated or not has_reply):
            messages.pop()
            response, has_reply = asked[-1], True
        _add_system(body, line.get("system"))
    if not has_reply:
        raise Unreadable("needs `response`, or the reply as its last turn")
    prompt = read_request(apis.likely_path(body), body)
    return prompt, read_reply(prompt, response, line)


def _asked(line: Json) -> Any:
    if line.get("messages") is not None:
        return structure(line["messages"], "messages")
    if (asked := first(line, "input", "prompt")) is None:
        raise Unreadable("needs `messages`, or `path` and `request`")
    match decoded(asked):
        case {"messages": _} | {"input": _} | [{"role": _} | {"type": _} | {"lc": _}, *_] as found:
            return found
        case {"role": _} as turn:
            return [turn]
    if isinstance(asked, str) and _OPENS_TURNS.match(asked):
        return structure(asked, "input")
    return [{"role": "user", "content": asked}] if isinstance(asked, str) else None


def _add_system(body: Json, system: Any) -> None:
    """Anthropic keeps it beside the messages, and Chat among them."""
    messages = body["messages"]
    if messages[0]["role"] != "system" and system and isinstance(system, str | list):
        messages.insert(0, {"role": "system", "content": system})
    if apis.is_for_anthropic(body) and messages[0]["role"] == "system":
        body["system"] = messages.pop(0)["content"]
