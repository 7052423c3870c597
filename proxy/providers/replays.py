"""A replay's body: the caller's request, edited, made harmless and given an output limit."""

import json
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass

from saidwhy.detectors.core.edits import Drop, Edit, Insert, Prefill
from saidwhy.detectors.core.finding import Inconclusive
from saidwhy.proxy.exchange import Headers
from saidwhy.proxy.providers.api import Api, Request
from saidwhy.proxy.providers.apis import APIS
from saidwhy.proxy.providers.bodies import Json, Unreadable, expecting
from saidwhy.proxy.providers.caching import is_marked, keeps_long, move_marks
from saidwhy.proxy.providers.editing import apply_edits
from saidwhy.proxy.providers.hosts import known_provider
from saidwhy.proxy.providers.prompts import Prompt
from saidwhy.proxy.providers.tokens import count_input
from saidwhy.proxy.providers.usage import Usage

_WORTH_CACHING = 1024
"""Tokens. A served call that wrote fewer had found the rest in the cache, as its replays will."""


@dataclass(frozen=True, repr=False)
class Replay:
    path: str
    body: Json
    output_limit: int
    """What the body allows. It is above the limit asked for only where the provider would refuse that."""
    input_bound: int
    """Input tokens to reserve."""
    input_estimate: int
    """Input tokens to expect."""

    @property
    def worst(self) -> Usage:
        """The counts to reserve."""
        long = self.input_bound if keeps_long(self.body) else 0
        return Usage(self.input_bound, self.output_limit, cache_write=long, long_write=long)

    @property
    def data(self) -> bytes:
        """The body to send. Escaping keeps a lone surrogate as the caller wrote it."""
        return json.dumps(self.body, separators=(",", ":")).encode()


def build_replay(
    prompt: Prompt,
    edits: Sequence[Edit],
    *,
    output_limit: int,
    upstream: str,
    prefill: str = "none",
    served_by: str | None = None,
    served_headers: Headers = (),
    served: Usage | None = None,
) -> Replay:
    """Raises `Inconclusive` for a request or an edit that cannot or must not be replayed.

    The served reply's headers reveal a gateway whose cache must be bypassed, and its input count
    is the only sure measure of files and images.
    """
    if prompt.obstacle:
        raise Inconclusive(prompt.obstacle)
    api, served = APIS[prompt.api], served or Usage()
    request = Request(prompt.path, deepcopy(prompt.body), known_provider(upstream), served_by)
    try:
        with expecting(f"a request in the {api.name} format"):
            apply_edits(api, request.body, edits, prefill)
            _spare_cache_writes(api, prompt, request, edits, served)
            api.prepare(request, max(output_limit, 1))  # 0 can mean no limit.
    except Unreadable as error:
        raise Inconclusive("edit_unsupported", f"Not replayed: {error}.") from None
    bypass_gateway_cache(request.body, prompt, served_headers)
    added = [edit.text for edit in edits if not isinstance(edit, Drop)]
    bound, estimate = count_input(request.body, prompt.model, served.input, added)
    return Replay(request.path, request.body, api.output_limit(request.body) or output_limit, bound, estimate)


def _spare_cache_writes(
    api: Api, prompt: Prompt, request: Request, edits: Sequence[Edit], served: Usage
) -> None:
    """Only the last edited turn differs from replay to replay: it has the placebo."""
    turns = {e: e.before if isinstance(e, Insert) else e.turn for e in edits if not isinstance(e, Prefill)}
    takes_options = request.provider == "openai" or "prompt_cache_options" in prompt.body
    implicit = takes_options and served.cache_write >= _WORTH_CACHING
    if turns and (implicit or is_marked(prompt.body)):
        last, before = max(turns.values()), deepcopy(prompt.body)
        apply_edits(api, before, [edit for edit, turn in turns.items() if turn < last], "none")
        move_marks(api, before, request.body, implicit=implicit)


def bypass_gateway_cache(body: Json, prompt: Prompt, served_headers: Headers) -> None:
    """LiteLLM's gateway reads this from the body, where a provider would refuse it."""
    if "cache" in prompt.body or any(name.lower().startswith("x-litellm-") for name, _ in served_headers):
        body["cache"] = {"no-cache": True, "no-store": True}
