"""OpenAI Chat Completions, and its dialects: Azure, vLLM, llama.cpp, DeepSeek, OpenRouter, Groq, Mistral."""

import re
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal
from urllib.parse import quote, unquote

from saidwhy.detectors.core.conversation import Finish
from saidwhy.detectors.core.edits import Prefill
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.reader import Sheet
from saidwhy.proxy.providers.api import (
    Api,
    Request,
    above_thinking,
    carried,
    has,
    is_jwt,
    remove,
    remove_premium,
)
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.calls import ToolCallDraft
from saidwhy.proxy.providers.declared import at, declared
from saidwhy.proxy.providers.draft import Draft
from saidwhy.proxy.providers.places import Place, json_text, listed, result_at, role_of, texts_at, tool_call
from saidwhy.proxy.providers.streams import DONE, provider_error
from saidwhy.proxy.providers.style import Style
from saidwhy.proxy.providers.tools import only_functions, switches_tools_on
from saidwhy.proxy.providers.usage import Usage, openai_usage, whole_number

_SCHEMA_FIELDS = (
    ("response_format", "json_schema", "schema"),
    ("response_format", "schema"),  # llama.cpp, Fireworks, Together
    ("json_schema",),  # llama.cpp
    ("structured_outputs", "json"),  # vLLM
    ("guided_json",),  # Older vLLM
    ("nvext", "guided_json"),  # NVIDIA
)
_STATE_FIELDS = ("preset", "conversation_id", "chat_id", "cached_content")
_LIMITS = ("max_completion_tokens", "max_tokens", "n_predict")
_WHO_SEES_IT = ("provider", "providerOptions", "no-log")
"""How the gateways of OpenRouter, Vercel and LiteLLM are told where text may go, and who may keep it."""
_REFUSES_MAX_TOKENS = re.compile(r"o\d|gpt-[5-9]")
_NEEDS_STREAM = re.compile(r"qwq|qvq|qwen.*omni|^accounts/", re.IGNORECASE)
"""Alibaba serves these only in a stream, as Fireworks does any limit above 4,096."""
_DEPLOYMENT = re.compile(r"(?<=/deployments/)[^/?]+")
_API_VERSION = re.compile(r"[?&]api-version=(\d{4}-\d\d)")
_FINISHES: dict[str, Finish] = {
    "length": "length",
    "max_tokens": "length",
    "model_length": "length",
    "model_context_window_exceeded": "length",
    "function_call_filter": "length",
    "content_filter": "refusal",
    "refusal": "refusal",
    "sensitive": "refusal",
}
_FAILURES = ("error", "abort", "aborted", "network_error", "insufficient_system_resource")


