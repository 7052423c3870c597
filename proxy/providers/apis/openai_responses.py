"""OpenAI Responses."""

import re
from collections.abc import Iterator
from typing import Any

from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.reader import Sheet
from saidwhy.detectors.library.messages import marked_failed
from saidwhy.proxy.providers.api import (
    Api,
    Request,
    carried,
    has,
    remove,
)
from saidwhy.proxy.providers.apis.openai_chat import azure_key, standard_tier
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at, declared
from saidwhy.proxy.providers.draft import Draft
from saidwhy.proxy.providers.places import (
    SEPARATOR,
    Data,
    Place,
    listed,
    result_at,
    role_of,
    system_field,
    texts_at,
    tool_call,
)
from saidwhy.proxy.providers.streams import cut, provider_error
from saidwhy.proxy.providers.style import Style
from saidwhy.proxy.providers.tools import only_functions, switches_tools_on
from saidwhy.proxy.providers.usage import Usage, openai_usage, whole_number

_CALLS = ("function_call", "custom_tool_call")
_RESULTS = ("function_call_output", "custom_tool_call_output")
_INERT = ("message", "reasoning", "compaction", "item_reference", *_CALLS, *_RESULTS)
"""Other input items can bring tools of their own, or approve a call that the provider then makes."""
_BUILT_IN = ("local_shell_call", "shell_call", "apply_patch_call", "computer_call")
"""Calls that are answered by an item of their own, as a function's is."""
_OUTCOMES = ("error", "output", "outputs", "results")
_NO_ARGUMENTS = ("type", "id", "call_id", "status", "result", *_OUTCOMES)
"""`result` is a generated image."""
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")
_LEAST_LIMIT = 16


class OpenAIResponses(Api):
    name = "openai-responses"
    path = re.compile(r"/responses/?$")
    provider = "openai"

    def places(self, body: Json) -> Iterator[Place]:
        yield from system_field("instructions", texts_at(body, "instructions"))
        if isinstance(body.get("input"), str):
            yield Place("user", texts_at(body, "input"), "input")
        reasoning = None
        for item in _items(body):
            if _kind(item) == "reasoning":
                reasoning = reasoning or item
                continue
            if place := _place(item):
                if reasoning:  # It is refused without the item that followed it.
                    place.home, place.signed = reasoning, "turn"
                yield place
            reasoning = None

    def is_inert(self, request: Request) -> bool:
        body = request.body
        own = only_functions(_tools(body)) and all(_kind(item) in _INERT for item in _items(body))
        return own and not switches_tools_on(body)

    def holds_state(self, request: Request) -> bool:
        body = request.body
        # A stored prompt, or a preset, may also hold tools.
        if has(body, "conversation", "previous_response_id", "prompt", "preset"):
            return True
        return "@preset/" in self.model(request) or "item_reference" in map(_kind, _items(body))

    def obstacle(self, request: Request) -> str | None:
        return super().obstacle(request) or (
            "server_state" if _cites_stored_reasoning(request.body) else None
        )

    def shortens_history(self, body: Json) -> bool:
        cuts = has(body, "context_management") or body.get("truncation") == "auto"
        return cuts or "compaction" in map(_kind, _items(body))

    def form(self, body: Json) -> Form:
        choice = body.get("tool_choice")
        return declared(
            at(body, "text", "format", "schema"),
            _tools(body),
            must_call=(at(choice, "mode") or choice) == "required" or bool(at(choice, "name")),
            only=[at(each, "name") for each in listed(at(choice, "tools")) or [choice]],
        )

    def output_limit(self, body: Json) -> int | None:
        return whole_number(body.get("max_output_tokens"))

    def read(self, body: Json, draft: Draft) -> None:
        if body.get("status") == "failed":
            raise provider_error()
        if body.get("status") == "cancelled":
            raise cut()
        draft.note(body.get("id"), body.get("model"), body.get("usage"))
        for item in body["output"]:
            _read_item(item, draft)
        if body.get("status") == "incomplete":
            filtered = (body.get("incomplete_details") or {}).get("reason") == "content_filter"
            draft.finish = "refusal" if filtered else "length"

    def read_event(self, event: Json, draft: Draft) -> None:
        """Deltas can be ignored: each item is repeated when it is done, and again in the closing event."""
        if event.get("type") == "response.output_item.done":
            _read_item(event["item"], draft)
        elif event.get("type") in _ENDINGS:
            response = event["response"]
            if response.get("output"):  # Some servers leave it out.
                for pieces in (draft.text, draft.reasoning, draft.calls, draft.runs):
                    pieces.clear()
            status = event["type"].removeprefix("response.")
            self.read(response | {"output": response.get("output") or [], "status": status}, draft)
            draft.ended = True

    def usage(self, counts: Json) -> Usage:
        return openai_usage(counts, "input_tokens", "output_tokens")

    def reading(self, served: Request, sheet: Sheet, style: Style) -> Json:
        body = carried(served.body, "provider")
        body["model"] = self.model(served) or served.served_by  # A stored prompt names its own.
        body["input"] = [self.message("user", sheet.material)]
        if style.temperature:
            body["temperature"] = 0
        if style.structured:
            body["text"] = {"format": {"type": "json_schema", **sheet.response_format["json_schema"]}}
        if style.effort:
            body["reasoning"] = {"effort": style.effort}
        return body

    def prepare(self, request: Request, limit: int) -> None:
        remove(request.body, "stream", "stream_options", "seed", "request_id")
        standard_tier(request)
        request.body |= {"store": False, "max_output_tokens": max(limit, _LEAST_LIMIT)}

    def history(self, body: Json) -> list[Any]:
        if isinstance(body.get("input"), str):
            body["input"] = [self.message("user", body["input"])]
        body["input"] = items = _items(body)
        return items

    def text_block(self, role: str | None, text: str) -> Json | None:
        return None if role == "assistant" else {"type": "input_text", "text": text}

    def set_system(self, body: Json, text: str) -> None:
        body["instructions"] = text

    def key_header(self, path: str, key: str) -> tuple[str, str]:
        return azure_key(path, key) or super().key_header(path, key)


