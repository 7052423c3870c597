"""Gemini generateContent, on the Developer API and on Vertex."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import quote, unquote

from saidwhy.detectors.core.conversation import Finish, ProviderCall
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.reader import Sheet
from saidwhy.proxy.providers.api import Api, Request, is_only, remove, remove_premium, section
from saidwhy.proxy.providers.bodies import Json, Unreadable
from saidwhy.proxy.providers.declared import at, declared
from saidwhy.proxy.providers.draft import Draft
from saidwhy.proxy.providers.openapi import from_openapi
from saidwhy.proxy.providers.places import (
    Place,
    Result,
    data_text,
    listed,
    role_of,
    split_results,
    system_field,
    texts_at,
    tool_call,
)
from saidwhy.proxy.providers.style import Effort, Style
from saidwhy.proxy.providers.tools import switches_tools_on
from saidwhy.proxy.providers.usage import Usage, count, whole_number

_MODEL = re.compile(r"(?<=/)[^/:?]+(?=(?::|%3[Aa])(?:streamG|g)enerateContent)")
_FINISHES: dict[str | int, Finish] = {
    1: "stop",  # Google's older clients ask for numbers in place of names.
    2: "length",
    "STOP": "stop",
    "MAX_TOKENS": "length",
    "CONTINUATION": "length",
    "MALFORMED_FUNCTION_CALL": "length",
    "MALFORMED_RESPONSE": "length",
}
"""Every other reason is one of the ways in which Google withholds a reply."""
_THINKING: dict[Effort, Json] = {
    "none": {"thinkingBudget": 0},
    "minimal": {"thinkingLevel": "MINIMAL"},
    "low": {"thinkingBudget": 128},  # The least that the Pro models take.
}


class Gemini(Api):
    name = "gemini"
    path = re.compile(r"(?::|%3[Aa])(?:streamG|g)enerateContent$")
    provider = "gcp.gemini"
    accepts_blank_text = False

    def places(self, body: Json) -> Iterator[Place]:
        field = _spelling(body, "systemInstruction")
        if system := body.get(field):
            texts = texts_at(body, field) if isinstance(system, str) else texts_at(system, "parts")
            yield from system_field(field, texts)
        for content in listed(body["contents"]):
            parts = listed(content.get("parts"))
            made = filter(None, (_get(part, "functionCall") for part in parts))
            calls = [tool_call(call.get("name"), call.get("args"), call.get("id")) for call in made]
            whole = Place(role_of(content), texts_at(content, "parts"), content, calls)
            whole.provider_calls = _provider_calls(parts)
            if any(_get(part, "thoughtSignature") for part in parts):
                whole.signed = "turn"
            yield from split_results(whole, parts, _result)

    def is_inert(self, request: Request) -> bool:
        body = request.body
        own = all(
            is_only(tool, _spelling(tool, "functionDeclarations")) for tool in listed(body.get("tools"))
        )
        # `outputConfig` writes the reply's media to a bucket.
        return own and not (_get(body, "outputConfig") or switches_tools_on(body))

    def holds_state(self, request: Request) -> bool:
        return bool(_get(request.body, "cachedContent") or _get(request.body, "continuationToken"))

    def form(self, body: Json) -> Form:
        config = _get(body, "generationConfig")
        calling = _get(_get(body, "toolConfig"), "functionCallingConfig")
        functions = [
            {"name": at(f, "name"), "description": at(f, "description"), "parameters": _parameters(f)}
            for tool in listed(body.get("tools"))
            for f in listed(_get(tool, "functionDeclarations"))
        ]
        return declared(
            _get(config, "responseJsonSchema") or from_openapi(_get(config, "responseSchema")),
            functions,
            must_call=_get(calling, "mode") in ("ANY", "any", 2),
            only=listed(_get(calling, "allowedFunctionNames")),
        )

    def output_limit(self, body: Json) -> int | None:
        return whole_number(_get(_get(body, "generationConfig") or {}, "maxOutputTokens"))

    def model(self, request: Request) -> str:
        return unquote(_MODEL.findall(request.path)[0])

    def read(self, body: Json, draft: Draft) -> None:
        if not body.keys() & {"candidates", "promptFeedback"}:
            raise KeyError("candidates")
        self.read_event(body, draft)

    def read_event(self, event: Json, draft: Draft) -> None:
        draft.note(event.get("responseId"), event.get("modelVersion"), event.get("usageMetadata"))
        if (event.get("promptFeedback") or {}).get("blockReason"):
            draft.finish, draft.ended = "refusal", True
        first: Json = next((each for each in listed(event.get("candidates")) if not each.get("index")), {})
        for part in listed((first.get("content") or {}).get("parts")):
            _read_part(part, draft)
        _read_grounding(first, draft)
        if (reason := first.get("finishReason")) not in (None, "", 0, "FINISH_REASON_UNSPECIFIED"):
            draft.finish, draft.ended = _FINISHES.get(reason, "refusal"), True

    def usage(self, counts: Json) -> Usage:
        return Usage(
            count(counts, "promptTokenCount") + count(counts, "toolUsePromptTokenCount"),
            count(counts, "candidatesTokenCount") + count(counts, "thoughtsTokenCount"),
            count(counts, "cachedContentTokenCount"),
        )

    def reading(self, served: Request, sheet: Sheet, style: Style) -> Json:
        config: Json = {"temperature": 0} if style.temperature else {}
        if style.structured:
            config |= {"responseMimeType": "application/json", "responseJsonSchema": sheet.schema}
        if style.effort:
            config["thinkingConfig"] = _THINKING[style.effort]
        stored = {"store": False} if "store" in served.body else {}
        return {"contents": [self.message("user", sheet.material)], "generationConfig": config, **stored}

    def prepare(self, request: Request, limit: int) -> None:
        path, _, query = request.path.partition("?")
        query = "&".join(pair for pair in query.split("&") if not pair.startswith("alt="))
        request.path = path.replace("streamGenerateContent", "generateContent") + (query and f"?{query}")
        config = section(request.body, _spelling(request.body, "generationConfig"))
        remove(config, "seed", "candidateCount", "candidate_count")
        config[_spelling(config, "maxOutputTokens")] = limit  # It counts thoughts, whatever their budget.
        calling = _get(_get(request.body, "toolConfig") or {}, "functionCallingConfig") or {}
        remove(calling, _spelling(calling, "streamFunctionCallArguments"))  # Refused outside a stream.
        remove_premium(request.body, _spelling(request.body, "serviceTier"))
        if "store" in request.body:
            request.body["store"] = False

    def history(self, body: Json) -> list[Any]:
        body["contents"] = contents = listed(body["contents"])
        for content in contents:
            content.setdefault("role", "user")  # Only a lone turn may go without.
        return contents

    def message(self, role: str, text: str) -> Json:
        return {"role": "model" if role == "assistant" else role, "parts": [{"text": text}]}

    def set_system(self, body: Json, text: str) -> None:
        body[_spelling(body, "systemInstruction")] = {"parts": [{"text": text}]}

    def set_model(self, request: Request, model: str) -> None:
        request.path = _MODEL.sub(quote(model.removeprefix("models/"), safe=""), request.path, count=1)
        remove(request.body, "model")

    def key_header(self, path: str, key: str) -> tuple[str, str]:
        """Vertex takes an access token too, and an API key shows by its opening."""
        is_token = key.startswith("ya29.") or ("/projects/" in path and not key.startswith(("AIza", "AQ.")))
        return super().key_header(path, key) if is_token else ("x-goog-api-key", key)


API = Gemini()


@cache
def _snake_case(name: str) -> str:
    return re.sub("([A-Z])", r"_\1", name).lower()


def _spelling(node: Json, name: str) -> str:
    """Google takes each field in camelCase or in snake_case."""
    return _snake_case(name) if _snake_case(name) in node else name


def _get(node: Any, name: str) -> Any:
    return node.get(_spelling(node, name)) if isinstance(node, dict) else None


def _parameters(function: Any) -> Any:
    return _get(function, "parametersJsonSchema") or from_openapi(at(function, "parameters"))


def _result(part: Json) -> Result | None:
    if not (result := _get(part, "functionResponse")):
        return None
    texts = [data_text(result, "response")] if "response" in result else []
    # Google documents `error` as the key for a call that failed.
    return Result(texts, result.get("id"), result.get("name"), bool(at(result, "response", "error")))


def _provider_calls(parts: list[Any]) -> tuple[ProviderCall, ...]:
    draft = Draft()
    for part in parts:
        _read_run(part, draft)
    return draft.provider_calls


def _read_run(part: Json, draft: Draft) -> None:
    if code := _get(part, "executableCode"):
        draft.add_run("code_execution", {"code": code.get("code")})
    if ran := _get(part, "codeExecutionResult"):
        draft.add_result(ran.get("output") or "", failed=ran.get("outcome") not in (None, "OUTCOME_OK", 1))
    if call := _get(part, "toolCall"):
        draft.add_run(str(_get(call, "toolType")).lower(), call.get("args"), call.get("id"))
    if returned := _get(part, "toolResponse"):
        draft.add_result(returned.get("response"), returned.get("id"))


def _read_grounding(candidate: Json, draft: Draft) -> None:
    grounding = candidate.get("groundingMetadata")
    queries, found = at(grounding, "webSearchQueries"), at(grounding, "groundingChunks")
    if queries or found:
        draft.add_run("search", {"queries": queries or []}, "search")
        draft.add_result(found, "search")
    if fetched := at(candidate, "urlContextMetadata", "urlMetadata"):
        draft.add_run("url_context", None, "url_context")
        draft.add_result(fetched, "url_context")


def _read_part(part: Json, draft: Draft) -> None:
    _read_run(part, draft)
    if call := part.get("functionCall"):
        if call.get("partialArgs"):  # Read without them, the call would differ from every replay's.
            raise Unreadable("a function call whose arguments are streamed in pieces")
        if call.get("name"):
            draft.add_call(call["name"], call.get("args"), call.get("id"))
    elif part.get("thought"):
        draft.reasoning.append(part.get("text") or "")
        draft.summarised = True
    else:
        draft.text.append(part.get("text") or "")