class OpenAIChat(Api):
    name = "openai-chat"
    path = re.compile(r"/chat/completions/?$")
    provider = "openai"

    def places(self, body: Json) -> Iterator[Place]:
        return map(chat_place, self.history(body))

    def is_inert(self, request: Request) -> bool:
        return only_functions(request.body.get("tools")) and not switches_tools_on(request.body)

    def holds_state(self, request: Request) -> bool:
        cached = at(request.body, "extra_body", "google", "cached_content")
        return bool(cached) or has(request.body, *_STATE_FIELDS) or "@preset/" in self.model(request)

    def shortens_history(self, body: Json) -> bool:
        return has(body, "transforms", "context_management", "truncate_prompt_tokens")

    def form(self, body: Json) -> Form:
        choice = body.get("tool_choice") or body.get("function_call")
        some = at(choice, "allowed_tools") or choice
        named = [at(_function(each), "name") for each in listed(at(some, "tools")) or [choice]]
        return declared(
            _reply_schema(body),
            map(_function, listed(body.get("tools")) + listed(body.get("functions"))),
            must_call=(at(some, "mode") or choice) in ("required", "any")
            or bool(at(_function(choice), "name")),
            only=named,
        )

    def output_limit(self, body: Json) -> int | None:
        return next(filter(None, (whole_number(body.get(name)) for name in _LIMITS)), None)

    def model(self, request: Request) -> str:
        deployment = _DEPLOYMENT.search(request.path)
        return super().model(request) or (unquote(deployment[0]) if deployment else "")

    def read(self, body: Json, draft: Draft) -> None:
        choice = body["choices"][0]
        # Azure and Gemini leave the message out when a filter or the limit left nothing of it.
        message = (choice.get("message") or {}) if choice.get("finish_reason") else choice["message"]
        _read_envelope(body, draft)
        for call in _calls(message):
            draft.add_call(*_name_and_arguments(call), call.get("id"))
        _read_choice(choice, message, draft)

    def read_event(self, event: Json, draft: Draft) -> None:
        draft.ended |= event is DONE
        _read_envelope(event, draft)
        for choice in event.get("choices") or ():
            if not choice.get("index"):
                delta = choice.get("delta") or {}
                for fragment in _calls(delta):
                    _read_fragment(fragment, draft)
                _read_choice(choice, delta, draft)

    def usage(self, counts: Json) -> Usage:
        return openai_usage(counts)

    def reading(self, served: Request, sheet: Sheet, style: Style) -> Json:
        # The stream, the store and the limits tell `prepare` the dialect.
        body = carried(served.body, "model", *_WHO_SEES_IT, "stream", "store", *_LIMITS)
        body["messages"] = [self.message("user", sheet.material)]
        if style.temperature:
            body["temperature"] = 0
        if style.structured:
            body["response_format"] = sheet.response_format
        if style.effort:
            body["reasoning_effort"] = style.effort
        return body | (_thinking_off(served) if style.effort == "none" else {})

    def prepare(self, request: Request, limit: int) -> None:
        body = request.body
        remove(body, "seed", "random_seed", "n", "best_of", "request_id")
        for message in self.history(body):
            remove(message, "status")  # A log's mark on a tool's result, which the request never had.
        remove(body, "prediction")  # It only saves time, and OpenAI refuses it beside a limit.
        standard_tier(request)
        if body.get("stream") and (body.get("enable_thinking") or _NEEDS_STREAM.search(self.model(request))):
            body["stream_options"] = {"include_usage": True}
        else:
            remove(body, "stream", "stream_options", "tool_stream", "incremental_output")
        # Mistral, Gemini and others refuse a field that they do not know.
        if "store" in body or request.provider == "openai":
            body["store"] = False
            remove(body, "metadata")  # OpenAI takes it only with a stored completion.
        limit = above_thinking(limit, _thinking_budget(body), self.output_limit(body))
        fields = [name for name in _LIMITS if body.get(name) is not None]
        body |= dict.fromkeys(fields or [self._limit_field(request)], limit)

    def _limit_field(self, request: Request) -> str:
        """Reasoning models of OpenAI's refuse the old name, and many other servers ignore the new one."""
        names = (self.model(request), request.served_by or "")
        if request.provider == "openai" or any(map(_REFUSES_MAX_TOKENS.match, names)):
            return "max_completion_tokens"
        return "max_completion_tokens" if _recent_azure(request) and not request.served_by else "max_tokens"

    def prefill(self, body: Json, edit: Prefill, style: str) -> None:
        message = self.message("assistant", f"<think>\n{edit.text}" if edit.reasoning else edit.text)
        if style == "prefix":
            message["prefix"] = True
            if edit.reasoning:
                message |= {"content": "", "reasoning_content": edit.text}
        elif style == "vllm":
            body |= {"continue_final_message": True, "add_generation_prompt": False}
        body["messages"].append(message)

    def set_model(self, request: Request, model: str) -> None:
        super().set_model(request, model)
        request.path = _DEPLOYMENT.sub(quote(model, safe=""), request.path)

    def key_header(self, path: str, key: str) -> tuple[str, str]:
        return azure_key(path, key) or super().key_header(path, key)


API = OpenAIChat()


def azure_key(path: str, key: str) -> tuple[str, str] | None:
    return ("api-key", key) if _API_VERSION.search(path) and not is_jwt(key) else None


def standard_tier(request: Request) -> None:
    body = request.body
    remove_premium(body, "service_tier")
    remove(body, "priority")  # vLLM's, by which a replay would go ahead of live requests.
    if request.provider == "openai" and body.get("service_tier") in (None, "auto"):
        body["service_tier"] = "default"  # Or the project's setting applies, which may be a dearer one.
    if isinstance(model := body.get("model"), str):
        body["model"] = model.removesuffix(":nitro")  # OpenRouter may bill it as priority.


def _recent_azure(request: Request) -> bool:
    if version := _API_VERSION.search(request.path):
        return bool(_DEPLOYMENT.search(request.path)) and version[1] >= "2024-09"
    return request.provider == "azure.ai.openai"


def chat_place(message: Json) -> Place:
    if (role := role_of(message)) == "tool":
        tool = message.get("name") or message.get("tool_name")  # The second is Ollama's.
        return result_at(message, "content", message.get("tool_call_id"), tool).place(message)
    calls = [tool_call(*_name_and_arguments(call), call.get("id")) for call in _calls(message)]
    _read_runs(message, draft := Draft())
    return Place(role, texts_at(message, "content"), message, calls, _signed(message), draft.provider_calls)


def _function(tool: Any) -> Any:
    """Of a tool, or of the choice of one. The legacy fields have no wrapper."""
    return at(tool, "function") or at(tool, "custom") or tool


