"""Ollama's native chat."""

import re
from collections.abc import Iterator

from saidwhy.detectors.core.edits import Prefill
from saidwhy.detectors.core.form import Form
from saidwhy.detectors.core.reader import Sheet
from saidwhy.proxy.providers.api import Api, Request, carried, remove, section
from saidwhy.proxy.providers.apis.openai_chat import chat_place
from saidwhy.proxy.providers.bodies import Json
from saidwhy.proxy.providers.declared import at, declared
from saidwhy.proxy.providers.draft import Draft
from saidwhy.proxy.providers.places import Place, listed
from saidwhy.proxy.providers.streams import cut
from saidwhy.proxy.providers.style import Style
from saidwhy.proxy.providers.tools import only_functions, switches_tools_on
from saidwhy.proxy.providers.usage import Usage, count, whole_number

_LOADING = ("num_ctx", "num_batch", "num_gpu", "main_gpu", "num_thread", "use_mmap")
"""With other values of these, Ollama would load the model again, and again for the caller's next request."""


class Ollama(Api):
    name = "ollama"
    path = re.compile(r"/api/chat/?$")
    provider = "ollama"

    def places(self, body: Json) -> Iterator[Place]:
        for message in self.history(body):
            yield chat_place(message)

    def is_inert(self, request: Request) -> bool:
        return only_functions(request.body.get("tools")) and not switches_tools_on(request.body)

    def form(self, body: Json) -> Form:
        return declared(body.get("format"), [at(tool, "function") for tool in listed(body.get("tools"))])

    def output_limit(self, body: Json) -> int | None:
        return whole_number((body.get("options") or {}).get("num_predict"))

    def read(self, body: Json, draft: Draft) -> None:
        if body.get("done") is False:  # A stream of which only the first line came.
            raise cut()
        self.read_event(body | {"message": body["message"]}, draft)

    def read_event(self, event: Json, draft: Draft) -> None:
        message = event.get("message") or {}
        draft.note(
            None, event.get("model"), {key: event.get(key) for key in ("prompt_eval_count", "eval_count")}
        )
        draft.text.append(message.get("content") or "")
        draft.reasoning.append(message.get("thinking") or "")
        for call in listed(message.get("tool_calls")):
            draft.add_call(call["function"]["name"], call["function"].get("arguments"), call.get("id"))
        draft.ended |= event.get("done") is True
        if event.get("done_reason") == "length":
            draft.finish = "length"

    def usage(self, counts: Json) -> Usage:
        return Usage(count(counts, "prompt_eval_count"), count(counts, "eval_count"))

    def reading(self, served: Request, sheet: Sheet, style: Style) -> Json:
        body = carried(served.body, "model", "keep_alive")
        body["messages"] = [self.message("user", sheet.material)]
        body["options"] = carried(served.body.get("options") or {}, *_LOADING)
        body["truncate"] = False  # Or what overflows the context is dropped without a word.
        if style.temperature:
            body["options"]["temperature"] = 0
        if style.structured:
            body["format"] = sheet.schema
        if style.effort:
            body["think"] = False if style.effort == "none" else "low"
        return body

    def prepare(self, request: Request, limit: int) -> None:
        request.body["stream"] = False
        options = section(request.body, "options")
        remove(options, "seed")
        options["num_predict"] = limit

    def prefill(self, body: Json, edit: Prefill, style: str) -> None:
        started = {"thinking" if edit.reasoning else "content": edit.text}
        body["messages"].append(self.message("assistant", "") | started)


API = Ollama()
