"""A request, read."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import takewhile

from saidwhy.detectors.core.conversation import Conversation
from saidwhy.detectors.core.edits import Edit
from saidwhy.detectors.core.form import Form
from saidwhy.proxy.providers.api import Request
from saidwhy.proxy.providers.apis import APIS
from saidwhy.proxy.providers.bodies import Json, Unreadable, expecting, storable
from saidwhy.proxy.providers.editing import apply_edits, drop


@dataclass(frozen=True, repr=False)  # No repr: it holds text, and the path may hold a key.
class Prompt:
    api: str
    path: str
    body: Json
    """As the caller sent it, so it may hold lone surrogates and integers of any length."""
    model: str
    conversation: Conversation
    form: Form
    obstacle: str | None
    """The reason code for why it must never be replayed."""
    output_limit: int | None
    """The caller's own."""


def read_request(path: str, body: Json) -> Prompt:
    api = next((api for api in APIS.values() if api.path.search(path.partition("?")[0])), None)
    if api is None:
        raise Unreadable("not the path of a known API")
    request = Request(path, body)
    with expecting(f"a request in the {api.name} format"):
        form = replace(
            api.form(body),
            other_tools=not api.is_inert(request),
            partial_history=api.holds_state(request) or api.shortens_history(body),
        )
        return Prompt(
            api=api.name,
            path=path,
            body=body,
            model=storable(api.model(request)),
            conversation=tuple(place.turn for place in api.places(body)),
            form=form,
            obstacle=api.obstacle(request),
            output_limit=api.output_limit(body),
        )


def with_model(prompt: Prompt, model: str) -> Prompt:
    request = Request(prompt.path, dict(prompt.body))
    APIS[prompt.api].set_model(request, model)
    return _changed(prompt, request)


def with_system(prompt: Prompt, text: str) -> Prompt:
    """The same request with `text` in place of the system turns that open it."""
    api, body = APIS[prompt.api], deepcopy(prompt.body)
    drop(api, body, list(takewhile(lambda place: place.role == "system", api.places(body))))
    if text.strip():
        api.set_system(body, text)
    return _changed(prompt, Request(prompt.path, body))


def with_edits(prompt: Prompt, edits: Sequence[Edit]) -> Prompt:
    body = deepcopy(prompt.body)
    apply_edits(APIS[prompt.api], body, edits, prefill="none")
    return _changed(prompt, Request(prompt.path, body))


def _changed(prompt: Prompt, request: Request) -> Prompt:
    """An obstacle that only the served reply showed still stands."""
    changed = read_request(request.path, request.body)
    return replace(changed, obstacle=changed.obstacle or prompt.obstacle)