def _reply_schema(body: Json) -> Any:
    if choices := body.get("guided_choice") or at(body, "structured_outputs", "choice"):  # vLLM
        return {"type": "string", "enum": listed(choices)}
    return next(filter(None, (at(body, *keys) for keys in _SCHEMA_FIELDS)), None)


def _calls(message: Json) -> list[Json]:
    legacy = message.get("function_call") or {}  # Snowflake sends one with empty fields.
    return listed(message.get("tool_calls")) + ([{"function": legacy}] if any(legacy.values()) else [])


def _name_and_arguments(call: Json) -> tuple[str, Any]:
    function = call.get("function") or call.get("custom") or {}
    return function.get("name") or "", function.get("arguments", function.get("input"))


def _read_fragment(fragment: Json, draft: Draft) -> None:
    """Servers leave out the index or the id, or give several calls the same one."""
    name, arguments = _name_and_arguments(fragment)
    index, id = fragment.get("index"), fragment.get("id") or None
    call = draft.latest.get((index, id)) or draft.latest.get((index, None))
    if call is None and not (name or id):
        call = draft.latest.get((None, None))
    if call is None or call.is_followed_by(name, id):
        draft.calls.append(call := ToolCallDraft(takes_json=not fragment.get("custom")))
    draft.latest |= dict.fromkeys(product((index, None), (id, None)), call)
    call.name, call.id = name or call.name, id or call.id
    if arguments:
        piece = arguments if isinstance(arguments, str) else json_text(arguments)
        if call.pieces == ["{}"] and not name and piece.strip():  # It only held the arguments' place.
            call.pieces.clear()
        call.pieces.append(piece)


def _signed(message: Json) -> Literal["history"] | None:
    """Gateways hand Claude's signed thinking to the caller, who sends it back."""
    blocks = listed(message.get("reasoning_details")) + listed(message.get("thinking_blocks"))
    return "history" if any(block.get("signature") for block in blocks) else None


def _thinking_off(served: Request) -> Json:
    """A dialect's own switch, where the caller's request shows that the server knows it."""
    switches: Json = {}
    if "thinking" in served.body or served.provider == "deepseek":
        switches["thinking"] = {"type": "disabled"}
    if "enable_thinking" in served.body:
        switches["enable_thinking"] = False
    if "chat_template_kwargs" in served.body:
        switches["chat_template_kwargs"] = {"enable_thinking": False}
    return switches


def _thinking_budget(body: Json) -> Any:
    for field, name in (("thinking", "budget_tokens"), ("reasoning", "max_tokens")):
        if isinstance(body.get(field), dict) and name in body[field]:
            return body[field][name]
    return None


def _read_envelope(body: Json, draft: Draft) -> None:
    draft.note(
        body.get("id"), body.get("model"), body.get("usage") or (body.get("x_groq") or {}).get("usage")
    )
    _read_sources(body.get("search_results") or body.get("citations"), draft)


def _read_sources(sources: Any, draft: Draft) -> None:
    if sources:
        draft.add_run("search", None, "search")
        draft.add_result(sources, "search")


def _read_runs(message: Json, draft: Draft) -> None:
    _read_sources([note for note in listed(message.get("annotations")) if "url_citation" in note], draft)
    for number, tool in enumerate(listed(message.get("executed_tools"))):  # Groq
        id = str(tool.get("index", number))
        draft.add_run(tool.get("type", ""), tool.get("arguments"), id)
        draft.add_result(tool.get("output"), id)


def _read_choice(choice: Json, message: Json, draft: Draft) -> None:
    reason = choice.get("finish_reason")
    if choice.get("error") or reason in _FAILURES:
        raise provider_error()
    if reason:
        draft.ended = True
        draft.finish = _FINISHES.get(reason.partition(":")[0], draft.finish)  # Gemini adds its own after it.
    if message.get("refusal"):
        draft.text.append(message["refusal"])
        draft.finish = "refusal"
    _read_runs(message, draft)
    draft.text += [text.get() for text in texts_at(message, "content")]
    _read_reasoning(message, draft)


def _read_reasoning(message: Json, draft: Draft) -> None:
    draft.reasoning.append(message.get("reasoning_content") or message.get("reasoning") or "")
    if isinstance(message.get("content"), list):  # Mistral
        draft.reasoning += [t.get() for part in message["content"] for t in texts_at(part, "thinking")]
    for detail in listed(message.get("reasoning_details")):
        draft.spare_reasoning.append(detail.get("text") or detail.get("summary") or "")
        draft.summarised |= detail.get("type") == "reasoning.summary"