API = OpenAIResponses()


def _items(body: Json) -> list[Any]:
    given = (
        body.get("input") if has(body, "prompt", "conversation", "previous_response_id") else body["input"]
    )
    return [] if isinstance(given, str) else listed(given)


def _tools(body: Json) -> list[Any]:
    return [
        tool
        for entry in listed(body.get("tools"))
        for tool in (listed(entry.get("tools")) if at(entry, "type") == "namespace" else [entry])
    ]


def _kind(item: Json) -> str:
    return item.get("type") or ("message" if "role" in item else "item_reference")


def _cites_stored_reasoning(body: Json) -> bool:
    """OpenAI looks up an item that has only its id, and refuses to once a replay turns `store` off."""
    named = (item for item in _items(body) if _kind(item) == "reasoning" and has(item, "id"))
    return body.get("store") is not False and not all(has(i, "encrypted_content", "content") for i in named)


def _call(item: Json) -> tuple[str, Any, str | None]:
    """Its name, its arguments and its id."""
    rest = {name: value for name, value in item.items() if name not in _NO_ARGUMENTS}
    arguments = item.get("arguments", item.get("input", None if _kind(item) in _CALLS else rest))
    return item.get("name") or _kind(item).removesuffix("_call"), arguments, item.get("call_id")


def _place(item: Json) -> Place | None:
    kind = _kind(item)
    if kind in _CALLS + _BUILT_IN:
        return Place("assistant", [], item, [tool_call(*_call(item))])
    if kind.endswith("_call_output"):
        result = result_at(item, "output", item.get("call_id") or item.get("id"))
        if kind == "shell_call_output":  # A list of each command's streams and exit code.
            result.texts = [Data(item, "output")]
        elif kind == "computer_call_output":  # A screenshot.
            result.texts = []
        return result.place(item)
    if kind.endswith("_call"):
        _read_item(item, draft := Draft())
        return Place("assistant", [], item, provider_calls=draft.provider_calls)
    return Place(role_of(item), texts_at(item, "content"), item) if kind == "message" else None


def _add_paragraph(pieces: list[str], text: str) -> None:
    if text:
        pieces.append(SEPARATOR + text if pieces else text)


def _read_item(item: Json, draft: Draft) -> None:
    kind = _kind(item)
    if kind in _CALLS + _BUILT_IN:
        draft.add_call(*_call(item))
    elif kind.endswith("_call"):
        draft.add_run(*_call(item))
        outcome = next(filter(None, map(item.get, _OUTCOMES)), None)
        draft.add_result(outcome, failed=has(item, "error") or marked_failed(item))
    elif kind.endswith("_call_output"):  # The provider has answered the call itself.
        id = item.get("call_id")
        for call in [call for call in draft.calls if call.id == id]:
            draft.calls.remove(call)
            draft.add_run(call.name, call.arguments, id)
        draft.add_result(item.get("output"), id, failed=marked_failed(item))
    elif kind == "reasoning":
        raw = texts_at(item, "content")
        for text in raw or texts_at(item, "summary"):
            _add_paragraph(draft.reasoning, text.get())
            draft.summarised |= not raw
    elif kind == "message":
        parts = listed(item.get("content"))
        _add_paragraph(draft.text, "".join(part.get("text") or part.get("refusal") or "" for part in parts))
        if any(part.get("type") == "refusal" for part in parts):
            draft.finish = "refusal"
