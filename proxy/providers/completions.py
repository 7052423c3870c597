"""A reply, read: plain or streamed, in any framing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter

from saidwhy.detectors.core.conversation import Reply
from saidwhy.detectors.reading.syntax.thinking import opens_with_thinking, split_thinking
from saidwhy.proxy.exchange import Headers
from saidwhy.proxy.providers import streams
from saidwhy.proxy.providers.api import Api
from saidwhy.proxy.providers.apis import APIS
from saidwhy.proxy.providers.bodies import Json, Unreadable, expecting, parse_json, storable
from saidwhy.proxy.providers.caching import keeps_long
from saidwhy.proxy.providers.draft import Draft
from saidwhy.proxy.providers.headers import is_cache_hit
from saidwhy.proxy.providers.prompts import Prompt
from saidwhy.proxy.providers.usage import Usage

_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?\s*(.?)", re.DOTALL)
_SECOND_LINE = re.compile(rb"\}\r?\n\{")
# Gateways put any model behind any API, so its name says more about its reasoning than the field does.
_GIVES_RAW = re.compile(r"claude-3|deepseek|qwen|glm|kimi|minimax|gpt-oss|gemma", re.IGNORECASE)
_GIVES_SUMMARY = re.compile(r"claude|gemini", re.IGNORECASE)
_BY_LIFETIME = {"cache_creation", "cacheDetails"}


@dataclass(frozen=True, repr=False)
class Completion:
    reply: Reply
    id: str | None
    model: str | None
    usage: Usage
    cached: bool
    """Whether a gateway's cache answered in place of the model."""
    obstacle: str | None
    """Why the request must never be replayed, where only the reply shows it."""

    def to_json(self) -> str:
        return _COMPLETION.dump_json(self).decode()

    @staticmethod
    def from_json(data: bytes) -> "Completion":
        with expecting("a reply that has been read"):
            return _COMPLETION.validate_json(data)


_COMPLETION = TypeAdapter(Completion)


def read_response(
    prompt: Prompt, body: bytes | Json, content_type: str = "", headers: Headers = ()
) -> Completion:
    """Read the first choice of a 2xx reply, whose `body` is already decoded."""
    api, draft = APIS[prompt.api], Draft()
    with expecting(f"a reply in the {api.name} format"):
        if not isinstance(body, bytes):
            api.read(_no_error(body), draft)
        elif (events := _events(body, content_type)) is None:
            api.read(_no_error(parse_json(body)), draft)
        else:
            _read_stream(api, events, draft)
        usage = api.usage(draft.usage)
        # Only the request tells for how long, where the reply does not.
        if usage.cache_write and not draft.usage.keys() & _BY_LIFETIME and keeps_long(prompt.body):
            usage = replace(usage, long_write=usage.long_write or usage.cache_write)
        return Completion(
            reply=_reply(draft, draft.model or prompt.model),
            id=storable(str(draft.id)) if draft.id else None,
            model=storable(draft.model) if draft.model else None,
            usage=usage,
            cached=is_cache_hit(headers) or (not usage.tokens and "cost" in draft.usage),
            obstacle="provider_tools" if draft.runs else None,
        )


def _events(body: bytes, content_type: str) -> Iterator[Any] | None:
    """None for a reply that was not streamed. Servers often mislabel a stream, so its first byte decides."""
    opening = _OPENING.match(body)
    match opening and opening[1]:
        case b"{":
            lines = "ndjson" in content_type or _SECOND_LINE.search(body)
            return streams.json_lines(body) if lines else None
        case b"[":
            return streams.json_array(body)
        case b"\0":
            return streams.aws_events(body)
    if "stream" in content_type or "ndjson" in content_type or b"data:" in body:
        return streams.server_sent_events(body)
    raise Unreadable("neither JSON nor a stream")


def _read_stream(api: Api, events: Iterator[Any], draft: Draft) -> None:
    for event in events:
        api.read_event(_no_error(event), draft)
    if not draft.ended:
        raise streams.cut()


def _no_error(body: Json) -> Json:
    if body.get("error") or "error" in (body.get("type"), body.get("object")):
        raise streams.provider_error()
    return body


def _reply(draft: Draft, model: str) -> Reply:
    text = storable("".join(draft.text))
    reasoning = storable("".join(draft.reasoning).strip() or "".join(draft.spare_reasoning).strip()) or None
    summarised = bool(reasoning and (draft.summarised or _GIVES_SUMMARY.search(model)))
    # Beside a field, tags at the start only repeat it (llama.cpp), and tags elsewhere are ordinary text.
    if not reasoning or opens_with_thinking(text):
        tagged, text = split_thinking(text)
        reasoning = reasoning or tagged
    calls = tuple(each for call in draft.calls for each in call.read())
    summarised &= not _GIVES_RAW.search(model)
    return Reply(text, reasoning, calls, summarised, draft.finish, draft.provider_calls)
