"""Gemini generateContent, on the Developer API and on Vertex."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import quote, unquote

from saidwhy.detectors.core.conversation import Finish
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.reader import Sheet
from saidwhy.proxy.providers.api import Api, Draft, Request, remove, remove_premium, section
from saidwhy.proxy.providers.bodies import Json, Unreadable
from saidwhy.proxy.providers.declared import at, declared
from saidwhy.proxy.providers.openapi import from_openapi
from saidwhy.proxy.providers.places import (
    Place,
    Text,
    data_text,
    listed,
    role_of,
    split_results,
    system_field,
    texts_at,
    tool_call,
)
from saidwhy.proxy.providers.style import Effort, Style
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
            calls = [tool_call(c.get("name"), c.get("args")) for p in parts if (c := _get(p, "functionCall"))]
            whole = Place(role_of(content), texts_at(content, "parts"), content, calls)
            if any(_get(part, "thoughtSignature") for part in parts):
                whole.signed = "turn"
            yield from split_results(whole, parts, _result)

    def obstacle(self, request: Request) -> str | None:
        for tool in listed(request.body.get("tools")):
            if {key for key in tool if tool[key] is not None} - {_spelling(tool, "functionDeclarations")}:
                return "provider_tools"
        if _get(request.body, "outputConfig"):  # It writes the reply's media to a bucket.
            return "provider_tools"
        held = _get(request.body, "cachedContent") or _get(request.body, "continuationToken")
        return "server_state" if held else None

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
        draft.ran_tools |= bool((first.get("groundingMetadata") or {}).get("groundingChunks"))
        for part in listed((first.get("content") or {}).get("parts")):
            _read_part(part, draft)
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
        is_token = "/projects/" in path and not key.startswith(("AIza", "AQ."))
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


def _result(part: Json) -> list[Text] | None:
    if not (result := _get(part, "functionResponse")):
        return None
    return [data_text(result, "response")] if "response" in result else []


def _read_part(part: Json, draft: Draft) -> None:
    if call := part.get("functionCall"):
        if call.get("partialArgs"):  # Read without them, the call would differ from every replay's.
            raise Unreadable("a function call whose arguments are streamed in pieces")
        if call.get("name"):
            draft.add_call(call["name"], call.get("args"))
    elif part.get("thought"):
        draft.reasoning.append(part.get("text") or "")
        draft.summarised = True
    else:
        draft.text.append(part.get("text") or "")
