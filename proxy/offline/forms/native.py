"""A line that holds a provider's own bodies, parsed or as the text that crossed the wire."""

from urllib.parse import urlsplit

from saidwhy.proxy.offline.forms.apis import NO_PATH, likely_path
from saidwhy.proxy.offline.forms.replies import read_reply
from saidwhy.proxy.offline.forms.values import fields, first, structure
from saidwhy.proxy.providers import (
    AUDITABLE,
    Completion,
    Prompt,
    Unreadable,
    read_request,
    read_response,
    storable,
)
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at


def is_native(line: Json) -> bool:
    return "request" in line and (bool(fields(line["request"])) or "messages" not in line)


def read(line: Json) -> tuple[Prompt, Completion]:
    request, response = structure(line["request"], "request"), line.get("response")
    if response is None:
        raise Unreadable("needs `response`: the provider's body")
    has_path = first(line, "path", "url") is not None
    prompt = read_request(path_of(line) if has_path else likely_path(fields(request)), request)
    if not has_path or at(response, "role") == "assistant":
        return prompt, read_reply(prompt, response, line)
    return prompt, read_response(
        prompt, storable(response).encode() if isinstance(response, str) else response
    )


def path_of(line: Json) -> str:
    """Of a whole URL only the path and query count: a log must not choose where the replay key goes."""
    url = urlsplit(str(first(line, "path", "url")))
    path = "/" + url.path.removeprefix("/")
    if not AUDITABLE.search(path):
        raise Unreadable(NO_PATH)
    return f"{path}?{url.query}" if url.query else path
